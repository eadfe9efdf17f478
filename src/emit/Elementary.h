#ifndef FACET_EMIT_ELEMENTARY_H
#define FACET_EMIT_ELEMENTARY_H

#include "model/Model.h"
#include "target/Machine.h"

#include "llvm/IR/IRBuilder.h"

namespace facet {

struct Approximation {
  llvm::Value *Result;
  /// The lanes that might overflow or underflow; null if none can.
  llvm::Value *IsExtreme;
  /// Those in which glibc might round the other way.
  llvm::Value *IsClose;
};

/// The lanes of all the vectors, in one.
llvm::Value *joined(llvm::IRBuilder<> &B,
                    llvm::ArrayRef<llvm::Value *> Vectors);

/// The lanes whose operands the formulas can take.
llvm::Value *isInDomain(llvm::IRBuilder<> &B, Elementary Which,
                        llvm::ArrayRef<llvm::Value *> Operands);

/// Computes the function of vectors that lie in that domain, when rounding is
/// to nearest. It raises no flag but the inexact one.
Approximation approximate(llvm::IRBuilder<> &B, const Machine &Hw,
                          Elementary Which,
                          llvm::ArrayRef<llvm::Value *> Operands);

} // namespace facet

#endif
