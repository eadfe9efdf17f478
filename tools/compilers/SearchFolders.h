#ifndef FACET_TOOLS_COMPILERS_SEARCHFOLDERS_H
#define FACET_TOOLS_COMPILERS_SEARCHFOLDERS_H

#include "Invocation.h"

#include "llvm/Support/Error.h"

namespace facet {

/// Answers gfortran's -print-search-dirs for flang, and returns the status.
llvm::Expected<int> printSearchFolders(const std::string &Flang);

/// Adds flang's runtime to a link by clang that was given those folders.
void addFortranRuntime(Invocation &Call);

} // namespace facet

#endif
