// What the temporaries ask of a distribution.

#ifndef FACET_SEARCH_TEMPORARIES_H
#define FACET_SEARCH_TEMPORARIES_H

#include "search/Recipe.h"

namespace facet {

/// Statements that share a temporary stay together while it would be large, or
/// if it could then live in registers. So do those of one unit.
std::vector<std::pair<StmtId, StmtId>> tiesOf(const Workload &G);

/// Neighbouring groups of a sequence, and a loop over strips of them.
struct SharedStrip {
  unsigned First, Last;
  Loop Strips;
};

/// A strip that bounds a temporary which the groups pass on, if one would
/// otherwise grow with the problem.
std::optional<SharedStrip>
boundingStripOf(const Workload &G,
                const std::vector<std::vector<StmtId>> &Groups,
                const Machine &Hw, const Options &Opts, Variables &Vars);

/// Notes, for each further temporary, the subscript that these nests' lanes run
/// along.
void addLayouts(const Estimate &Done, std::map<ArrayId, unsigned> &Layouts);

} // namespace facet

#endif
