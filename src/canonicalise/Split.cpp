#include "canonicalise/Split.h"

#include "detect/Digits.h"
#include "symbolic/Branches.h"

#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace facet {

bool isKnownBefore(const SCEV *S, const Clone &C) {
  return !isa<SCEVCouldNotCompute>(S) &&
         !SCEVExprContains(S, [&](const SCEV *Part) {
           const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
           const auto *Division = dyn_cast<SCEVUDivExpr>(Part);
           return isa<SCEVAddRecExpr>(Part) ||
                  (Division && !isa<SCEVConstant>(Division->getRHS())) ||
                  (Leaf && !C.isInvariant(Leaf->getValue()));
         });
}

bool isCounted(const Loop &L, const Clone &C, ScalarEvolution &Evolution) {
  const SCEV *Count = Evolution.getBackedgeTakenCount(&L);
  return L.getLoopPreheader() && L.getLoopLatch() &&
         L.getExitingBlock() == L.getLoopLatch() && isKnownBefore(Count, C) &&
         Evolution.getTypeSizeInBits(Count->getType()) <= 64;
}

std::optional<Poly> areaOf(const Loop &L, Symbolic &Values) {
  std::optional<Poly> Trips = tripsOf(L, Values);
  return Trips && (Trips->isConstant()
                       ? Trips->constant() >= ShortestGridRow * ShortestGridRow
                       : Trips->degree() > 1)
             ? Trips
             : std::nullopt;
}

Value *isModest(IRBuilder<> &B, Value *V) {
  return B.CreateICmpULT(B.CreateSub(V, B.getInt64(1)), B.getInt64(INT32_MAX));
}

SmallVector<Value *> splitLoop(Loop &L, ArrayRef<Value *> Trips) {
  BasicBlock *First = L.getHeader(), *Last = L.getLoopLatch(),
             *Before = L.getLoopPreheader(), *After = L.getExitBlock();
  Function *Fn = First->getParent();
  Instruction *Back = Last->getTerminator();
  Back->removeFromParent();
  IRBuilder<> B(Fn->getContext());
  B.SetCurrentDebugLocation(Back->getDebugLoc());
  SmallVector<Value *> Counters;
  for (Value *Count : Trips) {
    BasicBlock *Top = Before, *Bottom = After;
    if (Counters.size() + 1 < Trips.size()) {
      Top = BasicBlock::Create(B.getContext(), "", Fn, First);
      Bottom = BasicBlock::Create(B.getContext(), "", Fn, After);
      Before->getTerminator()->replaceSuccessorWith(First, Top);
      After->replacePhiUsesWith(Last, Bottom);
      B.SetInsertPoint(Top);
      for (PHINode &Phi : First->phis()) {
        PHINode *Outer = B.CreatePHI(Phi.getType(), 2);
        Outer->addIncoming(Phi.getIncomingValueForBlock(Before), Before);
        Outer->addIncoming(Phi.getIncomingValueForBlock(Last), Bottom);
        Phi.setIncomingValueForBlock(Before, Outer);
        Phi.replaceIncomingBlockWith(Before, Top);
      }
      B.CreateBr(First);
    }
    PHINode *Counter = PHINode::Create(B.getInt64Ty(), 2, "", First->begin());
    B.SetInsertPoint(Last);
    Value *Next = B.CreateAdd(Counter, B.getInt64(1), "", true, true);
    Instruction *Again =
        B.CreateCondBr(B.CreateICmpNE(Next, Count), First, Bottom);
    // The innermost loop still stands for the source's.
    if (Counters.empty())
      Again->copyMetadata(*Back);
    Counter->addIncoming(B.getInt64(0), Top);
    Counter->addIncoming(Next, Last);
    Counters.push_back(Counter);
    First = Top;
    Last = Bottom;
  }
  Value *OldTest = cast<BranchInst>(Back)->getCondition();
  Back->deleteValue();
  RecursivelyDeleteTriviallyDeadInstructions(OldTest);
  return Counters;
}

} // namespace facet
