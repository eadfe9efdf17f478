// errno ends as the source leaves it: set by the failing call that comes last
// in source order, or else unchanged. So calls need not keep their order. Each
// failure is stamped with its place in the source, and the latest one is kept.

#ifndef FACET_EMIT_ERRNO_H
#define FACET_EMIT_ERRNO_H

#include "emit/Frame.h"

namespace facet {

/// The address of the running thread's errno.
llvm::Value *errnoAddress(llvm::IRBuilder<> &B);

/// Emits Code, which watches for failures, and then sets errno from them.
void trackingFailures(Frame &F, llvm::function_ref<void()> Code);

/// Emits Code with the running thread's errno cleared, and restores it.
void watchingErrno(Frame &F, llvm::function_ref<void()> Code);

/// Records the failure of the call just made, if it did fail.
void noteFailure(Frame &F, const std::vector<Poly> &Timestamp);

} // namespace facet

#endif
