#ifndef FACET_SEARCH_MAP_H
#define FACET_SEARCH_MAP_H

#include "search/Schedule.h"

namespace facet {

/// Spells the schedule out as loops, threads, buffers and register tiles.
/// Refuses it unless it should beat the source's loop bodies.
Plan mapToMachine(const Model &M, const std::vector<Profile> &Source,
                  const Schedule &S, const Machine &Hw, const Options &Opts,
                  Variables &Vars);

} // namespace facet

#endif
