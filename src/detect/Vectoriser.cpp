#include "detect/Vectoriser.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/TargetTransformInfo.h"

using namespace llvm;

namespace facet {

SmallPtrSet<const Value *, 8> blocksLeftScalar(const Region &R,
                                               const Clone &C) {
  // The default of LLVM's -vectorize-memory-check-threshold.
  constexpr unsigned MostChecks = 128;
  Function &Fn = C.original();
  FunctionAnalysisManager &Analyses = C.analyses();
  auto &Libraries = Analyses.getResult<TargetLibraryAnalysis>(Fn);
  auto &Assumptions = Analyses.getResult<AssumptionAnalysis>(Fn);
  auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(Fn);
  auto &Loops = Analyses.getResult<LoopAnalysis>(Fn);
  // One of our own, as what it remembers could change the later passes' code.
  ScalarEvolution Evolution(Fn, Libraries, Assumptions, Dominators, Loops);
  SmallPtrSet<const Value *, 8> Blocks;
  for (llvm::Loop *Outermost : R.Loops)
    for (llvm::Loop *L : Outermost->getLoopsInPreorder()) {
      if (!L->isInnermost() || !L->getLoopPredecessor() || !L->getLoopLatch())
        continue;
      LoopAccessInfo Accesses(L, &Evolution,
                              &Analyses.getResult<TargetIRAnalysis>(Fn),
                              &Libraries, &Analyses.getResult<AAManager>(Fn),
                              &Dominators, &Loops, &Assumptions);
      if (!Accesses.canVectorizeMemory() ||
          Accesses.getNumRuntimePointerChecks() > MostChecks)
        for (BasicBlock *Block : L->blocks())
          Blocks.insert(C.copyOf(Block));
    }
  return Blocks;
}

} // namespace facet
