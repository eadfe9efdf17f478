#include "detect/Exactness.h"

#include "detect/Callees.h"
#include "detect/Instructions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownFPClass.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// Whether the call, alone or with more of its kind, takes a PHI of an
/// innermost loop to the next iteration.
bool isReduction(const IntrinsicInst &Step, const Loop &L) {
  auto Carries = [&](PHINode &Phi) {
    SmallSetVector<const Value *, 8> Chain;
    Chain.insert(&Phi);
    for (unsigned N = 0; N < Chain.size(); ++N)
      for (const User *U : Chain[N]->users())
        if (const auto *Call = dyn_cast<IntrinsicInst>(U);
            L.contains(cast<Instruction>(U)) &&
            (Call ? Call->getIntrinsicID() == Step.getIntrinsicID()
                  : isa<PHINode, SelectInst>(U)))
          Chain.insert(U);
    return Chain.contains(&Step) &&
           any_of(Phi.incoming_values(),
                  [&](Value *V) { return Chain.contains(V); });
  };
  return L.isInnermost() && any_of(L.getHeader()->phis(), Carries);
}

/// A vectoriser that keeps sums in order rounds the products in its vector
/// loop, but not in the remainder.
bool isFusedSum(const Instruction &I, const Loop &L) {
  Value *Sum = nullptr;
  return L.isInnermost() &&
         match(&I, m_Intrinsic<Intrinsic::fmuladd>(m_Value(), m_Value(),
                                                   m_Value(Sum))) &&
         !I.hasAllowReassoc() && isa<PHINode>(Sum) && Sum->hasOneUse() &&
         cast<PHINode>(Sum)->getParent() == L.getHeader() &&
         is_contained(cast<PHINode>(Sum)->incoming_values(), &I);
}

bool mayBe(const Value *Root, FPClassTest Class, const DataLayout &Layout) {
  SmallSetVector<const Value *, 8> Choices;
  Choices.insert(Root);
  for (unsigned N = 0; N < Choices.size(); ++N) {
    if (isExtremum(Choices[N]) || isa<PHINode, SelectInst>(Choices[N])) {
      for (const Value *Operand : cast<User>(Choices[N])->operand_values())
        if (Operand->getType() == Root->getType())
          Choices.insert(Operand);
    } else if (!computeKnownFPClass(Choices[N], Layout).isKnownNever(Class)) {
      return true;
    }
  }
  return false;
}

/// Of two zeros, x86 gives the first, or the second if it can see that this is
/// no NaN. What it sees, and the order of a reduction, depend on later passes.
bool hasUnsteadyZero(const Instruction &I, const Loop *L) {
  if (!isExtremum(&I) || I.hasNoSignedZeros())
    return false;
  const DataLayout &Layout = I.getDataLayout();
  Value *X = I.getOperand(0), *Y = I.getOperand(1);
  bool MayTie = (mayBe(X, fcNegZero, Layout) && mayBe(Y, fcPosZero, Layout)) ||
                (mayBe(X, fcPosZero, Layout) && mayBe(Y, fcNegZero, Layout));
  return MayTie &&
         ((L && isReduction(cast<IntrinsicInst>(I), *L)) || I.hasNoNaNs() ||
          (!isa<Constant>(Y) &&
           computeKnownFPClass(Y, Layout).isKnownNeverNaN()));
}

/// A vector library rounds otherwise than libm, and LLVM chooses between them.
bool hasVectorVersion(const Instruction &I,
                      const TargetLibraryInfo &Libraries) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledFunction() && !Call->isNoBuiltin() &&
         !(isa<FPMathOperator>(I) && I.hasApproxFunc()) &&
         (Libraries.isFunctionVectorizable(
              Call->getCalledFunction()->getName()) ||
          Call->hasFnAttr("vector-function-abi-variant"));
}

/// LLVM turns a power such as 2 into a product, which rounds otherwise than
/// libm. It can do that in the source's loop, but not in a fast version.
bool mayBecomeProduct(const Instruction &I, const Loop *L) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee ||
      (Callee->getIntrinsicID() != Intrinsic::pow &&
       !is_contained({"pow", "powf"}, Callee->getName())) ||
      Call->isNoBuiltin() || !isa<FPMathOperator>(I) || I.hasApproxFunc())
    return false;
  auto StaysSame = [&](auto &Self, const Value *V) -> bool {
    return L ? L->isLoopInvariant(V) ||
                   (isa<LoadInst, CastInst, GetElementPtrInst>(V) &&
                    all_of(cast<User>(V)->operand_values(),
                           [&](const Value *X) { return Self(Self, X); }))
             : isa<Argument, LoadInst>(V);
  };
  return any_of(Call->args(), [&](const Value *V) {
    return !isa<Constant>(V) && StaysSame(StaysSame, V);
  });
}

