# What scripts/build and scripts/test install, into build/env, where they cannot use apt.
name: facet
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx 22.1.*
  - compiler-rt 22.1.*
  - flang 22.1.*
  - lit 22.1.*
  - lld 22.1.*
  - llvmdev 22.1.*
  - llvm-openmp
  - isl 0.25.*
  - gmp
  - cmake >=3.25
  - ninja
  - pkgconf
  - python >=3.11
  # For the tests.
  - autoconf
  - ccache
  - git
  - gmock
  - graphviz
  - gtest
  - make
