#ifndef FACET_EMIT_HALFVECTORS_H
#define FACET_EMIT_HALFVECTORS_H

#include "llvm/IR/Function.h"

namespace facet {

/// Keeps operations on two floats from raising exceptions in the other two
/// lanes of their register.
void fillHalfVectors(llvm::Function &Fn);

} // namespace facet

#endif
