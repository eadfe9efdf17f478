#ifndef FACET_SEARCH_PLANNER_H
#define FACET_SEARCH_PLANNER_H

#include "cost/Features.h"
#include "target/Machine.h"

namespace facet {

/// The plan that the cost model expects to be fastest. Refuses the nest unless
/// that should beat the source's loop bodies. A run of several nests is also
/// refused unless the plan fuses some.
Plan bestPlan(const Model &M, const Dependences &D,
              const std::vector<Features> &Source, const Machine &Hw,
              const Options &Opts, bool IsRun = false);

/// Whether two of the source's outermost loops stream through the same array.
bool mayFuseNests(const Model &M);

} // namespace facet

#endif
