#ifndef FACET_LIFT_STATEMENTS_H
#define FACET_LIFT_STATEMENTS_H

#include "lift/Arrays.h"
#include "lift/Prepare.h"

namespace facet {

/// Adds a statement for each store, and for each value that must be kept in a
/// scalar. Returns the block of each.
std::vector<llvm::BasicBlock *> liftStatements(Model &M, Domains &Blocks,
                                               const Placements &Placed,
                                               const Predicates &When,
                                               const Clone &C, Symbolic &Values,
                                               SideTable &Table);

/// Gives scalars that are copied to one another one name, where their values
/// are never both needed, and drops those copies.
void coalesceScalars(Model &M, const std::vector<llvm::BasicBlock *> &BlockOf,
                     const llvm::Function &Fn);

} // namespace facet

#endif
