#ifndef FACET_PLUGIN_PRINTER_H
#define FACET_PLUGIN_PRINTER_H

#include "support/Options.h"

#include "llvm/IR/PassManager.h"

namespace facet {

/// Prints what the options ask for about the function's regions, if anything.
void printModels(llvm::Function &Fn, llvm::FunctionAnalysisManager &Analyses,
                 const Options &Opts);

} // namespace facet

#endif
