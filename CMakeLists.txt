cmake_minimum_required(VERSION 3.25)
project(Facet VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# libLLVM exports isl:: classes of its own, which ours must not bind to.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ISL REQUIRED IMPORTED_TARGET isl)
# conda-forge's isl.pc also names a folder of isl's own build.
list(FILTER ISL_INCLUDE_DIRS INCLUDE REGEX "^/")
set_property(TARGET PkgConfig::ISL
  PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${ISL_INCLUDE_DIRS})

# What every target of the project compiles with.
add_library(FacetSettings INTERFACE)
target_include_directories(FacetSettings INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(FacetSettings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(FacetSettings INTERFACE
  FACET_VERSION="${PROJECT_VERSION}")
# libstdc++ 12's stable_sort calls a function that it has itself deprecated.
target_compile_options(FacetSettings INTERFACE
  -fno-rtti -Wall -Wextra -Wno-missing-field-initializers
  -Wno-deprecated-declarations)

add_subdirectory(src)
add_subdirectory(tools)

include(cmake/FacetOptimize.cmake)
facet_define_optimize($<TARGET_FILE:Facet>)
# Ninja compiles without waiting for a library, but does wait for a custom target.
add_custom_target(FacetPlugin DEPENDS Facet)
add_dependencies(FacetOptimize FacetPlugin)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
  include(CTest)
  if(BUILD_TESTING)
    add_subdirectory(tests)
  endif()
endif()
