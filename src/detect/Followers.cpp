// LLVM gives a loop a further counter for each bound of an inner loop that
// moves with it, and so do programmers:
//
//   for k:                               for k = 0, m = 1; ...; k++, m++:
//     for j <= k: a[j] -= a[k + 1]   =>    for j < m: a[j] -= a[k + 1]
//
// To the inner nest, k and m would be unrelated, and a[k + 1] one of the cells
// that it writes. So its clone computes m from k. That is exact, whatever
// wraps, as the lead is at least as wide.
//
// The end of a new std::vector is a PHI, as its constructor treats sizes of 0
// and 1 apart. Its size() would be unrelated to the number that it was made
// with.

#include "detect/Followers.h"

#include "detect/Instructions.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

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

/// The one call of operator new that the pointer leads into, unless it is null.
const CallBase *allocationOf(const Value *Pointer,
                             const TargetLibraryInfo &Libraries) {
  SmallVector<const Value *> Objects = basesOf(Pointer);
  erase_if(Objects, IsaPred<ConstantPointerNull>);
  const auto *Call =
      Objects.size() == 1 ? dyn_cast<CallBase>(Objects[0]) : nullptr;
  LibFunc Known = NotLibFunc;
  return Call && Libraries.getLibFunc(*Call, Known) && Known == LibFunc_Znwm
             ? Call
             : nullptr;
}

/// Whether each value that PHIs choose for the pointer is null or passes.
bool isAlways(const Value *Pointer, function_ref<bool(const Value *)> Passes,
              unsigned Depth = 0) {
  constexpr unsigned Deepest = 3;
  const auto *Phi = dyn_cast<PHINode>(Pointer);
  if (!Phi)
    return isa<ConstantPointerNull>(Pointer) || Passes(Pointer);
  return Depth < Deepest &&
         all_of(
             Phi->incoming_values(),
             [&](const Value *V) { return isAlways(V, Passes, Depth + 1); });
}

/// Takes a pointer that only measures a vector to lie at the end of its
/// storage.
std::optional<Follower> endOfVector(PHINode &End, ArrayRef<Value *> Values,
                                    FunctionAnalysisManager &Analyses) {
  Function &Fn = *End.getFunction();
  const CallBase *Storage =
      allocationOf(&End, Analyses.getResult<TargetLibraryAnalysis>(Fn));
  auto IsStart = [&](const Value *Pointer) {
    return isAlways(Pointer, [&](const Value *V) { return V == Storage; });
  };
  // Nothing has moved it since the constructor.
  auto IsFresh = [&](const Value *V) {
    return V != Storage && getUnderlyingObject(V) == Storage;
  };
  if (!Storage || none_of(End.users(), IsaPred<PtrToIntInst, ICmpInst>) ||
      !isAlways(&End, IsFresh))
    return std::nullopt;
  const auto *Start = find_if(Values, IsStart);
  Value *Count = nullptr;
  uint64_t Factor = 0;
  if (match(Storage->getArgOperand(0),
            m_Shl(m_Value(Count), m_ConstantInt(Factor))))
    Factor = uint64_t(1) << (Factor % 64);
  else if (!match(Storage->getArgOperand(0),
                  m_Mul(m_Value(Count), m_ConstantInt(Factor))))
    return std::nullopt;
  const DominatorTree &Dominators =
      Analyses.getResult<DominatorTreeAnalysis>(Fn);
  if (!Dominators.dominates(Count, &End) && isa<SExtInst, ZExtInst>(Count))
    Count = cast<CastInst>(Count)->getOperand(0);
  if (Start == Values.end() || !Dominators.dominates(Count, &End))
    return std::nullopt;
  return Follower{*Start, Count, Constant::getNullValue(Count->getType()),
                  static_cast<int64_t>(Factor), true};
}

} // namespace

Value *Follower::emit(IRBuilder<> &B,
                      function_ref<Value *(Value *)> CopyOf) const {
  bool IsAddress = Start->getType()->isPointerTy();
  Type *T = IsAddress ? B.getInt64Ty() : Start->getType();
  Value *Way = CopyOf(Lead);
  if (!match(LeadStart, m_Zero()))
    Way = B.CreateSub(Way, CopyOf(LeadStart));
  Way = B.CreateMul(B.CreateSExtOrTrunc(Way, T),
                    ConstantInt::getSigned(T, Factor));
  return IsAddress ? B.CreatePtrAdd(CopyOf(Start), Way)
                   : B.CreateAdd(CopyOf(Start), Way);
}

Followers findFollowers(ArrayRef<Value *> Values, Function &Fn,
                        FunctionAnalysisManager &Analyses) {
  ScalarEvolution &Forms = Analyses.getResult<ScalarEvolutionAnalysis>(Fn);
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
  for (Value *V : Values)
    if (isa<PHINode>(V) && V->getType()->isPointerTy())
      if (std::optional<Follower> End =
              endOfVector(*cast<PHINode>(V), Values, Analyses))
        Found[V] = *End;
  for (auto [N, Own] : enumerate(Counters))
    for (const Counter &Lead : ArrayRef(Counters).take_front(N))
      if (std::optional<int64_t> Factor = factorOf(Own, Lead, Forms);
          Factor && !Found.contains(Lead.Phi))
        Found.try_emplace(Own.Phi,
                          Follower{Own.Start, Lead.Phi, Lead.Start, *Factor});
  return Found;
}

} // namespace facet
