// The stages that one region goes through, in order.

#include "plugin/Pipeline.h"

#include "canonicalise/Canonicalise.h"
#include "cost/Baseline.h"
#include "cost/Divisions.h"
#include "detect/Exactness.h"
#include "normalise/Normalise.h"
#include "report/Wording.h"
#include "search/Planner.h"
#include "search/Versions.h"
#include "transform/Follow.h"
#include "verify/Verify.h"

#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace facet {
namespace {

const LoopInfo &loopsOf(Work &W) {
  return W.Analyses.getResult<LoopAnalysis>(*W.R.entry()->getParent());
}

/// A race between versions whose bits may differ would change the output.
Options searchOptions(const Work &W) {
  Options Own = W.Opts;
  Own.Race &= hasOneResult(W.Copy->function(), W.Hw.ofSource());
  return Own;
}

/// How slow a gather is turns on the CPU's microcode, which only a race shows.
std::map<unsigned, Compiled> compiledBlocks(const Work &W, bool IsRaced) {
  std::map<unsigned, Compiled> Blocks;
  for (auto [N, Block] : enumerate(W.Table.Blocks))
    if (const llvm::Loop *L = W.Copy->Loops.getLoopFor(Block))
      if (const BasicBlock *Header = W.Copy->sourceOf(*L)) {
        std::optional<double> Gathers = W.Vectorised.gathersOf(Header);
        Blocks[N] = {!Gathers || W.Copy->Gathering.contains(L->getHeader()),
                     IsRaced ? Gathers.value_or(0) : 0};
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
  W.D = findDependences(M);
  Options Opts = searchOptions(W);
  std::vector<Features> Source =
      featuresOfSource(M, W.D, compiledBlocks(W, Opts.Race));
  if (splitBorders(M))
    W.D = findDependences(M);
  chooseReciprocals(M, W.Hw);
  return W.Given ? planFromFile(W, M)
                 : bestPlan(M, W.D, Source, W.Hw, Opts, IsRun);
}

} // namespace

Model liftCopy(Work &W, isl::ctx Isl) {
  screenExactness(
      W.R,
      W.Analyses.getResult<TargetLibraryAnalysis>(*W.R.entry()->getParent()),
      W.Hw);
  W.Copy = std::make_unique<Clone>(W.R, W.Analyses, ToOptimise, W.Taken,
                                   !W.IsExchanged);
  W.Copy->Case = W.Case;
  canonicalise(W.R, *W.Copy, W.Opts);
  Model M = lift(*W.Copy, W.Opts, W.Table, Isl);
  assert(!verifyFunction(W.Copy->function(), &errs()));
  return M;
}

Plan plan(Work &W, isl::ctx Isl) {
  W.Given = W.Plans.sectionFor(W.R, W.Case, loopsOf(W));
  bool IsRun = W.R.Loops.size() > 1 && !W.Given;
  Model M = liftCopy(W, Isl);
  if (IsRun && !mayFuseNests(M))
    throw Refusal{Why::NoGain};
  M = normalise(std::move(M));
  try {
    return planModel(W, M, IsRun);
  } catch (const Refusal &ForLongRows) {
    if (ForLongRows.Reason != Why::NoGain || IsRun || !assumeShortRows(M))
      throw;
    try {
      return planModel(W, M, false);
    } catch (const Refusal &R) {
      throw R.kind() == RefusalKind::Bug ? R : ForLongRows;
    }
  }
}

Plan planFromTimes(Work &W, const Model &M, const Times &When) {
  return planAsGiven(M, When, W.Hw, W.Opts);
}

FastVersion generate(Work &W, const Plan &P) {
  if (W.Opts.PrintPlan || !W.Opts.Record.empty()) {
    W.Words = vocabularyOf(W.R, *W.Copy, W.Table);
    W.PlanText = stepsText(P, nameOf(W.R, W.Case, loopsOf(W)), W.Words);
  }
  if (W.Opts.PrintPlan)
    errs() << "facet: plan for " << W.Copy->original().getName() << "\n"
           << toString(P.M) << toString(P) << W.PlanText;
  verify(P);
  FastVersion Fast =
      emit(*W.Copy, P, W.Table, W.Hw, W.Opts, placeOf(*W.R.Loops.front()));
  if (W.Given)
    W.Plans.settle(*W.Given);
  return Fast;
}

} // namespace facet
