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

/// One thread's iteration of a pipelined loop. Each tells the next how far it
/// has come along the loop inside.
class Stage {
public:
  /// The stages in flight report through a ring of this many words.
  static constexpr int64_t Slots = 64, MostThreads = Slots / 4;

  Stage(Frame &F, llvm::Value *Ring, llvm::Value *Number);
  /// Runs Body once the stage before has passed the position, and then says so.
  void advance(llvm::Value *Position, llvm::function_ref<void()> Body);

private:
  llvm::Value *slot(int64_t Ahead);

  Frame &F;
  llvm::Value *Ring, *Number;
};

/// Emits a loop whose iterations a team of at most MostThreads shares out.
/// Body gets a stage if the loop is pipelined.
TeamCode emitSharedLoop(Frame &F, Scratch &Memory, const Node &N,
                        llvm::Value *MostThreads,
                        llvm::function_ref<void(Stage *)> Body);

/// Outlines the code and starts it on the team.
llvm::Function *outline(const TeamCode &Code);

} // namespace facet

#endif
