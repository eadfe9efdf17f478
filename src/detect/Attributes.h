#ifndef FACET_DETECT_ATTRIBUTES_H
#define FACET_DETECT_ATTRIBUTES_H

#include "llvm/IR/Function.h"

namespace facet {

/// Gives a generated function all that its source's attributes ask of the code
/// generator, such as the target and hardening, and none of their claims about
/// what the source does.
void inheritAttributes(const llvm::Function &From, llvm::Function &To);

} // namespace facet

#endif
