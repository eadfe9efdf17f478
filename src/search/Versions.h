#ifndef FACET_SEARCH_VERSIONS_H
#define FACET_SEARCH_VERSIONS_H

#include "search/Mappings.h"

namespace facet {

/// Gives a perfect nest a second mapping for calls in which the axis of its
/// lanes is short, if that is much faster there.
void addThinVersion(Candidate &C, const Workload &G, const Machine &Hw,
                    Variables &Vars);

} // namespace facet

#endif
