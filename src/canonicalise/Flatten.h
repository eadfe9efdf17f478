#ifndef FACET_CANONICALISE_FLATTEN_H
#define FACET_CANONICALISE_FLATTEN_H

#include "detect/Span.h"

namespace facet {

/// Whether the instruction must not run where the source does not run it.
bool needsPredicate(const llvm::Instruction &I);

/// Moves arms without loops into their head. They may lead to one Further block
/// beside the join, and the head then ends in a branch between those two.
void flatten(const Span &S, Predicates &When,
             llvm::BasicBlock *Further = nullptr);

} // namespace facet

#endif
