#ifndef FACET_DETECT_RUNS_H
#define FACET_DETECT_RUNS_H

#include "detect/Region.h"

#include "llvm/IR/Dominators.h"

namespace facet {

/// Grows a region by the sibling loops that follow it and work on the same
/// memory.
struct RunFinder {
  const llvm::LoopInfo &Loops;
  const llvm::DominatorTree &Dominators;
  const llvm::TargetLibraryInfo &Libraries;
  /// Whether the region, with its latest loop, may be used.
  llvm::function_ref<bool(const Region &)> Admits;

  /// Only loops that run whenever the others do, unless some are empty. A call
  /// that takes another way gets the fast version of none of them.
  Region sureRunFrom(Region R) const { return grow(std::move(R), true); }
  /// The largest loops on any one way, which is what a JSCoP file holds.
  Region longestRunFrom(Region R) const { return grow(std::move(R), false); }

private:
  Region grow(Region R, bool OnlySure) const;
  bool extend(Region &R, bool OnlySure) const;
};

} // namespace facet

#endif
