// LLVM gives a loop a further counter for each bound of an inner loop that
// moves with it, and so do programmers:
//
//   for k:                               for k = 0, m = 1; ...; k++, m++:
//     for j <= k: a[j] -= a[k + 1]   =>    for j < m: a[j] -= a[k + 1]
//
// To the inner nest, k and m would be unrelated, and a[k + 1] one of the cells
// that it writes. So its clone computes m from k. That is exact, whatever
// wraps, as the lead is at least as wide and moves by one.

#include "detect/Followers.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace facet {
namespace {

struct Counter {
  PHINode *Phi;
  Value *Start;
  int64_t Step;

  unsigned bits() const { return Phi->getType()->getIntegerBitWidth(); }
};

std::optional<Counter> counterOf(Value *V, FunctionAnalysisManager &Analyses) {
  auto *Phi = dyn_cast<PHINode>(V);
  if (!Phi ||
      !(Phi->getType()->isIntegerTy(32) || Phi->getType()->isIntegerTy(64)))
    return std::nullopt;
  ScalarEvolution &Forms =
      Analyses.getResult<ScalarEvolutionAnalysis>(*Phi->getFunction());
  const auto *Form = dyn_cast<SCEVAddRecExpr>(Forms.getSCEV(Phi));
  if (!Form || Form->getLoop()->getHeader() != Phi->getParent())
    return std::nullopt;
  const auto *Step = dyn_cast<SCEVConstant>(Form->getStepRecurrence(Forms));
  BasicBlock *Before = Form->getLoop()->getLoopPredecessor();
  if (!Step || !Before || !Step->getAPInt().isSignedIntN(16))
    return std::nullopt;
  return Counter{Phi, Phi->getIncomingValueForBlock(Before),
                 Step->getAPInt().getSExtValue()};
}

} // namespace

Value *Follower::emit(IRBuilder<> &B,
                      function_ref<Value *(Value *)> CopyOf) const {
  Value *Way = B.CreateTrunc(B.CreateSub(CopyOf(Lead), CopyOf(LeadStart)),
                             Start->getType());
  return B.CreateAdd(
      CopyOf(Start),
      B.CreateMul(Way, ConstantInt::getSigned(Start->getType(), Factor)));
}

Followers findFollowers(ArrayRef<Value *> Values,
                        FunctionAnalysisManager &Analyses) {
  SmallVector<Counter> Counters;
  for (Value *V : Values)
    if (std::optional<Counter> Own = counterOf(V, Analyses))
      Counters.push_back(*Own);
  // A lead that starts at a constant brings in no further parameter.
  std::ranges::stable_sort(Counters, std::greater(), [](const Counter &Own) {
    return std::pair(Own.bits(), isa<Constant>(Own.Start));
  });
  Followers Found;
  for (const Counter &Own : Counters)
    if (const Counter *Lead = find_if(Counters,
                                      [&](const Counter &Other) {
                                        return Other.Phi->getParent() ==
                                                   Own.Phi->getParent() &&
                                               std::abs(Other.Step) == 1;
                                      });
        Lead != Counters.end() && Lead != &Own && Lead->bits() >= Own.bits())
      Found[Own.Phi] = {Own.Start, Lead->Phi, Lead->Start,
                        Own.Step * Lead->Step};
  return Found;
}

} // namespace facet
