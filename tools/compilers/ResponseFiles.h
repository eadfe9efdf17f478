#ifndef FACET_TOOLS_COMPILERS_RESPONSEFILES_H
#define FACET_TOOLS_COMPILERS_RESPONSEFILES_H

#include "Arguments.h"

#include "llvm/Support/Error.h"

namespace facet {

/// Replaces each @file by the arguments in it, by clang's rules.
llvm::Expected<Arguments> expandResponseFiles(const Arguments &Args);

/// Returns \p Args, or one @file that holds them if they are too long for exec.
/// The file has no name on disk and lasts as long as this process.
llvm::Expected<Arguments> fitCommandLine(Arguments Args);

} // namespace facet

#endif
