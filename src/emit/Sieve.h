#ifndef FACET_EMIT_SIEVE_H
#define FACET_EMIT_SIEVE_H

#include "emit/Frame.h"

namespace facet {

/// Runs a stretch of a tile's loop, in which all its members are active. Run
/// emits the loop from one position to another; where all that the tile does
/// waits for a test, it gets just the stretches that may pass.
void sieve(Frame &F, const Node &Tile, llvm::Value *First, llvm::Value *Last,
           llvm::function_ref<void(llvm::Value *, llvm::Value *)> Run);

} // namespace facet

#endif
