include(CheckLibraryExists)
check_library_exists(gomp GOMP_parallel "" FACET_HAVE_LIBGOMP)

# ccache tells compilers apart by their own file, and never sees the arguments
# that they add. With the plugin's digest inside, a new plugin is a new compiler.
add_custom_command(OUTPUT PluginDigest.cpp
  COMMAND ${CMAKE_COMMAND} -DPLUGIN=$<TARGET_FILE:Facet>
          -DOUTPUT=PluginDigest.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/WritePluginDigest.cmake
  DEPENDS Facet WritePluginDigest.cmake
  VERBATIM)
add_library(FacetPluginDigest OBJECT PluginDigest.cpp)

add_library(FacetDriver STATIC
  Driver.cpp
  Invocation.cpp
  PluginOptions.cpp
  PollyFlags.cpp
  ResponseFiles.cpp
  Toolchain.cpp)
target_compile_definitions(FacetDriver PRIVATE
  FACET_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  FACET_HAVE_LIBGOMP=$<BOOL:${FACET_HAVE_LIBGOMP}>)
# The archives alone: their targets would bring in Z3, zlib and zstd, and every
# shared library adds to the start-up of every compilation.
target_link_libraries(FacetDriver PUBLIC FacetSettings
  $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)
target_link_options(FacetDriver INTERFACE
  -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:--as-needed)

function(add_facet_compiler Name Language)
  add_executable(${Name} Main.cpp)
  target_compile_definitions(${Name} PRIVATE FACET_LANGUAGE=${Language})
  target_link_libraries(${Name} PRIVATE FacetDriver FacetPluginDigest)
  set_target_properties(${Name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

add_facet_compiler(facet-cc C)
add_facet_compiler(facet-c++ Cxx)
add_facet_compiler(facet-fortran Fortran)
