#ifndef FACET_SUPPORT_FILES_H
#define FACET_SUPPORT_FILES_H

#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/JSON.h"

namespace facet {

/// The text, made fit to be one part of a file's name.
std::string inFileName(llvm::StringRef Text);

/// Replaces the file whole, or fails the compilation.
void writeFile(const llvm::Twine &Path, llvm::StringRef Text,
               llvm::LLVMContext &Context);

llvm::json::Value jsonText(llvm::StringRef Text);

} // namespace facet

#endif
