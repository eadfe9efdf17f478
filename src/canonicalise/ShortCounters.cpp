// LLVM keeps a counter of 8 or 16 bits that `+=` steps in a wider one, and
// masks each step. This gives it its own type again.

#include "canonicalise/Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

void narrowCounter(PHINode &Phi, const Loop &L) {
  const APInt *Step = nullptr, *Mask = nullptr;
  if (!L.getLoopPreheader() || !L.getLoopLatch())
    return;
  Value *Start = Phi.getIncomingValueForBlock(L.getLoopPreheader()),
        *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  if (!match(Next,
             m_And(m_Add(m_Specific(&Phi), m_APInt(Step)), m_APInt(Mask))) ||
      (*Mask != UINT8_MAX && *Mask != UINT16_MAX) || Mask->isAllOnes() ||
      !MaskedValueIsZero(Start, ~*Mask, Phi.getDataLayout()))
    return;
  IRBuilder<> B(&Phi);
  unsigned Bits = Mask->countr_one();
  PHINode *Own = B.CreatePHI(B.getIntNTy(Bits), 2);
  B.SetInsertPoint(L.getLoopPreheader()->getTerminator());
  Own->addIncoming(B.CreateTrunc(Start, Own->getType()), L.getLoopPreheader());
  B.SetInsertPoint(cast<Instruction>(Next));
  Value *Stepped = B.CreateAdd(Own, B.getInt(Step->trunc(Bits)));
  Own->addIncoming(Stepped, L.getLoopLatch());
  Next->replaceAllUsesWith(B.CreateZExt(Stepped, Phi.getType()));
  B.SetInsertPoint(L.getHeader()->getFirstInsertionPt());
  Phi.replaceAllUsesWith(B.CreateZExt(Own, Phi.getType()));
  Phi.eraseFromParent();
}

} // namespace

void narrowCounters(Clone &C) {
  for (Loop *L : C.Loops.getLoopsInPreorder())
    for (PHINode &Phi : make_early_inc_range(L->getHeader()->phis()))
      narrowCounter(Phi, *L);
}

} // namespace facet
