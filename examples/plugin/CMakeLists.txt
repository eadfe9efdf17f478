# A pass of your own that uses Facet's model. With Facet installed:
#   cmake -S . -B out && cmake --build out
#   opt-22 -load-pass-plugin=out/ParallelLoops.so -passes=parallel-loops -disable-output kernel.ll

cmake_minimum_required(VERSION 3.25)
project(ParallelLoops C CXX)

find_package(Facet REQUIRED COMPONENTS Model)
add_library(ParallelLoops MODULE ParallelLoops.cpp)
target_link_libraries(ParallelLoops PRIVATE Facet::Model)
set_target_properties(ParallelLoops PROPERTIES PREFIX "")
