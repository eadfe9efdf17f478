#ifndef FACET_DETECT_RARECALLS_H
#define FACET_DETECT_RARECALLS_H

#include "llvm/Analysis/LoopInfo.h"

namespace facet {

/// The blocks of the loop that run if no test leads to one of these, which make
/// calls. Empty unless each such test is of a kind that seldom does.
std::vector<llvm::BasicBlock *>
blocksAvoiding(const llvm::Loop &L,
               llvm::SmallPtrSet<const llvm::BasicBlock *, 8> Calling);

} // namespace facet

#endif
