find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_program(FACET_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH
  REQUIRED)

add_subdirectory(unit)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
foreach(Suite builds command driver programs hazards ir jscop model plans)
  add_test(NAME ${Suite}
    COMMAND ${FACET_LIT} --succinct --verbose --no-progress-bar
            ${CMAKE_CURRENT_BINARY_DIR}/${Suite})
  set_tests_properties(${Suite} PROPERTIES TIMEOUT 1800)
endforeach()

add_test(NAME random
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random/run
          --facet ${PROJECT_BINARY_DIR}/bin --seed 4 --count 12 --jobs 2)
set_tests_properties(random PROPERTIES TIMEOUT 900)

add_test(NAME sweeps
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random/sweeps
          --facet ${PROJECT_BINARY_DIR}/bin --jobs 2)

foreach(Generator csmith stress)
  add_test(NAME ${Generator}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/random/foreign ${Generator}
            --build ${PROJECT_BINARY_DIR} --jobs 2)
  set_tests_properties(${Generator} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# The tests build this against the installed package. Here it only gives clang-tidy its flags.
add_library(ParallelLoops OBJECT EXCLUDE_FROM_ALL
  ${PROJECT_SOURCE_DIR}/examples/plugin/ParallelLoops.cpp)
target_link_libraries(ParallelLoops PRIVATE Facet::Model)
