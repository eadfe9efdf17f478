#ifndef FACET_GANG_LOOPFORMS_H
#define FACET_GANG_LOOPFORMS_H

#include "detect/Clone.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace facet {

/// LLVM's view of a clone's counters, over the clone's own loops.
struct LoopForms {
  explicit LoopForms(Clone &C)
      : Assumed(C.function()),
        Forms(C.function(),
              C.analyses().getResult<llvm::TargetLibraryAnalysis>(C.original()),
              Assumed, C.Dominators, C.Loops) {}

  llvm::AssumptionCache Assumed;
  llvm::ScalarEvolution Forms;
};

} // namespace facet

#endif
