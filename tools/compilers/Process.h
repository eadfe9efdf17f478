#ifndef FACET_TOOLS_COMPILERS_PROCESS_H
#define FACET_TOOLS_COMPILERS_PROCESS_H

#include "Arguments.h"

#include "llvm/Support/Error.h"

namespace facet {

/// Replaces this process. Returns only if the program could not be started.
llvm::Error execute(const std::string &Program, Arguments Args);

/// Runs the program with our streams, and returns its exit status.
llvm::Expected<int> runToEnd(const std::string &Program, const Arguments &Args);

/// What the program prints on both streams, which is the error's text if it
/// fails. It gets no input, since ours may be the source to compile.
llvm::Expected<std::string> outputOf(llvm::StringRef Program,
                                     const Arguments &Args);

/// The arguments of each program that clang or flang would run for \p Args.
llvm::Expected<std::vector<Arguments>> jobsOf(llvm::StringRef Compiler,
                                              Arguments Args);

/// Writes a whole file or none of it. "-" is standard output.
llvm::Error writeText(llvm::StringRef File, llvm::StringRef Text);

/// The exit status for a result, after printing its error as \p Command's.
int exitStatus(llvm::StringRef Command, llvm::Expected<int> Result);

} // namespace facet

#endif
