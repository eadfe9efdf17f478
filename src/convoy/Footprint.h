#ifndef FACET_CONVOY_FOOTPRINT_H
#define FACET_CONVOY_FOOTPRINT_H

#include "detect/Clone.h"

#include "llvm/IR/IRBuilder.h"

namespace facet {

/// A function that enters one nest in a convoy's survey, and returns whether it
/// could. It takes the arguments, and then null up to the survey's state.
struct Footprint {
  struct Eraser {
    void operator()(llvm::Function *Fn) const { Fn->eraseFromParent(); }
  };
  std::unique_ptr<llvm::Function, Eraser> Code;
  std::vector<Clone::Argument> Arguments;
  /// In that function: the trips of each loop on the way to the deepest, less
  /// one. Null where they vary.
  llvm::SmallVector<llvm::Value *, 4> Counts;
  /// Whether a turn may be of some rows.
  bool HasRows = false;
};

/// Turns the clone of a nest, which has been specialised, into its footprint.
/// Nothing if some of its addresses have no known bounds.
std::optional<Footprint> footprintOf(Clone &C, bool TakesTurns,
                                     bool MayTakeRows);

/// Enters a store or a fill in the survey. Returns whether it could.
llvm::Value *enterStore(llvm::Instruction &Store, llvm::Value *State,
                        llvm::IRBuilder<> &B);

} // namespace facet

#endif
