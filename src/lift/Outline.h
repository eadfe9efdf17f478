#ifndef FACET_LIFT_OUTLINE_H
#define FACET_LIFT_OUTLINE_H

#include "symbolic/Branches.h"

namespace facet {

/// The span that each call stands for.
using LoopCalls = llvm::DenseMap<const llvm::Instruction *, const Span *>;

/// Copies each opaque span into a function, and puts a call of it at the span's
/// end. The span's blocks stay, only to show what the call may touch.
LoopCalls outlineSpans(Clone &C, DataBranches &Branches);

/// Whether the span's lanes can run in lockstep, and may gain by that: it has
/// one loop, which stores nothing and computes more than it loads.
bool suitsLockstep(const Clone &C, const Span &S);

} // namespace facet

#endif
