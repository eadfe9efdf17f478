#ifndef FACET_COST_CALLS_H
#define FACET_COST_CALLS_H

#include "model/Model.h"
#include "target/Machine.h"

namespace facet {

/// How many of these vectors go through an elementary function together.
unsigned vectorsInBatch(unsigned Vectors, unsigned Lanes, const Machine &Hw);

/// The cycles of a call for each of so many vectors, or of a scalar one.
double callCycles(const Expr &Call, unsigned Vectors, unsigned Lanes,
                  const Machine &Hw);

} // namespace facet

#endif
