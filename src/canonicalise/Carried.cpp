// LLVM may load what a loop tests at the end of the iteration before, and carry
// it. The test then seems to depend on that iteration. This loads it in place:
//
//   x = *p; for j: { if (x != 0) ...; x = *p }
//   =>      for j: { if (*p != 0) ... }
//
// Legal because nothing is stored between either load and the header.

#include "canonicalise/Passes.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace facet {
namespace {

/// The address that still holds the value at the end of this block, else null.
Value *placeAtEnd(Value *V, BasicBlock *Block, const Clone &C) {
  constexpr unsigned MostBlocksUp = 4;
  for (unsigned N = 0; Block && N < MostBlocksUp;
       ++N, Block = Block->getSinglePredecessor()) {
    if (C.inPreamble(Block))
      return C.Preloaded.lookup(V);
    for (Instruction &I : reverse(*Block))
      if (&I == V)
        return isa<LoadInst>(I) ? I.getOperand(0) : nullptr;
      else if (I.mayWriteToMemory())
        return nullptr;
  }
  return nullptr;
}

} // namespace

void reloadTested(Clone &C) {
  for (Loop *L : C.Loops.getLoopsInPreorder()) {
    BasicBlock *Header = L->getHeader(), *Latch = L->getLoopLatch(),
               *Before = L->getLoopPreheader();
    for (PHINode &Phi : make_early_inc_range(Header->phis())) {
      if (L->isInnermost() || !Latch || !Before ||
          none_of(Phi.users(), IsaPred<FCmpInst>))
        continue;
      auto *Again = dyn_cast<LoadInst>(Phi.getIncomingValueForBlock(Latch));
      Value *Place =
          placeAtEnd(Phi.getIncomingValueForBlock(Before), Before, C);
      if (!Again || !Place || Place != placeAtEnd(Again, Latch, C))
        continue;
      Instruction *Own = Again->clone();
      Own->insertBefore(Header->getFirstInsertionPt());
      Phi.replaceAllUsesWith(Own);
      Phi.eraseFromParent();
      if (Again->use_empty())
        Again->eraseFromParent();
    }
  }
}

} // namespace facet
