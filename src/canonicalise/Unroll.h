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

/// For a loop whose only exit is its latch. Each test of its end becomes a side
/// exit, which the guard rules out. The clone needs a refresh.
void unrollInFull(llvm::Loop &L, unsigned Times, Clone &C);
/// Not if copies would share a local array's stand-in, or escape the guard's
/// checks.
bool mayRepeat(const llvm::Loop &L, const Clone &C);

/// Replaces the integers and addresses of these blocks that can be told.
void foldIntegers(llvm::ArrayRef<llvm::BasicBlock *> Blocks);

} // namespace facet

#endif
