#ifndef FACET_EMIT_RUNTIME_H
#define FACET_EMIT_RUNTIME_H

#include "llvm/IR/IRBuilder.h"

namespace facet {

/// Calls a function of src/runtime by its symbol, less the "facet." in front.
llvm::CallInst *callRuntime(llvm::IRBuilder<> &B, llvm::StringRef Name,
                            llvm::Type *Result,
                            llvm::ArrayRef<llvm::Value *> Arguments = {});

/// Must precede any inline assembly, for which flang sets up no parser.
void enableAssembly(const llvm::Module &M);

/// Gives the module its own copy of each such function that it calls.
void linkRuntime(llvm::Module &M);

/// Starting a thread takes the C library, and its allocator. This is false if
/// the module puts code of its own in their place.
bool canStartThreads(const llvm::Module &M);

} // namespace facet

#endif
