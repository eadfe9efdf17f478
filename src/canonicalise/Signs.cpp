// LLVM clears the bits of a constant that a product will shift out. This gives
// a small negative constant its sign back, and each value keeps its bits:
//
//   (y + 0x3ffffffffffffff) << 6    =>   (y - 1) << 6

#include "canonicalise/Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// A value with the same low bits, whose small negative constants are whole.
Value *withSigns(IRBuilder<> &B, Value *V, unsigned Bits, unsigned Depth = 0) {
  constexpr unsigned Deepest = 6, LeastBits = 16, SignBits = 4;
  Value *X = nullptr, *Y = nullptr;
  const APInt *N = nullptr;
  if (Bits < LeastBits || Depth == Deepest)
    return V;
  if (match(V, m_APInt(N))) {
    APInt Low = N->trunc(Bits);
    return Low.countl_one() >= SignBits ? B.getInt(Low.sext(N->getBitWidth()))
                                        : V;
  }
  if (match(V, m_Shl(m_Value(X), m_APInt(N))) && N->ult(Bits)) {
    Value *New = withSigns(B, X, Bits - N->getZExtValue(), Depth + 1);
    return New == X ? V : B.CreateShl(New, *N);
  }
  if (match(V, m_Trunc(m_Value(X)))) {
    Value *New = withSigns(B, X, Bits, Depth + 1);
    return New == X ? V : B.CreateTrunc(New, V->getType());
  }
  if (Value *Test = nullptr;
      match(V, m_Select(m_Value(Test), m_Value(X), m_Value(Y)))) {
    Value *Left = withSigns(B, X, Bits, Depth + 1),
          *Right = withSigns(B, Y, Bits, Depth + 1);
    return Left == X && Right == Y ? V : B.CreateSelect(Test, Left, Right);
  }
  bool IsSum = match(V, m_AddLike(m_Value(X), m_Value(Y)));
  if (!IsSum && !match(V, m_CombineOr(m_Or(m_Value(X), m_Value(Y)),
                                      m_Mul(m_Value(X), m_Value(Y)))))
    return V;
  Value *Left = withSigns(B, X, Bits, Depth + 1),
        *Right = withSigns(B, Y, Bits, Depth + 1);
  return Left == X && Right == Y
             ? V
             : B.CreateBinOp(IsSum ? Instruction::Add
                                   : cast<BinaryOperator>(V)->getOpcode(),
                             Left, Right);
}

/// `j == 0 ? last : j - 1` without a sign wraps only in the arm that is not
/// chosen. So the choice is made first, and then narrowed.
void chooseBeforeMask(SelectInst &Choice) {
  for (unsigned Arm : {1, 2}) {
    Value *Wide = nullptr;
    const APInt *Mask = nullptr;
    if (!match(Choice.getOperand(Arm), m_And(m_Value(Wide), m_APInt(Mask))) ||
        *Mask != UINT32_MAX ||
        !MaskedValueIsZero(Choice.getOperand(3 - Arm), ~*Mask,
                           Choice.getDataLayout()))
      continue;
    IRBuilder<> B(&Choice);
    Instruction *Whole = B.Insert(Choice.clone());
    Whole->setOperand(Arm, Wide);
    Choice.replaceAllUsesWith(B.CreateAnd(Whole, *Mask));
    return;
  }
}

void restoreSignsIn(Instruction &I) {
  const APInt *N = nullptr;
  unsigned Bits = I.getType()->getIntegerBitWidth();
  unsigned Lost = 0;
  if (match(&I, m_Shl(m_Value(), m_APInt(N))))
    Lost = N->getLimitedValue(Bits);
  else if (match(&I, m_Mul(m_Value(), m_APInt(N))))
    Lost = N->countr_zero();
  else if (match(&I, m_And(m_Value(), m_APInt(N))))
    Lost = N->countl_zero();
  IRBuilder<> B(&I);
  if (Lost && !I.hasPoisonGeneratingFlags())
    I.setOperand(0, withSigns(B, I.getOperand(0), Bits - Lost));
}

} // namespace

void restoreSigns(Clone &C) {
  for (Instruction &I : instructions(C.function()))
    if (auto *Choice = dyn_cast<SelectInst>(&I); Choice && !C.isInvariant(&I))
      chooseBeforeMask(*Choice);
  for (Instruction &I : instructions(C.function()))
    if (I.getType()->isIntegerTy())
      restoreSignsIn(I);
}

} // namespace facet
