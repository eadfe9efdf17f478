#ifndef FACET_GANG_REPLAY_H
#define FACET_GANG_REPLAY_H

#include "emit/Frame.h"
#include "gang/Gang.h"

namespace facet {

/// Emits a gang's tail: the log that the vectors write, and its replay for one
/// lane after the other.
class Replay {
public:
  using Getter = llvm::function_ref<llvm::Value *(llvm::Value *)>;
  /// Emits an operation, given the means to find its operands.
  using Operator =
      llvm::function_ref<llvm::Value *(llvm::Instruction &, Getter)>;

  /// Before the first gang.
  Replay(Frame &F, const Gang &G, llvm::Value *Log);

  /// At the end of each block, given its values in all lanes.
  void note(llvm::BasicBlock &Block, llvm::Value *Mask, Getter WideOf);
  /// At the end of each gang.
  void run(llvm::Value *LastLane, Operator Operate);
  /// What an instruction of the tail gave when it last ran.
  llvm::Value *latest(llvm::Value *V) const;

private:
  void runEntry(llvm::BasicBlock &Block, llvm::Value *Start, llvm::Value *Lane,
                Operator Operate);
  llvm::Value *load(llvm::AllocaInst *Slot) const;
  /// Moves on past an entry, and returns its start.
  llvm::Value *advance(const Tail::Entry &E);
  /// The type in which the log holds the value.
  llvm::Type *cellOf(const llvm::Value *V) const;

  Frame &F;
  llvm::IRBuilder<> &B;
  const Gang &G;
  const unsigned Lanes;
  llvm::Value *Log;
  llvm::AllocaInst *Cursor = nullptr;
  /// The tail's values, and for each PHI what the latest edge has brought.
  llvm::DenseMap<const llvm::Value *, llvm::AllocaInst *> Latest, Brought;
};

} // namespace facet

#endif
