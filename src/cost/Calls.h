#ifndef FACET_COST_CALLS_H
#define FACET_COST_CALLS_H

#include "cost/Mapping.h"

namespace facet {

/// How many of these vectors go through an elementary function together.
unsigned vectorsInBatch(unsigned Vectors, unsigned Lanes, const Machine &Hw);

/// The cycles of a call for one vector of so many lanes.
double callCycles(const Expr &Call, unsigned Lanes, const Mapping &How,
                  const Machine &Hw);

/// The same for an inner loop that ends on data.
double loopCycles(const Features &P, const Features::Work &Loop, unsigned Lanes,
                  const Mapping &How, const Machine &Hw);

/// The cycles from an operation's operands to its result.
double latencyOf(const Expr &E);

} // namespace facet

#endif
