include(CheckSymbolExists)
check_symbol_exists(pthread_create pthread.h FACET_LIBC_HAS_THREADS)

# The digest tells one build of Facet from another, for people and for Cargo.
add_custom_command(OUTPUT PluginDigest.cpp
  COMMAND ${CMAKE_COMMAND} -DPLUGIN=$<TARGET_FILE:Facet>
          -DOUTPUT=PluginDigest.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/WritePluginDigest.cmake
  DEPENDS Facet WritePluginDigest.cmake
  VERBATIM)
add_library(FacetPluginDigest OBJECT PluginDigest.cpp)

add_library(FacetDriver STATIC
  Caches.cpp
  Driver.cpp
  GnuFlags.cpp
  Invocation.cpp
  MakeRules.cpp
  MpiModule.cpp
  PluginOptions.cpp
  PollyFlags.cpp
  Process.cpp
  ResponseFiles.cpp
  SearchFolders.cpp
  Toolchain.cpp)
target_compile_definitions(FacetDriver PRIVATE
  FACET_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  FACET_LIBC_HAS_THREADS=$<BOOL:${FACET_LIBC_HAS_THREADS}>)
# The archives alone: their targets would bring in Z3, zlib and zstd, and every
# shared library adds to the start-up of every compilation.
target_link_libraries(FacetDriver PUBLIC FacetSettings
  $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)
target_link_options(FacetDriver INTERFACE
  -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:--as-needed)

function(add_facet_program Name Source)
  add_executable(${Name} ${Source})
  target_link_libraries(${Name} PRIVATE FacetDriver FacetPluginDigest)
  set_target_properties(${Name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

function(add_facet_compiler Name Language)
  add_facet_program(${Name} Main.cpp)
  target_compile_definitions(${Name} PRIVATE FACET_LANGUAGE=${Language})
endfunction()

add_facet_compiler(facet-cc C)
add_facet_compiler(facet-c++ Cxx)
add_facet_compiler(facet-fortran Fortran)
add_facet_program(facet-rustc Rustc.cpp)

# See SearchFolders.cpp.
file(WRITE ${PROJECT_BINARY_DIR}/lib/facet/fortran/libflang.a
  "INPUT(-lflang_rt.runtime)\n")
file(WRITE ${PROJECT_BINARY_DIR}/lib/facet/fortran/libpgmath.a
  "INPUT(-lm)\n")
