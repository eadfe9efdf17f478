#ifndef FACET_LIFT_EDGES_H
#define FACET_LIFT_EDGES_H

#include "lift/Lifter.h"

namespace facet {

/// Finds the loads that tests of the edges guard, and a convex set of the
/// iterations in which each may run.
void findEdges(Lifter &L);

/// Gives a truth value its meaning, in a block that has such loads.
void describeTest(Expr &E, llvm::Instruction &I, Domains::Block &B, Lifter &L);

} // namespace facet

#endif
