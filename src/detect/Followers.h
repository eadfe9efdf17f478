// The values before a region that follow from others which it is passed.

#ifndef FACET_DETECT_FOLLOWERS_H
#define FACET_DETECT_FOLLOWERS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PassManager.h"

namespace facet {

/// A counter or an address that is Start + Factor * (Lead - LeadStart).
struct Follower {
  llvm::Value *Start, *Lead, *LeadStart;
  int64_t Factor;
  /// Whether that is only likely, so that the clone must check it.
  bool IsGuess = false;

  /// Computes it from the copies of those values.
  llvm::Value *
  emit(llvm::IRBuilder<> &B,
       llvm::function_ref<llvm::Value *(llvm::Value *)> CopyOf) const;
};

using Followers = llvm::DenseMap<const llvm::Value *, Follower>;

/// Those of the values that follow another one of them.
Followers findFollowers(llvm::ArrayRef<llvm::Value *> Values,
                        llvm::Function &Fn,
                        llvm::FunctionAnalysisManager &Analyses);

} // namespace facet

#endif
