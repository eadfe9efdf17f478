# It is loaded into any program, so it brings in the C library alone.
add_library(FacetSampler MODULE Sampler.cpp)
target_compile_options(FacetSampler PRIVATE -fno-exceptions)
target_link_libraries(FacetSampler PRIVATE FacetSettings dl m pthread rt)
target_link_options(FacetSampler PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
set_target_properties(FacetSampler PROPERTIES
  PREFIX ""
  OUTPUT_NAME sampler
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/facet)
