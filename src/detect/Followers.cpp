// LLVM gives a loop a further counter for each bound of an inner loop that
// moves with it, and so do programmers:
//
//   for k:                               for k = 0, m = 1; ...; k++, m++:
//     for j <= k: a[j] -= a[k + 1]   =>    for j < m: a[j] -= a[k + 1]
//
// To the inner nest, k and m would be unrelated, and a[k + 1] one of the cells
// that it writes. So its clone computes m from k. That is exact, whatever
// wraps, as the lead is at least as wide.

#include "detect/Followers.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace facet {
namespace {

struct Counter {
  PHINode *Phi;
  Value *Start;
  const SCEV *Step;

  unsigned bits() const { return Phi->getType()->getIntegerBitWidth(); }
};

std::optional<Counter> counterOf(PHINode &Phi, ScalarEvolution &Forms) {
  const auto *Form = dyn_cast<SCEVAddRecExpr>(Forms.getSCEV(&Phi));
  BasicBlock *Before = Form ? Form->getLoop()->getLoopPredecessor() : nullptr;
  if (!Before || !Form->isAffine() ||
      Form->getLoop()->getHeader() != Phi.getParent())
    return std::nullopt;
  return Counter{&Phi, Phi.getIncomingValueForBlock(Before),
                 Form->getStepRecurrence(Forms)};
}

/// How many times as far it moves as the lead, which is at least as wide.
std::optional<int64_t> factorOf(const Counter &Own, const Counter &Lead,
                                ScalarEvolution &Forms) {
  if (Lead.Phi->getParent() != Own.Phi->getParent())
    return std::nullopt;
  const SCEV *Unit = Forms.getTruncateOrNoop(Lead.Step, Own.Phi->getType());
  if (Own.Step == Unit || Own.Step == Forms.getNegativeSCEV(Unit))
    return Own.Step == Unit ? 1 : -1;
  const auto *Step = dyn_cast<SCEVConstant>(Own.Step);
  if (!Step || !Step->getAPInt().isSignedIntN(16) ||
      !(Unit->isOne() || Unit->isAllOnesValue()))
    return std::nullopt;
  return Step->getAPInt().getSExtValue() * (Unit->isOne() ? 1 : -1);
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

Followers findFollowers(ArrayRef<Value *> Values, ScalarEvolution &Forms) {
  SmallVector<Counter> Counters;
  for (Value *V : Values)
    if (isa<PHINode>(V) &&
        (V->getType()->isIntegerTy(32) || V->getType()->isIntegerTy(64)))
      if (std::optional<Counter> Own = counterOf(*cast<PHINode>(V), Forms))
        Counters.push_back(*Own);
  // A lead that starts at a constant brings in no further parameter.
  std::ranges::stable_sort(Counters, std::greater(), [](const Counter &Own) {
    return std::tuple(Own.bits(),
                      Own.Step->isOne() || Own.Step->isAllOnesValue(),
                      isa<Constant>(Own.Start));
  });
  Followers Found;
  for (auto [N, Own] : enumerate(Counters))
    for (const Counter &Lead : ArrayRef(Counters).take_front(N))
      if (std::optional<int64_t> Factor = factorOf(Own, Lead, Forms);
          Factor && !Found.contains(Lead.Phi))
        Found.try_emplace(Own.Phi,
                          Follower{Own.Start, Lead.Phi, Lead.Start, *Factor});
  return Found;
}

} // namespace facet
