#include "canonicalise/Lengths.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// The instructions that compare the pointers, or subtract them.
SmallVector<Instruction *> measuresOf(Value *Start, Value *End) {
  SmallVector<Instruction *> Found;
  for (User *U : End->users()) {
    if (auto *Compare = dyn_cast<ICmpInst>(U);
        Compare && Compare->isEquality() &&
        is_contained(U->operand_values(), Start))
      Found.push_back(Compare);
    for (User *Next : U->users())
      if (match(Next, m_Sub(m_PtrToInt(m_Specific(End)),
                            m_PtrToInt(m_Specific(Start)))))
        Found.push_back(cast<Instruction>(Next));
  }
  return Found;
}

} // namespace

LoadInst *startOfRow(Instruction &End) {
  if (!isa<LoadInst>(End) || !End.getType()->isPointerTy() || End.use_empty() ||
      !all_of(End.users(), IsaPred<ICmpInst, PtrToIntInst>))
    return nullptr;
  const DataLayout &Layout = End.getDataLayout();
  for (Instruction &I : *End.getParent())
    if (auto *Start = dyn_cast<LoadInst>(&I);
        Start && Start->getType() == End.getType() &&
        End.getOperand(0)->getPointerOffsetFrom(
            Start->getPointerOperand(), Layout) == Layout.getPointerSize() &&
        !measuresOf(Start, &End).empty())
      return Start;
  return nullptr;
}

void assumeLength(Clone &C, LoadInst &Start, LoadInst &End, Value *Length) {
  for (Instruction *Measure : measuresOf(&Start, &End)) {
    IRBuilder<> B(C.preambleEnd());
    auto *Compare = dyn_cast<ICmpInst>(Measure);
    Measure->replaceAllUsesWith(
        Compare ? B.getInt1(!Compare->isTrueWhenEqual())
                : B.CreateSExtOrTrunc(Length, Measure->getType()));
  }
  IRBuilder<> B((Start.comesBefore(&End) ? End : Start).getNextNode());
  Value *Assumed = B.CreatePtrAdd(&Start, Length);
  End.replaceAllUsesWith(Assumed);
  C.MustBeZero.emplace_back(
      B.CreateSub(B.CreateSub(B.CreatePtrToInt(&End, Length->getType()),
                              B.CreatePtrToInt(&Start, Length->getType())),
                  Length));
}

} // namespace facet
