// From a normalised model to its plan: the user's, or the best that the search
// finds against the source as LLVM would compile it.

#include "plugin/Planning.h"

#include "cost/Baseline.h"
#include "cost/Divisions.h"
#include "cost/Windows.h"
#include "detect/Exactness.h"
#include "normalise/Normalise.h"
#include "report/Wording.h"
#include "search/Planner.h"
#include "search/Versions.h"
#include "support/Timed.h"
#include "transform/Follow.h"

using namespace llvm;

namespace facet {
namespace {

/// A race between versions whose bits may differ would change the output.
Options searchOptions(const Work &W) {
  Options Own = W.Opts;
  Own.Race &= hasOneResult(W.Copy->function(), W.Hw.ofSource());
  for (const llvm::Loop *Outer : W.R.Loops)
    for (const llvm::Loop *L : Outer->getLoopsInPreorder())
      Own.Race &= !isRegrouped(*L);
  return Own;
}

/// How slow a gather is turns on the CPU's microcode, which only a race shows.
Compiled compiledLoop(const Work &W, const llvm::Loop &L, bool IsRaced) {
  const Clone &C = *W.Copy;
  const BasicBlock *Header = C.sourceOf(L);
  if (!Header)
    return {.IsByLibrary = C.Assigning.contains(L.getHeader())};
  std::optional<double> Gathers = W.Vectorised.gathersOf(Header);
  OverlapTests Tests = Gathers ? W.Vectorised.testsOf(Header) : OverlapTests();
  return {!Gathers || Tests.GoBackwards ||
              boldnessOf(guessOf(W.Case)) >= boldnessOf(Guess::StrideTwo) ||
              C.Gathering.contains(L.getHeader()),
          IsRaced ? Gathers.value_or(0) : 0,
          Gathers.has_value(),
          splittingCycles(C.Divisors.lookup(L.getHeader())),
          false,
          Tests.OwnLoops};
}

std::map<unsigned, Compiled> compiledBlocks(const Work &W, bool IsRaced) {
  std::map<unsigned, Compiled> Blocks;
  for (auto [N, Block] : enumerate(W.Table.Blocks))
    if (const llvm::Loop *L = W.Copy->Loops.getLoopFor(Block)) {
      Blocks[N] = compiledLoop(W, *L, IsRaced);
      // LLVM's checks for overlap take no account of tests of the edges, and
      // so fail for arrays that lie side by side.
      Blocks[N].IsScalar |=
          Blocks[N].IsVectorised && W.Table.AtEdges.contains(Block);
    }
  return Blocks;
}

Plan planFromFile(Work &W, const Model &M) {
  try {
    Plan P = follow(*W.Given, M, W.D, vocabularyOf(W.R, *W.Copy, W.Table));
    P.GivenIn = W.Opts.PlanFile;
    return P;
  } catch (const PlanFault &Fault) {
    W.Plans.report(Fault, W.R.entry()->getContext());
    W.Plans.settle(*W.Given);
    throw Refusal{Why::TurnedOff, "a fault in its plan"};
  }
}

Plan planModel(Work &W, Model M, bool IsRun) {
  auto Analyse = [&] {
    W.D = timed("FacetDependences", [&] { return findDependences(M); });
  };
  Analyse();
  guessWindows(M);
  Options Opts = searchOptions(W);
  std::vector<Features> Source = timed("FacetWeighSource", [&] {
    return featuresOfSource(M, W.D, compiledBlocks(W, Opts.Race));
  });
  if (splitBorders(M))
    Analyse();
  chooseReciprocals(M, W.Hw);
  TimeTraceScope Scope("FacetSearch");
  return W.Given ? planFromFile(W, M)
                 : bestPlan(M, W.D, Source, W.Hw, Opts, IsRun);
}

std::optional<Plan> planForShortRows(Work &W, Model M) {
  if (!assumeShortRows(M))
    return std::nullopt;
  return planModel(W, std::move(M), false);
}

/// Only a race can tell whether the data is such.
std::optional<Plan> planForBusyData(Work &W, Model M) {
  if (!searchOptions(W).Race || !assumeBusy(M))
    return std::nullopt;
  Plan P = planModel(W, std::move(M), false);
  if (!P.Race)
    return std::nullopt;
  P.Race->IsOutsider = true;
  return P;
}

} // namespace

Plan choosePlan(Work &W, const Model &M, bool IsRun) {
  try {
    return planModel(W, M, IsRun);
  } catch (const Refusal &Usually) {
    if (Usually.Reason != Why::NoGain || IsRun)
      throw;
    for (auto *PlanCase : {planForShortRows, planForBusyData})
      try {
        if (std::optional<Plan> P = PlanCase(W, M))
          return std::move(*P);
      } catch (const Refusal &R) {
        if (R.kind() == RefusalKind::Bug)
          throw;
      }
    throw;
  }
}

void spellOut(Work &W, const Plan &P) {
  if (W.Opts.PrintPlan || !W.Opts.Record.empty()) {
    W.Words = vocabularyOf(W.R, *W.Copy, W.Table);
    W.PlanText = stepsText(P, nameOf(W.R, W.Case, W.loops()), W.Words);
  }
  if (W.Opts.PrintPlan)
    errs() << "facet: plan for " << W.Copy->original().getName() << "\n"
           << toString(P.M) << toString(P) << W.PlanText;
}

} // namespace facet
