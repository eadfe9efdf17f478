#ifndef FACET_GANG_WALKER_H
#define FACET_GANG_WALKER_H

#include "emit/Frame.h"
#include "gang/Gang.h"

namespace facet {

/// Emits one pass through a gang's body: its control flow, and its uniform and
/// linear values. A subclass does the rest.
class Walker {
public:
  /// Both sides run of a branch on a varying value that is not needed, and a
  /// loop that it ends runs once.
  Walker(Frame &F, const Gang &G, unsigned Lanes)
      : F(F), B(F.B), G(G), Lanes(Lanes) {}
  virtual ~Walker() = default;
  Walker(const Walker &) = delete;
  Walker &operator=(const Walker &) = delete;

protected:
  /// Asks for a value, and all that it is computed from.
  void need(llvm::Value *V);
  /// The first lane is for this iteration, counted from 0. A PHI of the loop
  /// that has no value yet and does not count is as on entry.
  void walk(llvm::Value *Iteration);

  /// Runs a block after its PHIs. A null mask has all lanes.
  virtual void runBlock(llvm::BasicBlock &Block, llvm::Value *Mask) = 0;
  /// The value in each lane.
  virtual llvm::Value *wideOf(llvm::Value *V) { return valueOf(V); }
  /// Whether nothing that is needed lies in the loop, or depends on it.
  virtual bool skips(const llvm::Loop &) const { return false; }
  /// Says whether an inner loop may go round again.
  virtual llvm::Value *mayRepeat() { return B.getTrue(); }

  /// A linear value is that of the first lane, and an i64 unless a pointer.
  llvm::Value *valueOf(llvm::Value *V) const;
  void runLinear(llvm::Instruction &I);
  /// The first lane stands for all.
  void runCut(llvm::Instruction &Test);

  Frame &F;
  llvm::IRBuilder<> &B;
  const Gang &G;
  const unsigned Lanes;
  llvm::SmallPtrSet<const llvm::Value *, 32> Needed;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Values;

private:
  void visit(llvm::BasicBlock &Block, llvm::Value *Mask);
  void enter(llvm::BasicBlock &Block, llvm::Value *ParentsMask);
  void runLoop(llvm::BasicBlock &Header, llvm::Value *Mask);
  void follow(llvm::BranchInst &Branch, unsigned Side, llvm::Value *Mask);
  bool knows(const llvm::Value *V) const;
  void skipLoop(const llvm::Loop &L, llvm::Value *Mask);
  bool isSureAfter(llvm::BasicBlock &Parent, llvm::BasicBlock &Block) const;
  bool hasMask(const llvm::BasicBlock &Block) const;
  llvm::Value *extended(llvm::Value *V);
  llvm::Value *splat(llvm::Value *V);
  llvm::Value *any(llvm::Value *Mask);
  llvm::Value *contentOf(const llvm::Value *Key);

  /// The blocks that each is the last to dominate, within its own loop.
  llvm::DenseMap<const llvm::BasicBlock *, std::vector<llvm::BasicBlock *>>
      Children;
  /// The lanes that wait for a block, and their values for its PHIs.
  llvm::DenseMap<const llvm::Value *, llvm::AllocaInst *> Slots;
};

} // namespace facet

#endif
