#include "canonicalise/Canonicalise.h"

#include "canonicalise/Passes.h"

#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace facet {
namespace {

void lowerSwitches(Clone &C) {
  Function &Fn = C.function();
  if (any_of(Fn, [](BasicBlock &B) {
        return isa<SwitchInst>(B.getTerminator());
      })) {
    LowerSwitchPass().run(Fn, C.analyses());
    C.analyses().clear(Fn, Fn.getName());
  }
  C.refresh();
}

/// The statements and accesses stay those of the source.
void keepShape(const Region &R, Clone &C, const Options &Opts) {
  screenBlocks(R.Blocks.getArrayRef(),
               C.analyses().getResult<TargetLibraryAnalysis>(C.original()),
               ToDescribe);
  lowerSwitches(C);
  splitPairs(C);
  fenceOperands(C.function());
  unrollPeriods(C);
  specialise(C, Opts);
  dropFences(C);
  reloadRows(C);
  expandFills(C);
  flattenBranches(C, Opts);
}

/// A gang keeps the body's branches and loops as they are.
void openBody(const Region &R, Clone &C, const Options &Opts) {
  fenceOperands(C.function());
  fixTestedStrides(R, C);
  expandAssignments(R, C);
  openCalls(R, C);
  lowerSwitches(C);
  unfoldSteps(C);
  findLocals(C);
  splitPairs(C);
  promoteScalars(C);
  unrollDirections(C);
  assumeUnitStrides(C);
  decodeWholeReals(C);
  dropEmptyPaths(C);
  specialise(C, Opts);
  dropEmptyPaths(C);
  expandFills(C);
  joinNeighbours(C);
  mergeReloads(C);
  foldDiamonds(C);
  branchOnChosenAddresses(C);
  dropFences(C);
}

} // namespace

void canonicalise(const Region &R, Clone &C, const Options &Opts) {
  if (R.IsGang)
    return openBody(R, C, Opts);
  if (!C.MayReshape)
    return keepShape(R, C, Opts);
  fenceOperands(C.function());
  fixTestedStrides(R, C);
  expandAssignments(R, C);
  openCalls(R, C);
  lowerSwitches(C);
  unfoldSteps(C);
  splitWords(C);
  assumeUsualExtents(C);
  showCounts(C);
  findLocals(C);
  splitPairs(C);
  assumeUnitStrides(C);
  promoteSwaps(C);
  unrollDirections(C);
  restoreSigns(C);
  narrowCounters(C);
  splitMasks(C);
  unrollPeriods(C);
  specialise(C, Opts);
  chooseCase(C, Opts);
  assumeWholeStrides(C);
  guessComponents(C, Opts);
  relateExtremes(C);
  dropFences(C);
  splitCollapsedLoops(C);
  splitFlatLoops(C);
  makeGuess(C);
  reloadRows(C);
  reloadTested(C);
  retypeMoves(C);
  expandFills(C);
  moveChecksUp(C);
  turnExitsIntoAlarms(C, Opts);
  flattenBranches(C, Opts);
  mergeArms(C);
  mergeOverwrites(C);
  factorChosenOffsets(C);
  if (Opts.AllowNonaffine) {
    gateLoops(C);
    splitChosenAddresses(C);
    zeroGatedFactors(C);
  }
}

void prepareToSurvey(Clone &C, const Options &Opts) {
  lowerSwitches(C);
  // It runs too often to ask the kernel what it may read.
  Options Own = Opts;
  Own.ScratchLimit = 0;
  specialise(C, Own);
}

void prepareToDescribe(Clone &C, const Options &Opts, ArrayRef<Value *> Fixed) {
  lowerSwitches(C);
  specialise(C, Opts, Fixed);
  reloadRows(C);
  expandFills(C);
}

} // namespace facet
