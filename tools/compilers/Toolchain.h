#ifndef FACET_TOOLS_COMPILERS_TOOLCHAIN_H
#define FACET_TOOLS_COMPILERS_TOOLCHAIN_H

#include "Language.h"

#include "llvm/Support/Error.h"

#include <optional>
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

/// Finds a program as a shell would.
std::optional<std::string> findProgram(llvm::StringRef Name);

/// The real path of this program.
std::string thisProgram();

/// The path of a file of this installation, such as "lib/Facet.so".
std::string installedPath(llvm::StringRef Relative);

llvm::Expected<std::string> findPlugin();

/// Text that changes when the file is replaced: its path, size and time.
std::string identityOf(llvm::StringRef File);

/// Where to keep something of this kind that depends on \p Key alone.
std::optional<std::string> inUsersCache(llvm::StringRef Kind,
                                        llvm::StringRef Key);

/// Identifies the plugin that was built with this program.
extern const char PluginDigest[];

} // namespace facet

#endif
