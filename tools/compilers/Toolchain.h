#ifndef FACET_TOOLS_COMPILERS_TOOLCHAIN_H
#define FACET_TOOLS_COMPILERS_TOOLCHAIN_H

#include "Language.h"

#include "llvm/Support/Error.h"

#include <string>

namespace facet {

struct Compiler {
  std::string Path;
  bool Overridden; ///< Chosen by the user's environment.
};

/// For example "clang++-22".
std::string defaultCompilerName(const Language &Lang);

/// Finds the compiler and checks that it can load the plugin.
llvm::Expected<Compiler> findCompiler(const Language &Lang);

/// Finds ../lib/Facet.so from the real path of this program.
llvm::Expected<std::string> findPlugin(const char *Argv0);

} // namespace facet

#endif
