#ifndef FACET_EMIT_LIBM_H
#define FACET_EMIT_LIBM_H

#include "emit/Calls.h"
#include "emit/Guard.h"

namespace facet {

/// Sets F.IsLibmKnown, if some call of the plan needs it.
void identifyLibm(Frame &F, Guard &G);

/// What the calls of an elementary function would return, and do to errno.
std::vector<llvm::Value *> emitInVectors(Points &At, const Expr &Op,
                                         unsigned Member,
                                         llvm::ArrayRef<CallAt> Calls);

} // namespace facet

#endif
