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

  /// The first, which is of a zone's first iteration, also finds its length and
  /// tries what the body assumes. The others may run only once that has held.
  Rehearsal(Frame &F, const Gang &G,
            llvm::function_ref<bool(const Stretch &)> IsWanted,
            bool IsFirst = false);

  const llvm::MapVector<llvm::BasicBlock *, std::vector<Stretch>> &
  stretches() const {
    return Stretches;
  }
  /// For a visitor: a value that its stretch is computed from.
  llvm::Value *scalarOf(llvm::Value *V) { return wideOf(V); }
  /// The number of stretches that it visits.
  unsigned size() const;
  /// Returns whether it has come to the end, and found nothing that it assumes
  /// to be false.
  llvm::Value *run(llvm::Value *Iteration, Visitor Each);
  /// After that: the most bytes that an iteration writes to the tail's log.
  llvm::Value *logged() { return B.CreateLoad(B.getInt64Ty(), Logged); }
  /// The iterations from that one to the end of its zone.
  llvm::Value *length() { return B.CreateLoad(B.getInt64Ty(), Length); }

private:
  void runBlock(llvm::BasicBlock &Block, llvm::Value *) override;
  llvm::Value *wideOf(llvm::Value *V) override;
  llvm::Value *mayRepeat() override;
  llvm::Value *isGoing();
  void require(llvm::Value *Holds);
  /// The comparison of a linear value that it assumes, if any.
  llvm::ICmpInst *boundTestedBy(llvm::Instruction &I) const;
  /// The integer in this iteration and in the zone's last. Requires that it
  /// fits so many bits all along.
  std::pair<llvm::Value *, llvm::Value *> endsOf(llvm::Value *V, unsigned Bits,
                                                 bool IsSigned);
  void requireThroughout(llvm::ICmpInst &Test);
  /// Requires that it stores to nothing that the preamble has loaded.
  void requireMisses(llvm::StoreInst &Store);
  void shortenZone(llvm::ICmpInst &Cut);
  void runInstruction(llvm::Instruction &I);
  void visitStretches(llvm::BasicBlock &Block);

  llvm::MapVector<llvm::BasicBlock *, std::vector<Stretch>> Stretches;
  llvm::SmallPtrSet<const llvm::Instruction *, 8> Threats;
  bool IsFirst;
  Visitor Visit;
  /// Those of all inner loops so far; the limit after a failure.
  llvm::AllocaInst *Trips = nullptr;
  llvm::AllocaInst *Logged = nullptr, *Length = nullptr;
};

/// An address as an i64. Those in a local array start from 0.
llvm::Value *numberOf(llvm::IRBuilder<> &B, llvm::Value *Address,
                      llvm::Value *Object);

} // namespace facet

#endif
