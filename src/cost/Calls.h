#ifndef FACET_COST_CALLS_H
#define FACET_COST_CALLS_H

#include "cost/Mapping.h"

namespace facet {

/// How many of these vectors go through an elementary function together.
unsigned vectorsInBatch(unsigned Vectors, unsigned Lanes, const Machine &Hw);

/// The cycles of a call for one vector of so many lanes.
double callCycles(const Expr &Call, unsigned Lanes, const Mapping &How,
                  const Machine &Hw);

} // namespace facet

#endif
