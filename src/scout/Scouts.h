#ifndef FACET_SCOUT_SCOUTS_H
#define FACET_SCOUT_SCOUTS_H

#include "support/Options.h"
#include "target/Machine.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace facet {

/// Marks the innermost loops of those nests that walk along more rows than a
/// CPU keeps up with by itself.
void orderScouts(const llvm::LoopInfo &Loops, llvm::ScalarEvolution &Evolution,
                 llvm::function_ref<bool(const llvm::Loop &)> MayRun);
bool awaitsScouts(const llvm::Function &Fn);

/// Gives the marked loops their scouts, once LLVM has vectorised them. Returns
/// the loops that got one.
llvm::SmallVector<llvm::Loop *>
addScouts(llvm::Function &Fn, llvm::FunctionAnalysisManager &Analyses,
          const Machine &Hw, const Options &Opts);

} // namespace facet

#endif
