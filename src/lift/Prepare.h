// Rewrites of the clone that leave only loads, stores and affine branches.

#ifndef FACET_LIFT_PREPARE_H
#define FACET_LIFT_PREPARE_H

#include "detect/Clone.h"
#include "support/Options.h"

#include "llvm/IR/ValueHandle.h"

namespace facet {

/// Replaces each memset, memcpy and memmove with loops over its array's
/// elements.
void expandFills(Clone &C);

/// The condition under which an instruction may run, for those that have one.
using Predicates =
    llvm::DenseMap<const llvm::Instruction *, llvm::WeakTrackingVH>;

/// The metadata on each instruction that was behind a branch on data.
constexpr const char *ConditionalMark = "facet.conditional";

/// Replaces branches on data with selects and predicates, outside opaque spans.
Predicates flattenBranches(Clone &C, const Options &Opts);

/// Replaces each PHI that carries a row with a load from the row's table.
void reloadRows(Clone &C);

/// Where the pointer was loaded from, in the clone or just before it, or null.
llvm::Value *entryOf(llvm::Value *Pointer, const Clone &C);

} // namespace facet

#endif
