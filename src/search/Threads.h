#ifndef FACET_SEARCH_THREADS_H
#define FACET_SEARCH_THREADS_H

#include "search/Recipe.h"

namespace facet {

/// Shares out the candidate's outermost parallel axis that is long enough, if
/// its work pays for threads. That replaces any threads inside it.
void shareOut(Candidate &C, const Workload &G,
              const std::vector<BandAxis> &Band, const Options &Opts,
              Variables &Vars);

/// The same for a candidate that starts with three loops over tiles of a band:
/// the second and the third become a pipeline.
void pipeline(Candidate &C, const Workload &G, const Options &Opts);

} // namespace facet

#endif
