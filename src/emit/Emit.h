#ifndef FACET_EMIT_EMIT_H
#define FACET_EMIT_EMIT_H

#include "emit/Trace.h"
#include "lift/Lift.h"
#include "plan/Plan.h"
#include "target/Machine.h"

#include "llvm/IR/ValueHandle.h"

namespace facet {

/// The attribute of a fast version.
constexpr const char *FastMark = "facet-fast";

/// What the caller of a finished fast version needs to know.
struct FastVersion {
  /// The cheapest test of size, which the caller repeats if it can.
  llvm::WeakTrackingVH IsLarge;
  std::vector<Detour> Detours;
  bool IsRaced = false;
  /// What it remembers from call to call: its races, and its dropped drafts.
  llvm::SmallVector<llvm::GlobalVariable *, 2> State;
  /// The fast version, and the functions that serve it alone.
  std::vector<llvm::Function *> Functions;
  /// Local arrays that must now last as long as their function runs.
  std::vector<llvm::AllocaInst *> Unscoped;
};

/// Replaces the clone's body with the guard and the plan's loops. The user's
/// function is not touched.
FastVersion emit(Clone &C, const Plan &P, const SideTable &Table,
                 const Machine &Hw, const Options &Opts,
                 const llvm::DebugLoc &Place);

} // namespace facet

#endif
