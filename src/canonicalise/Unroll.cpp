// LLVM's own unroller would also fold arithmetic on reals, and its exceptions.

#include "canonicalise/Unroll.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace facet {

SmallVector<Turn>
repeatBody(Loop &L, unsigned Times, Clone &C,
           function_ref<void(unsigned, ValueToValueMapTy &)> Visit) {
  BasicBlock *Header = L.getHeader(), *Latch = L.getLoopLatch();
  LoopBlocksRPO Order(&L);
  Order.perform(&C.Loops);
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  SmallVector<Turn> Turns{{Header, Latch}};
  DenseMap<PHINode *, Value *> Next;
  for (PHINode &Phi : Header->phis())
    Next[&Phi] = Phi.getIncomingValueForBlock(Latch);
  while (Turns.size() < Times) {
    ValueToValueMapTy Map;
    SmallVector<BasicBlock *> Copies;
    for (BasicBlock *Block : Order)
      Map[Block] =
          Copies.emplace_back(CloneBasicBlock(Block, Map, "", &C.function()));
    for (PHINode &Phi : Header->phis()) {
      auto *Copy = cast<PHINode>(Map[&Phi]);
      Map[&Phi] = Next[&Phi];
      Copy->eraseFromParent();
    }
    remapInstructionsInBlocks(Copies, Map);
    auto CopyOf = [&](Value *V) -> Value * {
      return Map.count(V) ? &*Map[V] : V;
    };
    for (PHINode &Phi : Header->phis())
      Next[&Phi] = CopyOf(Phi.getIncomingValueForBlock(Latch));
    for (BasicBlock *Exit : Exits)
      for (PHINode &Phi : Exit->phis())
        for (unsigned N = Phi.getNumIncomingValues(); N-- > 0;)
          if (L.contains(Phi.getIncomingBlock(N)))
            Phi.addIncoming(CopyOf(Phi.getIncomingValue(N)),
                            cast<BasicBlock>(Map[Phi.getIncomingBlock(N)]));
    if (Visit)
      Visit(Turns.size(), Map);
    Turns.push_back(
        {cast<BasicBlock>(Map[Header]), cast<BasicBlock>(Map[Latch])});
  }
  for (auto [N, Each] : enumerate(Turns))
    Each.Latch->getTerminator()->replaceSuccessorWith(
        Each.Header, Turns[(N + 1) % Times].Header);
  for (PHINode &Phi : Header->phis()) {
    Phi.setIncomingValueForBlock(Latch, Next[&Phi]);
    Phi.replaceIncomingBlockWith(Latch, Turns.back().Latch);
  }
  return Turns;
}

void unrollInFull(Loop &L, unsigned Times, Clone &C) {
  BasicBlock *Exit = L.getExitBlock(), *Header = L.getHeader();
  SmallVector<Turn> Turns = repeatBody(L, Times, C);
  for (const Turn &Each : Turns) {
    BasicBlock *Never = &Each == &Turns.back() ? Header : Exit;
    Never->removePredecessor(Each.Latch, true);
    Each.Latch->getTerminator()->replaceSuccessorWith(Never, C.fail());
    Each.Latch->getTerminator()->dropUnknownNonDebugMetadata();
  }
}

bool mayRepeat(const Loop &L, const Clone &C) {
  return !is_contained(make_second_range(C.Locals), L.getHeader()) &&
         none_of(C.MustBeZero, [&](Value *V) {
           return isa_and_present<Instruction>(V) &&
                  L.contains(cast<Instruction>(V));
         });
}

void foldIntegers(ArrayRef<BasicBlock *> Blocks) {
  // The second round sees what the first has made of the header's PHIs.
  for (unsigned Round = 0; Round < 2; ++Round)
    for (BasicBlock *Block : Blocks)
      for (Instruction &I : *Block)
        if (Value *Same = I.getType()->isIntOrPtrTy()
                              ? simplifyInstruction(&I, I.getDataLayout())
                              : nullptr)
          I.replaceAllUsesWith(Same);
}

} // namespace facet
