#ifndef FACET_PLUGIN_TARGET_H
#define FACET_PLUGIN_TARGET_H

#include "target/Machine.h"

#include "llvm/IR/PassManager.h"

namespace facet {

/// The machines that get a version of the function's nests: none if Facet does
/// not know its target, and otherwise that one last. The first is the one that
/// the function is likeliest to run on.
std::vector<Machine> describeTargets(llvm::Function &Fn,
                                     llvm::FunctionAnalysisManager &Analyses,
                                     const Options &Opts);

} // namespace facet

#endif
