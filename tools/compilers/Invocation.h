#ifndef FACET_TOOLS_COMPILERS_INVOCATION_H
#define FACET_TOOLS_COMPILERS_INVOCATION_H

#include "Arguments.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace facet {

/// The little that Facet needs to know about a compiler's command line.
struct Invocation {
  Arguments FacetArgs;          ///< Those that begin with --facet-.
  Arguments CompilerArgs;       ///< All others. More options may be appended.
  Arguments Sources;            ///< The inputs that are not assembly or binary.
  std::string Output;           ///< The value of -o, if any.
  bool BypassesDriver = false;  ///< -cc1 and its kin.
  bool Preprocesses = false;    ///< -E.
  bool Links = false;           ///< Makes a program or a shared library.
  bool DefaultLibraries = true; ///< No -nostdlib or the like.
  bool OtherTarget = false;     ///< The host's libraries may be of no use.
  bool Freestanding = false;
  bool AsksForRemarks = false;
  bool OutputShowsNames = false; ///< IR or assembly.

  bool mayCompile() const { return !Sources.empty(); }
};

/// One argument, with the next if that is its value.
struct Argument {
  llvm::ArrayRef<std::string> Words;

  llvm::StringRef name() const { return Words.front(); }
  /// VALUE, if this is `NameVALUE` or `Name VALUE`.
  std::optional<llvm::StringRef> valueFor(llvm::StringRef Name) const;
};

std::vector<Argument> splitArguments(const Arguments &Args);

/// Reads a command line whose response files have been expanded.
Invocation readInvocation(const Arguments &Args);

} // namespace facet

#endif
