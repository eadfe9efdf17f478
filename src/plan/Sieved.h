#ifndef FACET_PLAN_SIEVED_H
#define FACET_PLAN_SIEVED_H

#include "analysis/Triggers.h"
#include "plan/Plan.h"

namespace facet {

/// For a tile without lanes: the tests by which vectors pick the iterations of
/// its loop that do anything, if it has such. See emit/Sieve.cpp.
std::optional<Triggers> sieveOf(const RegisterTile &T, const Plan &P);

/// For a tile whose one loop streams along its lanes: the tests by which it
/// goes round the iterations in which no lane does anything, if that may pay.
std::optional<Triggers> idleTestsOf(const RegisterTile &T, const Plan &P);

} // namespace facet

#endif
