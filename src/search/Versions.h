#ifndef FACET_SEARCH_VERSIONS_H
#define FACET_SEARCH_VERSIONS_H

#include "search/Mappings.h"

namespace facet {

/// Gives a perfect nest further mappings for thin and for small calls, if they
/// are much faster there.
void addVersions(Candidate &C, const Workload &G, const Machine &Hw,
                 Variables &Vars);

/// Narrows a model to the calls with short rows, if it looks like one that gets
/// such calls. If not, the model is of no further use.
bool assumeShortRows(Model &M);

/// The cost model takes a branch on data to be seldom taken. If costly work
/// lies behind one, this makes all such work count in full, and returns true.
bool assumeBusy(Model &M);

} // namespace facet

#endif
