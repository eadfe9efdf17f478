#ifndef FACET_TOOLS_COMPILERS_LANGUAGE_H
#define FACET_TOOLS_COMPILERS_LANGUAGE_H

namespace facet {

/// All that differs between facet-cc, facet-c++ and facet-fortran.
struct Language {
  const char *Command;  ///< Our own name.
  const char *Compiler; ///< What we run, less its "-22".
  const char *Override; ///< The environment variable that names another.
  const char *Family;   ///< Its name in --version, and its Debian package.
  bool IsFlang;
};

namespace languages {
inline constexpr Language C{"facet-cc", "clang", "FACET_CC", "clang", false};
inline constexpr Language Cxx{"facet-c++", "clang++", "FACET_CXX", "clang",
                              false};
inline constexpr Language Fortran{"facet-fortran", "flang", "FACET_FC", "flang",
                                  true};
} // namespace languages

} // namespace facet

#endif
