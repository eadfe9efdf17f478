#ifndef FACET_CANONICALISE_UNROLL_H
#define FACET_CANONICALISE_UNROLL_H

#include "detect/Clone.h"

#include "llvm/Transforms/Utils/ValueMapper.h"

namespace facet {

/// One copy of a loop's body.
struct Turn {
  llvm::BasicBlock *Header, *Latch;
};

/// Chains copies of the body, each with its own exits, and shows Visit what
/// each after the first has made of its values. The clone needs a refresh.
llvm::SmallVector<Turn> repeatBody(
    llvm::Loop &L, unsigned Times, Clone &C,
    llvm::function_ref<void(unsigned, llvm::ValueToValueMapTy &)> Visit = {});

/// Replaces the integers and addresses of these blocks that can be told.
void foldIntegers(llvm::ArrayRef<llvm::BasicBlock *> Blocks);

} // namespace facet

#endif
