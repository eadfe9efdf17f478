#ifndef FACET_CANONICALISE_TWINS_H
#define FACET_CANONICALISE_TWINS_H

#include "detect/Clone.h"

namespace facet {

/// Whether these integers or addresses, each of one arm of a branch, are
/// computed in the same way from the same values.
bool areTwins(llvm::ArrayRef<llvm::Value *> All, const Clone &C);

/// Computes their value once more, at a place to which only those arms lead.
llvm::Value *joinTwins(llvm::ArrayRef<llvm::Value *> All,
                       llvm::BasicBlock::iterator At);

} // namespace facet

#endif
