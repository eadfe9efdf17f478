// The stages that one region goes through, in order.

#include "plugin/Pipeline.h"

#include "analysis/InPlace.h"
#include "canonicalise/Canonicalise.h"
#include "detect/Exactness.h"
#include "normalise/Normalise.h"
#include "plugin/Gangs.h"
#include "plugin/Planning.h"
#include "search/Planner.h"
#include "support/Timed.h"
#include "verify/Verify.h"

#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace facet {
namespace {

/// What was guessed to be the stride of a window is the length of a row, if the
/// guess leaves the innermost loop with one iteration.
bool hasLostWindow(const Model &M, Guess Own) {
  return (Own == Guess::StrideOne || Own == Guess::StrideTwo) &&
         all_of(M.Statements, [&](const Statement &S) {
           return S.depth() < M.depth() || S.depth() == 0 ||
                  boundsOf(S.Domain, counter(S.depth() - 1)).isZero();
         });
}

} // namespace

void copyRegion(Work &W) {
  TimeTraceScope Scope("FacetCanonicalise");
  auto Unsteady = screenExactness(
      W.R,
      W.Analyses.getResult<TargetLibraryAnalysis>(*W.R.entry()->getParent()),
      W.Hw, W.Opts.IsBeforeLink);
  W.Copy = std::make_unique<Clone>(W.R, W.Analyses, ToOptimise, W.Taken,
                                   !W.IsExchanged);
  for (auto [N, Result] : enumerate(W.Copy->results()))
    if (Unsteady.contains(Result))
      W.Table.UnsureZeros.push_back(N);
  W.Copy->Case = W.Case;
  W.Copy->HasVectorLibm = W.Hw.HasVectorLibm;
  canonicalise(W.R, *W.Copy, W.Opts);
}

Model liftCopy(Work &W, isl::ctx Isl) {
  copyRegion(W);
  Model M =
      timed("FacetLift", [&] { return lift(*W.Copy, W.Opts, W.Table, Isl); });
  assert(!verifyFunction(W.Copy->function(), &errs()));
  return M;
}

Plan plan(Work &W, isl::ctx Isl) {
  if (W.R.IsGang) {
    GangEstimate Cost = weighGang(W);
    return planGang(W.Members.value(), Cost, W.Opts, Isl);
  }
  W.Given = W.Plans.sectionFor(W.R, W.Case, W.loops());
  bool IsRun = W.R.Loops.size() > 1 && !W.Given;
  Model M = liftCopy(W, Isl);
  if ((IsRun && !mayFuseNests(M)) || hasLostWindow(M, guessOf(W.Case)))
    throw Refusal{Why::NoGain};
  Plan P = choosePlan(W, timed("FacetNormalise", [&] { return normalise(M); }),
                      IsRun);
  P.M.InPlace = findInPlace(M, P.M);
  return P;
}

FastVersion generate(Work &W, const Plan &P) {
  DebugLoc Place = placeOf(*W.R.Loops.front());
  if (!W.Members) {
    spellOut(W, P);
    timed("FacetVerify", [&] { verify(P); });
  }
  TimeTraceScope Scope("FacetEmit");
  if (W.Members)
    return emitGang(*W.Members, P, W.Hw, W.Opts, Place);
  FastVersion Fast = emit(*W.Copy, P, W.Table, W.Hw, W.Opts, Place);
  if (W.Given)
    W.Plans.settle(*W.Given);
  return Fast;
}

} // namespace facet
