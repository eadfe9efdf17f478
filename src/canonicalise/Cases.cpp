// A flag that chooses among bounds, addresses or main loops would make each
// domain a union, and each subscript a choice:
//
//   for j: for i in (upper ? 0 .. j : j .. n)
//
// So each of its values gets a version of its own. This copy requires the value
// that its case names, and the caller tries the versions in turn.

#include "canonicalise/Canonicalise.h"
#include "canonicalise/Passes.h"
#include "detect/Instructions.h"
#include "detect/Span.h"
#include "detect/Uses.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace facet {
namespace {

/// Whether the value leads to an address, or to the test that ends a loop.
bool steers(Instruction &I, const Clone &C) {
  auto IsGoal = [&](Value *V) {
    BasicBlock *Block = cast<Instruction>(V)->getParent();
    Loop *L = C.Loops.getLoopFor(Block);
    return V->getType()->isPointerTy() ||
           (isa<BranchInst>(V) && L && L->isLoopLatch(Block));
  };
  auto IsInteger = [](Value *V) { return V->getType()->isIntegerTy(); };
  return IsGoal(&I) ||
         (IsInteger(&I) && any_of(computedFrom(I, IsInteger), [&](Value *V) {
            return any_of(V->users(), IsGoal);
          }));
}

bool holdsLoopOfDepth(BasicBlock *Side, unsigned Depth, const Span &S,
                      const Clone &C) {
  return Side->getSinglePredecessor() && any_of(S.Arms, [&](BasicBlock *Arm) {
           return C.Loops.getLoopDepth(Arm) == Depth &&
                  C.Loops.isLoopHeader(Arm) &&
                  C.Dominators.dominates(Side, Arm);
         });
}

/// Whether both sides read one array, as a matrix and its transpose, for an
/// inner loop. Loads under a predicate could not be packed.
bool choosesCell(BranchInst &Branch, const Span &S, const Clone &C) {
  SmallPtrSet<const Value *, 4> Read[2];
  for (auto [Side, Arrays] : zip(Branch.successors(), Read))
    for (BasicBlock *Arm : S.Arms)
      for (Instruction &I : *Arm)
        if (isa<LoadInst>(I) && C.Dominators.dominates(Side, Arm))
          Arrays.insert(arrayOf(I));
  return !C.Loops.getLoopFor(S.Head)->isInnermost() &&
         set_intersects(Read[0], Read[1]);
}

/// A test for an empty loop is no flag: it has work on one side only.
bool isWorthCases(BranchInst &Branch, const Spans &Body, const Clone &C) {
  std::optional<Span> S = Body.around(Branch.getParent());
  // A test for an empty loop compares sizes.
  if (auto *Test = dyn_cast<ICmpInst>(Branch.getCondition());
      (!Test || Test->isEquality()) && (!S || S->Height == 0) &&
      turnsOnCheck(C, *Branch.getParent()))
    return true;
  if (!S || S->Head != Branch.getParent())
    return false;
  if (S->Height == 0)
    return choosesCell(Branch, *S, C) ||
           any_of(S->Join->phis(), [&](PHINode &Phi) {
             return !Phi.hasConstantValue() && steers(Phi, C);
           });
  return all_of(Branch.successors(), [&](BasicBlock *Side) {
    return holdsLoopOfDepth(Side, C.depth(), *S, C);
  });
}

Value *findFlag(const Clone &C) {
  Spans Body(C);
  for (BasicBlock *Block : Body.Blocks)
    for (Instruction &I : *Block) {
      auto *Branch = dyn_cast<BranchInst>(&I);
      if (Branch ? Branch->isUnconditional() : !isa<SelectInst>(I))
        continue;
      Value *Test = Branch ? Branch->getCondition() : I.getOperand(0);
      if (C.isInvariant(Test) && !isa<Constant>(Test) &&
          C.Loops.getLoopFor(Block) &&
          (Branch ? isWorthCases(*Branch, Body, C) : steers(I, C)))
        return Test;
    }
  return nullptr;
}

} // namespace

void assumeFlag(Value *Flag, bool Truth, Clone &C) {
  C.require(Flag, Truth);
  const DataLayout &Layout = C.function().getDataLayout();
  for (BasicBlock *Block : Spans(C).Blocks) {
    for (Instruction &I : *Block) {
      bool IsChanged = false;
      for (Use &U : I.operands())
        if (U->getType()->isIntegerTy(1) && C.isInvariant(U))
          if (auto Known = isImpliedCondition(Flag, U, Layout, Truth)) {
            U.set(ConstantInt::getBool(U->getType(), *Known));
            IsChanged = true;
          }
      if (Value *Same = IsChanged && !I.isTerminator() && !I.use_empty()
                            ? simplifyInstruction(&I, Layout)
                            : nullptr)
        I.replaceAllUsesWith(Same);
    }
  }
  for (BasicBlock *Block : Spans(C).Blocks)
    ConstantFoldTerminator(Block);
  C.refresh();
}

void chooseCase(Clone &C, const Options &Opts) {
  for (Value *Flag = nullptr; C.Flags < MostFlags && (Flag = findFlag(C));) {
    assumeFlag(Flag, !(C.Case >> C.Flags++ & 1), C);
    specialise(C, Opts);
  }
}

std::vector<unsigned> casesAfter(const Clone &C,
                                 const std::optional<Refusal> &Refused) {
  bool IsRefused = Refused.has_value();
  if (guessOf(C.Case) == Guess::StrideOne && !IsRefused)
    return {withGuess(C.Case, Guess::StrideTwo)};
  if (guessOf(C.Case) == Guess::ThreeChannels && !IsRefused)
    return {withGuess(C.Case, Guess::FourChannels)};
  if (guessOf(C.Case) == Guess::Components && C.HasPoints && !IsRefused)
    return {withGuess(C.Case, Guess::Plane)};
  std::vector<unsigned> Cases;
  if (guessOf(C.Case) != Guess::None)
    return Cases;
  for (unsigned Flag = std::bit_width(C.Case); Flag < C.Flags; ++Flag)
    Cases.push_back(C.Case | 1U << Flag);
  // With more dependences a nest can gain no more, but it has fewer to check.
  if (C.HasViews &&
      (!Refused ||
       is_contained({Why::TooLarge, Why::UnknownExtent, Why::NeverRuns},
                    Refused->Reason)))
    Cases.push_back(withGuess(C.Case, Guess::WholeArrays));
  if (C.HasUnsureFields && !C.IsGang && Refused &&
      is_contained({Why::UnknownExtent, Why::UnknownBase}, Refused->Reason))
    Cases.push_back(withGuess(C.Case, Guess::ReadableFields));
  else if (C.HasSteps || C.HasFactors)
    Cases.push_back(
        withGuess(C.Case, C.HasSteps ? Guess::StrideOne : Guess::UnitFactors));
  else if (C.HasChannels)
    Cases.push_back(withGuess(C.Case, Guess::ThreeChannels));
  else if (C.HasComponents)
    Cases.push_back(withGuess(C.Case, Guess::Components));
  return Cases;
}

} // namespace facet
