#ifndef FACET_SCOUT_SCOUTS_H
#define FACET_SCOUT_SCOUTS_H

#include "detect/Vectoriser.h"
#include "support/Options.h"
#include "target/Machine.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace facet {

/// The innermost loops of a nest of the source, if they walk along more rows
/// than a CPU keeps up with by itself.
llvm::SmallVector<llvm::Loop *>
loopsToScout(llvm::Loop &Nest, llvm::ScalarEvolution &Evolution,
             llvm::function_ref<bool(const llvm::Loop &)> MayRun,
             VectorisedLoops &Vectorised);

/// Marks the loop, so that what LLVM makes of it gets a scout.
void orderScout(llvm::Loop &L, unsigned Number);
bool awaitsScouts(const llvm::Function &Fn);

/// Gives the marked loops their scouts, once LLVM has vectorised them.
void addScouts(llvm::Function &Fn, llvm::FunctionAnalysisManager &Analyses,
               const Machine &Hw, const Options &Opts);

} // namespace facet

#endif
