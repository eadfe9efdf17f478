# What scripts/test-builds adds: tools that Debian 12 lacks, and newer versions of some that it has.
name: facet-builds
channels:
  - conda-forge
  - nodefaults
dependencies:
  - fpm
  - meson >=1.6
  - meson-python
  - numpy >=2
  - pip
  - rust 1.95.*
  - setuptools
