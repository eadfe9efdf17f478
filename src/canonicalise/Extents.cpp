// flang clamps each extent at 0, and reduces each circular shift by its extent.
// Every such value would be a parameter, unrelated to the others. At usual
// sizes they change nothing, which the preamble checks:
//
//   max(n, 0)   =>   if (n < 0) fail; n
//   -1 % n      =>   if (n < 2) fail; -1

#include "canonicalise/Passes.h"
#include "detect/Instructions.h"
#include "detect/Language.h"
#include "detect/Uses.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// flang marks the sum of a negative remainder and the extent as one that does
/// not wrap unsigned. That is untrue, and LLVM would act on it once the
/// remainder is a constant.
void allowNegative(Instruction &Shift) {
  for (Value *V : drop_begin(
           computedFrom(Shift, IsaPred<BinaryOperator, SelectInst, CastInst>)))
    if (isa<OverflowingBinaryOperator>(V))
      cast<Instruction>(V)->setHasNoUnsignedWrap(false);
}

/// A difference, by contrast, is often negative: think of max(0, k - m).
bool isSizeWithHalo(Value *V) {
  Value *X = nullptr;
  if (match(V, m_SExt(m_Value(X))) ||
      match(V, m_Add(m_Value(X), m_StrictlyPositive())))
    return isSizeWithHalo(X);
  return isa<Argument>(V);
}

class Folder {
public:
  /// The value at usual sizes, or null.
  Value *fold(Instruction &I) {
    Value *X = nullptr, *Y = nullptr;
    const APInt *N = nullptr;
    CmpPredicate Test;
    if (match(&I, m_SMax(m_Value(X), m_APInt(N))) && N->isNonPositive() &&
        isSizeWithHalo(X))
      return atLeast(X, N->getSExtValue());
    if (match(&I, m_Select(
                      m_SpecificICmp(CmpInst::ICMP_SGT, m_Value(X), m_APInt(N)),
                      m_Value(Y), m_Zero())) &&
        N->isNegative() && isSizeWithHalo(X) &&
        atLeast(X, N->getSExtValue() + 1))
      return Y;
    if (match(&I, m_UMax(m_Value(X), m_One())) &&
        any_of(I.users(), isShortShift))
      return atLeast(X, 1);
    if (isShortShift(&I)) {
      allowNegative(I);
      atLeast(I.getOperand(1),
              std::abs(cast<ConstantInt>(I.getOperand(0))->getSExtValue()) + 1);
      // The divisor may be 0 until it has been checked.
      I.setOperand(1, ConstantInt::get(I.getType(), 1));
      return I.getOperand(0);
    }
    if (match(&I, m_SMin(m_Value(X), m_Zero())) && isNonNegative(X))
      return I.getOperand(1);
    if (match(&I,
              m_Select(m_SpecificICmp(CmpInst::ICMP_SGT, m_Value(X), m_Zero()),
                       m_Value(Y), m_Zero())) &&
        isNonNegative(X) && match(Y, m_ZExtOrSExtOrSelf(m_Specific(X))))
      return Y;
    if (match(&I, m_ICmp(Test, m_Value(X), m_APInt(N))) && Least.contains(X))
      for (bool Truth : {true, false})
        if (ConstantRange(APInt(N->getBitWidth(), Least[X], true),
                          APInt::getSignedMinValue(N->getBitWidth()))
                .icmp(Truth ? CmpInst::Predicate(Test)
                            : CmpInst::getInversePredicate(Test),
                      *N))
          return ConstantInt::getBool(I.getType(), Truth);
    return Least.empty() ? nullptr : simplifyInstruction(&I, I.getDataLayout());
  }

  MapVector<Value *, int64_t> Least;

private:
  bool isNonNegative(Value *Size) const {
    return Least.contains(Size) && Least.lookup(Size) >= 0;
  }

  Value *atLeast(Value *Size, int64_t Bound) {
    int64_t &Known = Least.try_emplace(Size, Bound).first->second;
    Known = std::max(Known, Bound);
    return Size;
  }
};

} // namespace

void assumeUsualExtents(Clone &C) {
  if (languageOf(*C.function().getParent()) != Language::Fortran)
    return;
  Folder Sizes;
  // A test of a size may come before what bounds it.
  for (unsigned Round = 0; Round < 2; ++Round)
    for (Instruction &I : C.function().getEntryBlock())
      if (Value *Plain = I.use_empty() ? nullptr : Sizes.fold(I))
        I.replaceAllUsesWith(Plain);
  for (auto [Size, Bound] : Sizes.Least)
    C.require(IRBuilder<>(C.preambleEnd())
                  .CreateICmpSGE(
                      Size, ConstantInt::getSigned(Size->getType(), Bound)),
              true);
  for (BasicBlock &Block : C.function())
    if (!Sizes.Least.empty() && !C.inPreamble(&Block))
      ConstantFoldTerminator(&Block);
  C.refresh();
}

} // namespace facet
