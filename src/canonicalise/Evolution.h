#ifndef FACET_CANONICALISE_EVOLUTION_H
#define FACET_CANONICALISE_EVOLUTION_H

#include "detect/Clone.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

namespace facet {

/// ScalarEvolution for a clone, made when it is first asked for.
class LazyEvolution {
public:
  explicit LazyEvolution(Clone &C) : C(C), Assumptions(C.function()) {}

  llvm::ScalarEvolution &operator()() {
    return Made ? *Made
                : Made.emplace(
                      C.function(),
                      C.analyses().getResult<llvm::TargetLibraryAnalysis>(
                          C.original()),
                      Assumptions, C.Dominators, C.Loops);
  }

private:
  Clone &C;
  llvm::AssumptionCache Assumptions;
  std::optional<llvm::ScalarEvolution> Made;
};

} // namespace facet

#endif
