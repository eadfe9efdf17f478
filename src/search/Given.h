#ifndef FACET_SEARCH_GIVEN_H
#define FACET_SEARCH_GIVEN_H

#include "plan/Plan.h"

namespace facet {

/// For each statement, { S[i] -> [time] }. All times have the same length.
using Times = std::vector<isl::map>;

/// The source's order, less the dimensions that never change.
Times sourceTimes(const Model &M);

/// A plan that runs the instances one by one, in the order of their times.
Plan planAsGiven(Model M, const Times &When);

} // namespace facet

#endif
