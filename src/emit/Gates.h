// The guard's tests for loops that the source runs under a condition on data.

#ifndef FACET_EMIT_GATES_H
#define FACET_EMIT_GATES_H

#include "emit/Limits.h"

namespace facet {

/// Requires that these bytes can be read, which the source may never try.
void requireReadable(Frame &F, Guard &G, const Limits &Bytes);

/// Makes the preamble's probes ask the kernel, if the work repays that.
void emitProbes(Frame &F);

/// Requires that the conditions round the deepest loops hold often enough for
/// the plan to win. All of the model's assumptions must have been checked.
void requireOpenGates(Frame &F, Guard &G);

} // namespace facet

#endif
