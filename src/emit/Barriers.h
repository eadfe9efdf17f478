// Instructions that make no code, and only hold LLVM back.

#ifndef FACET_EMIT_BARRIERS_H
#define FACET_EMIT_BARRIERS_H

#include "target/Machine.h"

#include "llvm/IR/IRBuilder.h"

namespace facet {

/// The same pointer or vector, of which LLVM knows nothing. It has no relation
/// to any other, and no work on it can move ahead of its branch.
llvm::Value *opaqueCopyOf(llvm::IRBuilder<> &B, llvm::Value *V);

/// The same vector. LLVM would move arithmetic to the far side of a shuffle,
/// where it raises flags on cells that the source leaves alone.
llvm::Value *sealed(llvm::IRBuilder<> &B, llvm::Value *Vector);

/// Past this point, no earlier value is in a vector register. LLVM only guesses
/// how often loops run, so what an edge's deeper loops use would else keep its
/// register all through a tile, whose sums would go to the stack.
void vacateVectorRegisters(llvm::IRBuilder<> &B, const Machine &Hw);

} // namespace facet

#endif
