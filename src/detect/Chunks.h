#ifndef FACET_DETECT_CHUNKS_H
#define FACET_DETECT_CHUNKS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace facet {

/// If the loop is the one in which a thread of OpenMP takes chunk after chunk
/// of a user's loop, the most iterations that a chunk may have.
std::optional<uint64_t> chunkTakenBy(const llvm::Loop &L,
                                     const llvm::LoopInfo &Loops,
                                     const llvm::DominatorTree &Dominators);

/// Whether OpenMP shares out some loop of the function among threads.
bool sharesOutLoops(const llvm::Function &Fn);

/// Whether it is the body of OpenMP's `parallel`, whose arguments are variables
/// that outlive it.
bool isParallelRegion(const llvm::Function &Fn);

} // namespace facet

#endif