/// L is the innermost loop around the block, if there is one. Lists the
/// operations that may give either zero.
void screen(const Region &R, BasicBlock &Block, const Loop *L,
            const TargetLibraryInfo &Libraries, const Machine &Hw,
            bool IsBeforeLink, SmallSetVector<Instruction *, 8> &Unsteady) {
  for (Instruction &I : Block) {
    if (Hw.HasOrderedSums && L && isFusedSum(I, *L))
      throw refusalAt(I, Why::UnstableSum);
    if (!Hw.OrdersZeros && hasUnsteadyZero(I, L))
      Unsteady.insert(&I);
    if (IsBeforeLink && mayBecomeProduct(I, L))
      throw refusalAt(I, Why::UnstablePower);
    if (hasVectorVersion(I, Libraries)) {
      StringRef Name = cast<CallInst>(I).getCalledFunction()->getName();
      Name.consume_front("llvm.");
      throw refusalAt(I, Why::VectorMaths, Name.split('.').first.str());
    }
    if (R.inlines(I, Libraries)) {
      Function &Callee = *cast<CallInst>(I).getCalledFunction();
      LoopInfo Loops{DominatorTree(Callee)};
      for (BasicBlock *Inner : returningBlocks(Callee))
        screen(R, *Inner, Loops.getLoopFor(Inner), Libraries, Hw, IsBeforeLink,
               Unsteady);
    }
  }
}

/// Adds the values of the region that may be one of these. Returns whether none
/// is used in another way.
bool onlyPassOn(SmallSetVector<Instruction *, 8> &Values, const Region &R) {
  for (unsigned N = 0; N < Values.size(); ++N) {
    if (!R.Blocks.contains(Values[N]->getParent()))
      return false;
    for (User *U : Values[N]->users())
      if (auto *I = cast<Instruction>(U); R.Blocks.contains(I->getParent())) {
        if (!isExtremum(I) && !isa<PHINode, SelectInst>(I))
          return false;
        Values.insert(I);
      }
  }
  return true;
}

bool changesMemory(const Region &R) {
  return any_of(R.Blocks, [](BasicBlock *Block) {
    return any_of(*Block, [](Instruction &I) {
      auto *Call = dyn_cast<CallInst>(&I);
      return I.mayWriteToMemory() &&
             (!Call || classify(*Call) > CallKind::SetsErrno);
    });
  });
}

} // namespace

SmallPtrSet<Value *, 8> screenExactness(const Region &R,
                                        const TargetLibraryInfo &Libraries,
                                        const Machine &Hw, bool IsBeforeLink) {
  SmallSetVector<Instruction *, 8> Unsteady;
  for (Loop *Outer : R.Loops)
    for (Loop *L : Outer->getLoopsInPreorder())
      for (BasicBlock *Block : L->blocks())
        if (none_of(*L, [&](Loop *Inner) { return Inner->contains(Block); }))
          screen(R, *Block, L, Libraries, Hw, IsBeforeLink, Unsteady);
  if (!Unsteady.empty() &&
      (R.IsGang || changesMemory(R) || !onlyPassOn(Unsteady, R)))
    throw refusalAt(*Unsteady[0], Why::UnstableZero);
  return {Unsteady.begin(), Unsteady.end()};
}

bool isRegrouped(const Loop &L) {
  return (getBooleanLoopAttribute(&L, "llvm.loop.vectorize.enable") ||
          getIntLoopAttribute(&L, "llvm.loop.vectorize.width") > 1) &&
         any_of(L.getHeader()->phis(), [](const PHINode &Phi) {
           return Phi.getType()->isFloatingPointTy();
         });
}

bool isExtremum(const Value *V) {
  return match(V, m_CombineOr(m_Intrinsic<Intrinsic::maxnum>(),
                              m_Intrinsic<Intrinsic::minnum>()));
}

bool hasOneResult(const Function &Fn, const Machine &Hw) {
  return none_of(Fn, [&](const BasicBlock &Block) {
    return any_of(Block, [&](const Instruction &I) {
      if (!isa<FPMathOperator>(I))
        return false;
      FastMathFlags Flags = I.getFastMathFlags();
      Flags.setAllowContract(Flags.allowContract() && Hw.HasFma);
      return Flags.any();
    });
  });
}

} // namespace facet
