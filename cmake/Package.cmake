# cmake --install, and the Debian package.

include(CMakePackageConfigHelpers)

# The compilers look for ../lib/Facet.so, so these folders are fixed.
install(TARGETS facet-cc facet-c++ facet-fortran facet-rustc DESTINATION bin)
install(TARGETS Facet DESTINATION lib)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/facet DESTINATION lib)
install(DIRECTORY include/facet DESTINATION include)
install(PROGRAMS tools/command/facet DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/facet DESTINATION share
  PATTERN __pycache__ EXCLUDE)

write_basic_package_version_file(FacetConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES cmake/FacetConfig.cmake cmake/FacetOptimize.cmake
  ${PROJECT_BINARY_DIR}/FacetConfigVersion.cmake
  DESTINATION lib/cmake/Facet)

foreach(Name facet-cc facet-c++ facet-fortran facet-rustc)
  install(FILES docs/facet-cc.1 DESTINATION share/man/man1 RENAME ${Name}.1)
endforeach()
install(FILES docs/facet.1 DESTINATION share/man/man1)
install(FILES README.md DESTINATION share/doc/facet)
install(DIRECTORY docs examples DESTINATION share/doc/facet PATTERN *.1 EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Facet project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "loop optimiser for C, C++ and Fortran")
set(CPACK_PACKAGE_DESCRIPTION
  "Compilers that reorder, tile and vectorise loop nests, with the same results.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, python3 (>= 3.11)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "flang-22, llvm-22")
include(CPack)
