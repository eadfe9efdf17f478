#ifndef FACET_EMIT_THREADS_H
#define FACET_EMIT_THREADS_H

#include "emit/Scratch.h"

namespace facet {

/// The blocks that every thread of a team runs. They are emitted in place, and
/// moved to a function of their own once the rest is complete.
struct TeamCode {
  std::vector<llvm::BasicBlock *> Blocks;
  /// The number of threads, as an i64.
  llvm::WeakTrackingVH Size;
};

/// Emits a loop whose iterations a team of at most MostThreads shares out.
TeamCode emitSharedLoop(Frame &F, Scratch &Memory, const Node &N,
                        llvm::Value *MostThreads,
                        llvm::function_ref<void()> Body);

/// Outlines the code and starts it through the OpenMP runtime.
llvm::Function *outline(const TeamCode &Code);

} // namespace facet

#endif
