#ifndef FACET_SEARCH_GIVEN_H
#define FACET_SEARCH_GIVEN_H

#include "plan/Plan.h"
#include "target/Machine.h"

namespace facet {

/// For each statement, { S[i] -> [time] }. All times have the same length.
using Times = std::vector<isl::map>;

/// The source's order, less the dimensions that never change.
Times sourceTimes(const Model &M);

/// A plan whose loops are those of the times. An innermost loop may get lanes
/// and copies, and a parallel one threads.
Plan planAsGiven(Model M, const Times &When, const Machine &Hw,
                 const Options &Opts);

} // namespace facet

#endif
