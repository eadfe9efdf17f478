#ifndef FACET_DETECT_ENDINGS_H
#define FACET_DETECT_ENDINGS_H

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"

namespace facet {

/// The loop goes on while `Phi + Ahead GoesOn Bound`, and the bound stays.
struct Ending {
  llvm::PHINode *Phi;
  bool Ahead;
  llvm::CmpInst::Predicate GoesOn;
  llvm::Use *Bound;

  /// Computes the bound, at the end of the block before the loop.
  llvm::Value *bound(llvm::IRBuilder<> &B, const llvm::Loop &L) const;
  /// How often it goes round again; perhaps 0, if it never ends.
  llvm::Value *steps(llvm::IRBuilder<> &B, llvm::Value *Last) const;
};

/// The predicate under which the latch's comparison stays in the loop.
llvm::CmpInst::Predicate stayingPredicate(const llvm::Loop &L);

/// The loop must have one predecessor and one latch.
std::optional<Ending> endingOf(const llvm::Loop &L, llvm::AAResults &Aliases);

/// If the PHI is a load that LLVM has moved to the iteration before, that load.
llvm::LoadInst *reloadOf(llvm::PHINode &Phi, llvm::AAResults &Aliases);

} // namespace facet

#endif
