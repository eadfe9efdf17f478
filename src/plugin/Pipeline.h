#ifndef FACET_PLUGIN_PIPELINE_H
#define FACET_PLUGIN_PIPELINE_H

#include "support/Options.h"

#include "llvm/IR/PassManager.h"

namespace facet {

/// Optimises the function's loop nests, and returns whether it changed it.
/// Transformed counts the nests of the whole module.
bool optimise(llvm::Function &Fn, llvm::FunctionAnalysisManager &Analyses,
              const Options &Opts, unsigned &Transformed);

} // namespace facet

#endif
