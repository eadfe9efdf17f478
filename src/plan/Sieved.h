#ifndef FACET_PLAN_SIEVED_H
#define FACET_PLAN_SIEVED_H

#include "analysis/MainTest.h"
#include "plan/Plan.h"

namespace facet {

/// For a tile without lanes: the tests by which vectors pick the iterations of
/// its loop that do anything, if it has such. See emit/Sieve.cpp.
std::optional<Triggers> sieveOf(const RegisterTile &T, const Plan &P);

/// Whether the tile's one loop walks along the lanes, from any position.
bool streamsAlongLanes(const RegisterTile &T);

/// For a tile whose one loop streams along its lanes: the test by which it
/// leaves out most work where no lane needs it, if it has such.
std::optional<MainTest> idleTestOf(const RegisterTile &T, const Plan &P);

} // namespace facet

#endif
