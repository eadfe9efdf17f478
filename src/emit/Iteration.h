#ifndef FACET_EMIT_ITERATION_H
#define FACET_EMIT_ITERATION_H

#include "emit/Cells.h"

namespace facet {

/// The condition without which a member changes nothing, if all lanes share it.
ExprRef sharedGateOf(const RegisterTile &T, const RegisterTile::Member &M,
                     const SideTable &Table);

/// Emits the statements of one iteration of a tile, at all of its points.
void emitIteration(Points &At, Cells &Registers);

/// Whether any point, on its own, would change a cell. Stores nothing.
llvm::Value *wouldChange(Points &At, Cells &Registers);

} // namespace facet

#endif
