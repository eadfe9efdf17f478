// Rewrites of the clone that leave only loads, stores and affine branches.

#ifndef FACET_LIFT_PREPARE_H
#define FACET_LIFT_PREPARE_H

#include "detect/Clone.h"

#include "llvm/IR/ValueHandle.h"

namespace facet {

/// Replaces each memset and memcpy with loops over its array's elements.
void expandFills(Clone &C);

/// The condition under which an instruction may run, for those that have one.
using Predicates =
    llvm::DenseMap<const llvm::Instruction *, llvm::WeakTrackingVH>;

/// The metadata on each instruction that was behind a branch on data.
constexpr const char *ConditionalMark = "facet.conditional";

/// Replaces branches on data with selects and predicates.
Predicates flattenBranches(Clone &C);

} // namespace facet

#endif
