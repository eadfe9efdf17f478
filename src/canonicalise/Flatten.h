#ifndef FACET_CANONICALISE_FLATTEN_H
#define FACET_CANONICALISE_FLATTEN_H

#include "detect/Span.h"

namespace facet {

/// Whether the instruction must not run where the source does not run it.
bool needsPredicate(const llvm::Instruction &I);

/// Puts the costly arms of the blocks' selects under their conditions.
void predicateArms(llvm::ArrayRef<llvm::BasicBlock *> Blocks, const Clone &C,
                   Predicates &When);

/// Moves arms without loops into their head. They may lead to one Further block
/// beside the join, and the head then ends in a branch between those two.
void flatten(const Span &S, Predicates &When,
             llvm::BasicBlock *Further = nullptr, bool IsOnData = true);

} // namespace facet

#endif
