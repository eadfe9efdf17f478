# find_package(Facet). This file lies in lib/cmake/Facet of any prefix.

cmake_policy(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/FacetOptimize.cmake")
get_filename_component(Facet_PLUGIN "${CMAKE_CURRENT_LIST_DIR}/../../Facet.so" ABSOLUTE)
facet_define_optimize("${Facet_PLUGIN}")
