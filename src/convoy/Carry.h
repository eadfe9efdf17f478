#ifndef FACET_CONVOY_CARRY_H
#define FACET_CONVOY_CARRY_H

#include "llvm/IR/Function.h"

namespace facet {

/// Mends the uses that new edges have cut off from their definitions. Each gets
/// the value that was computed last, in this pass or in an earlier one.
void carryValues(llvm::Function &Fn);

} // namespace facet

#endif
