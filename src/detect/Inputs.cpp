#include "detect/Inputs.h"

#include "detect/Instructions.h"
#include "detect/Language.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace facet {
namespace {

/// How far back the arithmetic before a region is copied, so that n, n + 2 and
/// their extensions are seen to be one parameter.
constexpr unsigned MostStepsBack = 10;

bool isIndexArithmetic(const Instruction &I) {
  auto IsWord = [](const Value *V) {
    return V->getType()->isPointerTy() ||
           (V->getType()->isIntegerTy() &&
            V->getType()->getIntegerBitWidth() <= 64);
  };
  return IsWord(&I) && all_of(I.operands(), IsWord) && !I.isIntDivRem() &&
         isa<BinaryOperator, SExtInst, ZExtInst, TruncInst, ICmpInst,
             PtrToIntInst, GetElementPtrInst>(I);
}

/// The forms in which flang clamps an extent, or reduces a circular shift.
bool isSizeArithmetic(const Instruction &I) {
  using namespace PatternMatch;
  return I.getType()->isIntegerTy() &&
         I.getType()->getIntegerBitWidth() <= 64 &&
         (match(&I,
                m_MaxOrMin(m_Value(), m_CombineOr(m_NonPositive(), m_One()))) ||
          isShortShift(&I) || match(&I, m_c_Select(m_Value(), m_Zero())));
}

bool isBlockEnd(const Instruction &I) {
  return isa<MinMaxIntrinsic>(I) && I.getType()->isIntegerTy() &&
         I.getType()->getIntegerBitWidth() <= 64 &&
         none_of(I.operand_values(), IsaPred<ConstantInt>);
}

} // namespace

bool Inputs::isWorthCopying(const Instruction &I) const {
  return isIndexArithmetic(I) ||
         (MayReshape &&
          (isTripClamp(&I) || isPeeledClamp(&I) || isBlockEnd(I) ||
           (isSizeArithmetic(I) &&
            languageOf(*I.getModule()) == Language::Fortran)));
}

void Inputs::add(Value *V, unsigned Steps) {
  auto *I = dyn_cast<Instruction>(V);
  if ((!I && !isa<Argument>(V)) || Passed.contains(V) ||
      (I && (Copied.contains(I) || R.Blocks.contains(I->getParent()))))
    return;
  auto Own = Derived.find(V);
  if (!I || Others.Blocks.contains(I->getParent()) ||
      (Own == Derived.end() &&
       (Steps == MostStepsBack || !isWorthCopying(*I)))) {
    Passed.insert(V);
    return;
  }
  if (Own == Derived.end()) {
    for (Value *Operand : I->operands())
      add(Operand, Steps + 1);
  } else {
    const Follower &How = Own->second;
    for (Value *Part : {How.Start, How.Lead, How.LeadStart})
      add(Part);
    if (How.IsGuess)
      Passed.insert(V);
  }
  Copied.insert(I);
}

void Inputs::addPlaces(ArrayRef<Value *> Starts) {
  for (unsigned N = 0; N < Passed.size(); ++N) {
    auto *Load = dyn_cast<LoadInst>(Passed[N]);
    if (!Load || Loaded.contains(Load) ||
        Others.Blocks.contains(Load->getParent()) ||
        !(Load->getType()->isIntOrPtrTy() ||
          (MayReshape && is_contained(Starts, Load))))
      continue;
    if (Lasting How = lastingOf(
            *Load, R, Analyses.getResult<AAManager>(*Load->getFunction()));
        How == Lasting::Surely || (How == Lasting::Likely && MayReshape)) {
      Loaded[Load] = How;
      add(Load->getPointerOperand());
    }
  }
}

void Inputs::relate(ArrayRef<Value *> Starts) {
  addPlaces(Starts);
  if (MayReshape)
    Derived =
        findFollowers(Passed.getArrayRef(), *R.entry()->getParent(), Analyses);
  if (Derived.empty())
    return;
  // The followers are computed before what is computed from them.
  auto Computed = Copied.takeVector();
  for (Value *V : Passed.takeVector())
    if (Derived.contains(V))
      Computed.insert(Computed.begin(), cast<Instruction>(V));
    else
      Passed.insert(V);
  for (Instruction *I : Computed)
    add(I);
  addPlaces(Starts);
}

} // namespace facet
