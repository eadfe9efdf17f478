#ifndef FACET_DETECT_LANGUAGE_H
#define FACET_DETECT_LANGUAGE_H

#include "llvm/IR/Module.h"

namespace facet {

/// C stands for C++ too, and for any front end that is not listed.
enum class Language { C, Fortran, Rust };

Language languageOf(const llvm::Module &M);

/// A function's name, without its parameters or its Fortran module.
std::string sourceNameOf(llvm::StringRef Symbol, Language In);

} // namespace facet

#endif
