#ifndef FACET_LIFT_LOCKSTEP_H
#define FACET_LIFT_LOCKSTEP_H

#include "lift/Lifter.h"

namespace facet {

/// Whether the span's lanes can run in lockstep, and may gain by that: it
/// computes more than it gathers or scatters.
bool suitsLockstep(const Clone &C, const Span &S, Symbolic &Values);

/// Gives the call of such a span its steps, and an operand for each address
/// that the counters around it lead to.
void addSteps(Expr &Loop, llvm::CallInst &Call, Lifter &L);

} // namespace facet

#endif
