#ifndef FACET_EMIT_DRAFT_H
#define FACET_EMIT_DRAFT_H

#include "emit/Limits.h"

namespace facet {

/// Where the runtime remembers the drafts that were dropped.
llvm::GlobalVariable *addHistory(Frame &F);

/// Copies of the arrays that a nest with alarms writes.
class Draft {
public:
  /// Asks whether a draft is worth a try, before the guard does any work.
  Draft(Frame &F, Guard &G);

  /// Returns the bytes that the copies take, and checks that the rows of tables
  /// can be read. Spans are those of the written arrays that have no tables.
  llvm::Value *measure(std::map<ArrayId, Limits> Spans);
  /// Makes the copies there, and has the arrays' names stand for them.
  void open(llvm::Value *Memory);
  /// Gives the stored cells back, unless an alarm has gone off. Release runs in
  /// either case.
  void close(llvm::function_ref<void()> Release);

  llvm::GlobalVariable *history() const { return History; }

private:
  llvm::Value *copy(const Limits &Bytes, llvm::Value *Original);
  void giveBack(ArrayId Id);

  Frame &F;
  Guard &G;
  llvm::GlobalVariable *History;
  llvm::Value *State, *Block = nullptr;
  llvm::LoadInst *Errno = nullptr;
  llvm::AllocaInst *Used = nullptr;
  /// For each written array: its bytes, or those of its table; and its base.
  std::map<ArrayId, Limits> Extents;
  std::map<ArrayId, llvm::Value *> Originals;
};

/// Sets the alarm off if the condition holds in any lane.
void raiseAlarm(Frame &F, llvm::Value *Condition);
/// Whether no alarm has gone off so far, in any thread.
llvm::Value *isQuiet(Frame &F);

} // namespace facet

#endif
