#ifndef FACET_COST_COST_H
#define FACET_COST_COST_H

#include "cost/Mapping.h"

#include <cmath>

namespace facet {

constexpr double IntegerDivideCycles = 6;
/// For a vector of integers, by a divisor that its lanes share.
constexpr double MultiplierCycles = 6;

/// The cycles that all runs of the nest take; infinite if registers run out.
/// A figure above Enough may be too low.
double cyclesOf(const Features &P, const Mapping &How, const Machine &Hw,
                double Enough = INFINITY);

/// The part of that which moving data between the caches would take alone.
double trafficCycles(const Features &P, const Mapping &How,
                     const std::vector<bool> &IsPacked, const Machine &Hw);

} // namespace facet

#endif
