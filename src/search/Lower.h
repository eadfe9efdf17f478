// The steps of mapToMachine.

#ifndef FACET_SEARCH_LOWER_H
#define FACET_SEARCH_LOWER_H

#include "search/Schedule.h"

namespace facet {

/// The nodes for a perfect nest, inside these loops. Adds its packed arrays and
/// their fills to the plan's model.
Node lowerNest(Plan &P, const Schedule::Nest &Nest,
               const std::vector<Part> &Parts, std::vector<Loop> Outer,
               Variables &Vars);

/// Gives each temporary the least storage that the plan's order allows.
void placeTemporaries(Plan &P);

/// How many cells subscript D of Touched spans, for any value of the variables.
isl::pw_aff widestSpan(const isl::set &Touched, unsigned D);

} // namespace facet

#endif
