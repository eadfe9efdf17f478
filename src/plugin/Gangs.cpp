// Gangs take what the model has left. Each loop with enough arithmetic in its
// body is weighed, from the inside out, against the best that the loops in it
// can do.

#include "plugin/Gangs.h"

#include "detect/Callees.h"
#include "detect/Exactness.h"
#include "detect/OffLimits.h"
#include "detect/Steering.h"
#include "gang/LoopForms.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace facet {
namespace {

/// Where a race has the last word, and where the estimate must be trusted.
constexpr double LeastRacedGain = 1.4, LeastGain = 1.7;
/// Over a gang inside the loop.
constexpr double LeastFurtherGain = 1.2;
/// The instructions of all the clones that are weighed in one function.
constexpr int64_t MostWeighed = 200'000;

bool mayRace(const Work &W) {
  return W.Opts.Race && hasOneResult(W.Copy->function(), W.Hw.ofSource());
}

/// Whether the loop is short in a part of each of the gang's iterations, as in
/// a triangle or the first stages of a transform. Vectors then gain half as
/// much.
bool isUneven(const llvm::Loop &L, ScalarEvolution &Forms) {
  const SCEV *Repeats = Forms.getBackedgeTakenCount(&L);
  return L.getLoopDepth() > 2 && !isa<SCEVCouldNotCompute>(Repeats) &&
         !Forms.isLoopInvariant(Repeats, L.getOutermostLoop());
}

/// The callees' loops have no verdict of LLVM's, so it is asked about the
/// clone.
void addVectorised(const Work &W, Speeds &Anyway) {
  Clone &C = *W.Copy;
  VectorisedLoops InClone(C.function(), W.Analyses);
  LoopForms Of(C);
  for (const llvm::Loop *L : C.Loops.getLoopsInPreorder())
    if (const BasicBlock *Header = C.sourceOf(*L);
        Header ? W.Vectorised.gathersOf(Header).has_value()
               : L->isInnermost() && InClone.gathersOf(L->getHeader())) {
      double &Speed = Anyway[L->getHeader()];
      Speed = std::max(Speed, vectorSpeed(W.Hw.ofSource()) /
                                  (isUneven(*L, Of.Forms) ? 2 : 1));
    }
  W.Analyses.clear(C.function(), C.function().getName());
}

class Chooser {
public:
  Chooser(Function &Fn, FunctionAnalysisManager &Analyses,
          function_ref<Work(const Region &)> Start,
          function_ref<bool(const llvm::Loop &)> Admits,
          std::vector<Verdict> &Verdicts)
      : Libraries(Analyses.getResult<TargetLibraryAnalysis>(Fn)),
        Remarks(Analyses.getResult<OptimizationRemarkEmitterAnalysis>(Fn)),
        Start(Start), Admits(Admits), Verdicts(Verdicts) {}

  void visit(llvm::Loop &L) {
    size_t Before = Chosen.size();
    for (llvm::Loop *Inner : L)
      visit(*Inner);
    if (Left < 0 || !Admits(L))
      return;
    try {
      Region R = gangOf(L, Libraries);
      Work W = Start(R);
      if (mayCallTurnedOff(L.getBlocks(), W))
        return;
      for (const auto &[Inner, Gain] : drop_begin(Chosen, Before))
        W.InnerGangs[Inner.entry()] = Gain;
      scope_exit Charge([&] {
        Left -= W.Copy ? W.Copy->function().getInstructionCount() : 0;
      });
      double Gain = weighGang(W).gainAt(GangEstimate::UsualCount);
      // One inside that loses is there only because it is forced.
      if (Chosen.size() > Before && Chosen.back().second >= 1) {
        if (Gain < LeastFurtherGain)
          return;
        Gain *= Chosen.back().second;
      }
      Chosen.erase(Chosen.begin() + Before, Chosen.end());
      Chosen.emplace_back(R, Gain);
    } catch (const Refusal &X) {
      if (X.kind() == RefusalKind::Bug)
        Verdicts.push_back({&L, X});
      else
        remarkNoGang(L, X, Remarks);
    }
  }

  SmallVector<std::pair<Region, double>, 0> Chosen;

private:
  bool mayCallTurnedOff(ArrayRef<BasicBlock *> Blocks, const Work &W) const {
    for (BasicBlock *Block : Blocks)
      for (Instruction &I : *Block) {
        auto *Call = dyn_cast<CallInst>(&I);
        Function *Callee = Call ? Call->getCalledFunction() : nullptr;
        if (!Callee || !W.R.inlines(I, Libraries))
          continue;
        auto IsOff = [&](const llvm::Loop *L) {
          return turnedOff(*L, W.Opts) || isRegrouped(*L);
        };
        if (howOffLimits(*Callee) || isTurnedOff(*Callee, W.Opts) ||
            any_of(LoopInfo(DominatorTree(*Callee)).getLoopsInPreorder(),
                   IsOff) ||
            mayCallTurnedOff(returningBlocks(*Callee).getArrayRef(), W))
          return true;
      }
    return false;
  }

  const TargetLibraryInfo &Libraries;
  OptimizationRemarkEmitter &Remarks;
  function_ref<Work(const Region &)> Start;
  function_ref<bool(const llvm::Loop &)> Admits;
  std::vector<Verdict> &Verdicts;
  int64_t Left = MostWeighed;
};

} // namespace

GangEstimate weighGang(Work &W) {
  copyRegion(W);
  const Gang &G = W.Members.emplace(*W.Copy);
  Speeds Anyway;
  for (const llvm::Loop *L : W.R.Loops.front()->getLoopsInPreorder())
    if (double Gain = W.InnerGangs.lookup(L->getHeader()))
      Anyway[W.Copy->copyOf(L->getHeader())] = Gain;
    // Such a gain is for long loops, which those in a gang seldom are.
    else if (double Gain = W.InnerNests.lookup(L->getHeader()))
      Anyway[W.Copy->copyOf(L->getHeader())] =
          std::min(Gain, vectorSpeed(W.Hw));
  double Least = W.Opts.ProcessUnprofitable ? 0
                 : !W.InnerGangs.empty()    ? LeastFurtherGain
                 : mayRace(W)               ? LeastRacedGain
                                            : LeastGain;
  auto Weigh = [&] {
    GangEstimate Cost = estimateGang(G, W.Hw, Anyway);
    Cost.MayRace = mayRace(W);
    if (Cost.gainWhenLong() < Least)
      throw Refusal{Why::NoGain, "its loads and stores"};
    return Cost;
  };
  // Asking LLVM takes long, and can only make the gain less.
  Weigh();
  addVectorised(W, Anyway);
  return Weigh();
}

std::vector<Region> chooseGangs(Function &Fn, FunctionAnalysisManager &Analyses,
                                function_ref<Work(const Region &)> Start,
                                function_ref<bool(const llvm::Loop &)> Admits,
                                std::vector<Verdict> &Verdicts) {
  TimeTraceScope Scope("FacetWeighGangs");
  Chooser Best(Fn, Analyses, Start, Admits, Verdicts);
  for (llvm::Loop *L : reverse(Analyses.getResult<LoopAnalysis>(Fn)))
    Best.visit(*L);
  auto Regions = make_first_range(Best.Chosen);
  return {Regions.begin(), Regions.end()};
}

} // namespace facet
