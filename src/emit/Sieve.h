#ifndef FACET_EMIT_SIEVE_H
#define FACET_EMIT_SIEVE_H

#include "analysis/Triggers.h"
#include "emit/Points.h"

namespace facet {

/// Runs a stretch of a tile's loop, in which all its members are active. Run
/// emits the loop from one position to another; where all that the tile does
/// waits for a test, it gets just the stretches that may pass.
void sieve(Frame &F, const Node &Tile, llvm::Value *First, llvm::Value *Last,
           llvm::function_ref<void(llvm::Value *, llvm::Value *)> Run);

/// For a tile without loops: whether the tests pass in any of its lanes.
llvm::Value *isAnyLaneBusy(Points &At, const Triggers &Tests);

} // namespace facet

#endif
