#ifndef FACET_EMIT_OPERATIONS_H
#define FACET_EMIT_OPERATIONS_H

#include "emit/Points.h"

namespace facet {

/// A copy of the source's instruction. Inactive lanes may overflow, so it makes
/// no promises about that; its fast-math flags stay.
llvm::Value *copyOf(llvm::IRBuilder<> &B, const llvm::Instruction &Pattern,
                    llvm::ArrayRef<llvm::Value *> Operands);

/// Applies an Op node to these operands, at one point. Lanes outside the mask
/// get any value, and have no effect.
llvm::Value *emitOperation(Points &At, const Expr &Op, unsigned Member, Point P,
                           std::vector<llvm::Value *> Operands,
                           llvm::Value *Mask);

/// The same value, which LLVM can neither fold nor see through.
llvm::Value *fenced(Points &At, llvm::Value *V);
/// The same, and LLVM moves it neither into a branch nor out of a loop.
llvm::Value *pinned(Points &At, llvm::Value *V);

} // namespace facet

#endif
