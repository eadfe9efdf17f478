// Where a row's length is a power of two, LLVM merges the product with a
// quotient or a remainder of the counter. This takes them apart again:
//
//   ((y << 10) - 1024) & 0x7fc00   =>   ((y - 1) & 511) << 10
//   (y << 9) & 0x7fc00 | x >> 1    =>   ((y >> 1) << 10) + (x >> 1)
//
// It also clears the bits of a constant that the product will shift out:
//
//   (y + 0x3ffffffffffffff) << 6    =>   (y - 1) << 6
//
// Each keeps its bits. A mask goes only if the loops' bounds make it idle.

#include "canonicalise/Evolution.h"
#include "canonicalise/Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// A wider mask is a cast, which Symbolic knows.
constexpr unsigned WidestMask = 30;

/// Whether only counters and constants make the number.
bool isOfCounters(Value *V, const Clone &C, unsigned Depth = 0) {
  constexpr unsigned Deepest = 6;
  if (auto *Phi = dyn_cast<PHINode>(V))
    return C.Loops.isLoopHeader(Phi->getParent()) &&
           any_of(Phi->incoming_values(), [&](Value *Next) {
             return match(Next, m_Add(m_Specific(Phi), m_ConstantInt()));
           });
  return isa<ConstantInt>(V) ||
         (Depth < Deepest && isa<BinaryOperator, CastInst>(V) &&
          all_of(
              cast<User>(V)->operand_values(),
              [&](Value *Operand) {
                return isOfCounters(Operand, C, Depth + 1);
              }));
}

/// V >> Count, but for the top Count bits.
Value *shiftedDown(IRBuilder<> &B, Value *V, unsigned Count) {
  Value *X = nullptr;
  const APInt *N = nullptr;
  if (match(V, m_Shl(m_Value(X), m_APInt(N))) && N->ult(N->getBitWidth()))
    return *N == Count     ? X
           : N->ugt(Count) ? B.CreateShl(X, *N - Count)
                           : B.CreateLShr(X, Count - *N);
  if (match(V, m_Add(m_Value(X), m_APInt(N))) && N->countr_zero() >= Count)
    return B.CreateAdd(shiftedDown(B, X, Count), B.getInt(N->ashr(Count)));
  return B.CreateLShr(V, Count);
}

void splitMask(Instruction &And, const APInt &Mask,
               ScalarEvolution &Evolution) {
  IRBuilder<> B(&And);
  unsigned Count = Mask.countr_zero();
  Value *Row = shiftedDown(B, And.getOperand(0), Count);
  APInt Most = Evolution.getUnsignedRangeMax(Evolution.getSCEV(Row));
  // Such a mask only rounds down, and keeps any sign.
  if (Mask.isNegative() && Most.getActiveBits() + Count > WidestMask)
    return;
  if (Most.ugt(Mask.lshr(Count)))
    Row = B.CreateAnd(Row, Mask.lshr(Count));
  And.replaceAllUsesWith(B.CreateShl(Row, Count, "", true, true));
}

/// LLVM keeps a counter of 8 or 16 bits that `+=` steps in a wider one, and
/// masks each step. This gives it its own type again.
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

bool liesBelow(Value *Low, Value *High, ScalarEvolution &Evolution) {
  return Evolution.getUnsignedRangeMax(Evolution.getSCEV(Low))
             .getActiveBits() <=
         Evolution.getMinTrailingZeros(Evolution.getSCEV(High));
}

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
  if (!IsSum && !match(V, m_Or(m_Value(X), m_Value(Y))))
    return V;
  Value *Left = withSigns(B, X, Bits, Depth + 1),
        *Right = withSigns(B, Y, Bits, Depth + 1);
  return Left == X && Right == Y ? V
         : IsSum                 ? B.CreateAdd(Left, Right)
                                 : B.CreateOr(Left, Right);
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

void restoreSigns(Instruction &I) {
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

void splitMasks(Clone &C) {
  for (Instruction &I : instructions(C.function()))
    if (auto *Choice = dyn_cast<SelectInst>(&I); Choice && !C.isInvariant(&I))
      chooseBeforeMask(*Choice);
  for (Instruction &I : instructions(C.function()))
    if (I.getType()->isIntegerTy())
      restoreSigns(I);
  for (Loop *L : C.Loops.getLoopsInPreorder())
    for (PHINode &Phi : make_early_inc_range(L->getHeader()->phis()))
      narrowCounter(Phi, *L);
  LazyEvolution Evolution(C);
  for (Instruction &I : instructions(C.function())) {
    const APInt *Mask = nullptr;
    if (!I.getType()->isIntegerTy() || I.use_empty() || C.isInvariant(&I))
      continue;
    if (match(&I, m_And(m_Value(), m_APInt(Mask))) && Mask->isShiftedMask() &&
        !Mask->isMask() &&
        (Mask->isNegative() ? isa<ShlOperator>(I.getOperand(0))
                            : Mask->isIntN(WidestMask)) &&
        none_of(I.users(), IsaPred<ICmpInst>) && isOfCounters(&I, C))
      splitMask(I, *Mask, Evolution());
    else if (auto *Union = dyn_cast<PossiblyDisjointInst>(&I);
             Union && !Union->isDisjoint() && isOfCounters(&I, C) &&
             (liesBelow(I.getOperand(0), I.getOperand(1), Evolution()) ||
              liesBelow(I.getOperand(1), I.getOperand(0), Evolution())))
      Union->setIsDisjoint(true);
  }
}

} // namespace facet
