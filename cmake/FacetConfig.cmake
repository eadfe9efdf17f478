# find_package(Facet). This file lies in lib/cmake/Facet of any prefix.

cmake_policy(VERSION 3.21)
include("${CMAKE_CURRENT_LIST_DIR}/FacetOptimize.cmake")
get_filename_component(Facet_PLUGIN "${CMAKE_CURRENT_LIST_DIR}/../../Facet.so" ABSOLUTE)
facet_define_optimize("${Facet_PLUGIN}")

# Only those who use the model need LLVM's headers.
if(Model IN_LIST Facet_FIND_COMPONENTS AND NOT TARGET Facet::Model)
  include(CMakeFindDependencyMacro)
  find_dependency(LLVM 22.1 CONFIG HINTS /usr/lib/llvm-22)
  get_filename_component(Facet_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
  add_library(Facet::Model SHARED IMPORTED)
  set_target_properties(Facet::Model PROPERTIES
    IMPORTED_LOCATION "${Facet_PLUGIN}"
    INTERFACE_COMPILE_FEATURES cxx_std_17
    INTERFACE_INCLUDE_DIRECTORIES "${Facet_INCLUDE_DIR};${LLVM_INCLUDE_DIRS}")
endif()
