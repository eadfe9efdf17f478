#ifndef FACET_EMIT_ITERATION_H
#define FACET_EMIT_ITERATION_H

#include "analysis/Triggers.h"
#include "emit/Cells.h"

namespace facet {

/// The condition without which a member changes nothing, if all lanes share it.
ExprRef sharedGateOf(const RegisterTile &T, const RegisterTile::Member &M,
                     const SideTable &Table);

/// Emits the statements of one iteration of a tile, at all of its points.
void emitIteration(Points &At, Cells &Registers);

/// For each point, the lanes in which some trigger fires. Stores nothing.
std::vector<llvm::Value *> emitTriggers(Points &At, Cells &Registers,
                                        const Triggers &Tests);

/// Whether the test passes at any point.
llvm::Value *passesAnywhere(Points &At, Cells &Registers, const MainTest &Test);

} // namespace facet

#endif
