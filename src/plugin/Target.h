#ifndef FACET_PLUGIN_TARGET_H
#define FACET_PLUGIN_TARGET_H

#include "target/Machine.h"

#include "llvm/IR/PassManager.h"

namespace facet {

/// The machine that the function is compiled for, if Facet knows its kind.
std::optional<Machine> describeTarget(llvm::Function &Fn,
                                      llvm::FunctionAnalysisManager &Analyses,
                                      const Options &Opts);

} // namespace facet

#endif
