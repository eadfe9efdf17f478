find_package(GTest REQUIRED)

add_executable(FacetUnitTests
  BandsTest.cpp
  DelineariseTest.cpp
  DependTest.cpp
  MapTest.cpp
  NormaliseTest.cpp
  PrimitivesTest.cpp
  SupportTest.cpp
  Text.cpp
  VerifyTest.cpp)
target_link_libraries(FacetUnitTests PRIVATE FacetCore GTest::gtest_main)
target_precompile_headers(FacetUnitTests PRIVATE <gtest/gtest.h> <isl/cpp.h>)

add_test(NAME unit COMMAND FacetUnitTests --gtest_brief=1)
set_tests_properties(unit PROPERTIES TIMEOUT 900)
