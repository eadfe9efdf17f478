#ifndef FACET_EMIT_LOCKSTEP_H
#define FACET_EMIT_LOCKSTEP_H

#include "emit/Calls.h"

namespace facet {

/// The results of an inner loop with steps, which runs once for all these
/// vectors.
std::vector<llvm::Value *> runInLockstep(Points &At, const Expr &Loop,
                                         unsigned Member,
                                         llvm::ArrayRef<CallAt> Calls);

} // namespace facet

#endif
