#ifndef FACET_DETECT_BOXES_H
#define FACET_DETECT_BOXES_H

#include "detect/Digits.h"

#include "llvm/IR/PassManager.h"

namespace facet {

/// A loop that Facet has put round a collapsed one of the source, so that each
/// round may run one box of its iterations. As yet it makes a single round.
struct Boxing {
  /// The collapsed loop's header, and its counter.
  llvm::BasicBlock *Header;
  Digits Of;
  /// The counter's value at the start of this round.
  llvm::WeakTrackingVH First;
  /// Takes the iterations that are left, and gives those of this round.
  llvm::FreezeInst *Size;
  llvm::BranchInst *Again;
  /// What the collapsed loop now has for its bound and its first loads, each
  /// with what it had, or with a `freeze` of that.
  llvm::SmallVector<std::pair<llvm::WeakVH, llvm::WeakVH>> Originals;
};

/// Does so for each loop that need not start and end with a whole row.
llvm::SmallVector<Boxing, 0> addBoxing(llvm::Function &Fn,
                                       llvm::FunctionAnalysisManager &Analyses);

/// Whether it is such a loop, and so none of the user's.
bool isBoxing(const llvm::Loop &L);

/// Gives the function back the loop that it had.
void removeBoxing(const Boxing &Around);

} // namespace facet

#endif
