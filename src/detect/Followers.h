// The counters of the loops round a region that move in step with one another.

#ifndef FACET_DETECT_FOLLOWERS_H
#define FACET_DETECT_FOLLOWERS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"

namespace facet {

/// A counter that is always Start + Factor * (Lead - LeadStart).
struct Follower {
  llvm::Value *Start, *Lead, *LeadStart;
  int64_t Factor;

  /// Computes it from the copies of those values.
  llvm::Value *
  emit(llvm::IRBuilder<> &B,
       llvm::function_ref<llvm::Value *(llvm::Value *)> CopyOf) const;
};

using Followers = llvm::DenseMap<const llvm::Value *, Follower>;

/// Those of the values that follow another one of them.
Followers findFollowers(llvm::ArrayRef<llvm::Value *> Values,
                        llvm::ScalarEvolution &Forms);

} // namespace facet

#endif
