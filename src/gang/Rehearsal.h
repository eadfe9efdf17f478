#ifndef FACET_GANG_REHEARSAL_H
#define FACET_GANG_REHEARSAL_H

#include "gang/Stretches.h"
#include "gang/Walker.h"

namespace facet {

/// Goes through the addresses of one iteration, without its data, and so
/// without any effect.
class Rehearsal : Walker {
public:
  /// Given a stretch, its block and its first address as an i64.
  using Visitor = llvm::function_ref<void(const Stretch &, llvm::BasicBlock &,
                                          llvm::Value *)>;

  /// The first, which is of iteration 0, also tries what the body assumes.
  Rehearsal(Frame &F, const Gang &G,
            llvm::function_ref<bool(const Stretch &)> IsWanted,
            bool IsFirst = false);

  /// The number of stretches that it visits.
  unsigned size() const;
  /// Returns whether it has come to the end, and found nothing that it assumes
  /// to be false.
  llvm::Value *run(llvm::Value *Iteration, Visitor Each);

private:
  void runBlock(llvm::BasicBlock &Block, llvm::Value *) override;
  llvm::Value *wideOf(llvm::Value *V) override;
  llvm::Value *mayRepeat() override;
  llvm::Value *isGoing();
  void require(llvm::Value *Holds);
  /// The comparison of a linear value that it assumes, if any.
  llvm::ICmpInst *boundTestedBy(llvm::Instruction &I) const;
  /// The integer in the first iteration and in the last. Requires that it fits
  /// so many bits all along.
  std::pair<llvm::Value *, llvm::Value *> endsOf(llvm::Value *V, unsigned Bits,
                                                 bool IsSigned);
  void requireThroughout(llvm::ICmpInst &Test);
  void runInstruction(llvm::Instruction &I);
  void visitStretches(llvm::BasicBlock &Block);

  llvm::MapVector<llvm::BasicBlock *, std::vector<Stretch>> Stretches;
  bool IsFirst;
  Visitor Visit;
  /// Those of all inner loops so far; the limit after a failure.
  llvm::AllocaInst *Trips = nullptr;
};

/// An address as an i64. Those in a local array start from 0.
llvm::Value *numberOf(llvm::IRBuilder<> &B, llvm::Value *Address,
                      llvm::Value *Object);

} // namespace facet

#endif
