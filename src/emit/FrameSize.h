#ifndef FACET_EMIT_FRAMESIZE_H
#define FACET_EMIT_FRAMESIZE_H

#include "llvm/IR/Function.h"

namespace facet {

/// The bytes past which the build wants to hear of the function's frame.
std::optional<uint64_t> frameLimitOf(const llvm::Function &Fn);
void setFrameLimit(llvm::Function &Fn, uint64_t Limit);

/// Refuses the nest if one of these functions would have a larger frame.
void requireFramesWithin(llvm::ArrayRef<llvm::Function *> Functions,
                         uint64_t Limit);

} // namespace facet

#endif
