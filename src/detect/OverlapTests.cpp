// LLVM's vectors run only if the ranges of some addresses lie apart. To test
// that once, it widens each range to the whole loop around, if it can:
//
//   for j: for i: a[j + 1][i] += a[j][i]     rows 1 .. n against rows 0 .. n -
//   1
//
// Such a test never passes, nor does one whose rows go down. The loop is then
// vectorised by LLVM's remarks, and scalar in every run.

#include "detect/OverlapTests.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace facet {
namespace {

/// How far the range moves in each iteration of the loop around, if LLVM widens
/// it. This follows expandBounds in its LoopUtils.cpp.
const SCEV *outerStepOf(const RuntimeCheckingPtrGroup &Range, const Loop &L,
                        ScalarEvolution &Evolution) {
  const Loop *Outer = L.getParentLoop();
  auto StepOf = [&](const SCEV *End) {
    const auto *Moving = dyn_cast<SCEVAddRecExpr>(End);
    return Moving && Moving->getLoop() == Outer
               ? Moving->getStepRecurrence(Evolution)
               : nullptr;
  };
  const SCEV *Step = StepOf(Range.Low);
  return Step && Step == StepOf(Range.High) && Outer->getLoopLatch() &&
                 !isa<SCEVCouldNotCompute>(
                     Evolution.getExitCount(Outer, Outer->getLoopLatch()))
             ? Step
             : nullptr;
}

/// Sizes and strides are taken to be positive.
bool goesDown(const SCEV *Step) {
  if (isa<SCEVAddExpr>(Step))
    return goesDown(Step->operands().back());
  const auto *Factor = dyn_cast<SCEVConstant>(
      isa<SCEVMulExpr>(Step) ? Step->operands().front() : Step);
  return Factor && Factor->getAPInt().isNegative();
}

} // namespace

OverlapTests overlapTestsOf(Loop &L, FunctionAnalysisManager &Analyses) {
  Function &Fn = *L.getHeader()->getParent();
  auto &Libraries = Analyses.getResult<TargetLibraryAnalysis>(Fn);
  auto &Assumptions = Analyses.getResult<AssumptionAnalysis>(Fn);
  auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(Fn);
  auto &Loops = Analyses.getResult<LoopAnalysis>(Fn);
  // What a shared one has been asked before can change its later answers.
  ScalarEvolution Evolution(Fn, Libraries, Assumptions, Dominators, Loops);
  LoopAccessInfo Accesses(
      &L, &Evolution, &Analyses.getResult<TargetIRAnalysis>(Fn), &Libraries,
      &Analyses.getResult<AAManager>(Fn), &Dominators, &Loops, &Assumptions);
  const RuntimePointerChecking &Checking =
      *Accesses.getRuntimePointerChecking();
  OverlapTests Tests;
  if (!Checking.Need || Checking.getDiffChecks())
    return Tests;
  for (auto [First, Second] : Checking.getChecks()) {
    unsigned Over = 1;
    for (const RuntimeCheckingPtrGroup *Range : {First, Second})
      if (const SCEV *Step = outerStepOf(*Range, L, Evolution)) {
        Over = 2;
        Tests.GoBackwards |= goesDown(Step);
      }
    if (Evolution.getPointerBase(First->Low) ==
        Evolution.getPointerBase(Second->Low))
      Tests.OwnLoops = std::max(Tests.OwnLoops, Over);
  }
  return Tests;
}

} // namespace facet
