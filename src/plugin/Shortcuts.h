#ifndef FACET_PLUGIN_SHORTCUTS_H
#define FACET_PLUGIN_SHORTCUTS_H

#include "llvm/IR/Module.h"
#include "llvm/IR/PassInstrumentation.h"

namespace facet {

/// Lets fast versions skip the optimiser's passes that they do not need.
void skipOptimiserPasses(llvm::PassInstrumentationCallbacks &Hooks);

/// The same for the back end, once the module's fast versions are complete.
void skipBackEndPasses(llvm::Module &M);

} // namespace facet

#endif
