// Where a row's length is a power of two, LLVM merges the product with a
// quotient or a remainder of the counter. This takes them apart again:
//
//   ((y << 10) - 1024) & 0x7fc00   =>   ((y - 1) & 511) << 10
//   (y << 9) & 0x7fc00 | x >> 1    =>   ((y >> 1) << 10) + (x >> 1)
//
// Each keeps its bits. A mask goes only if the loops' bounds make it idle.

#include "canonicalise/Evolution.h"
#include "canonicalise/Passes.h"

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

bool liesBelow(Value *Low, Value *High, ScalarEvolution &Evolution) {
  return Evolution.getUnsignedRangeMax(Evolution.getSCEV(Low))
             .getActiveBits() <=
         Evolution.getMinTrailingZeros(Evolution.getSCEV(High));
}

} // namespace

void splitMasks(Clone &C) {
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
