#ifndef FACET_TOOLS_COMPILERS_INVOCATION_H
#define FACET_TOOLS_COMPILERS_INVOCATION_H

#include "Arguments.h"

namespace facet {

/// The little that Facet needs to know about a compiler's command line.
struct Invocation {
  Arguments FacetArgs;          ///< Those that begin with --facet-.
  Arguments CompilerArgs;       ///< All others. More options may be appended.
  bool BypassesDriver = false;  ///< -cc1 and its kin.
  bool MayCompile = false;      ///< Not every input is assembly or binary.
  bool Links = false;           ///< Makes a program or a shared library.
  bool DefaultLibraries = true; ///< No -nostdlib or the like.
  bool OpenMP = false;          ///< The compiler links a runtime by itself.
  bool OtherTarget = false;     ///< The host's libraries may be of no use.
  bool Freestanding = false;
  bool AsksForRemarks = false;
  bool OutputShowsNames = false; ///< IR or assembly.
};

/// Reads a command line whose response files have been expanded.
Invocation readInvocation(const Arguments &Args);

} // namespace facet

#endif
