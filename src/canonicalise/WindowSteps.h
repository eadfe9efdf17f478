#ifndef FACET_CANONICALISE_WINDOWSTEPS_H
#define FACET_CANONICALISE_WINDOWSTEPS_H

#include "symbolic/Symbolic.h"

namespace facet {

constexpr unsigned WindowLoops = 2;

/// The parameters by which counters step so many units, by the depth of each.
std::map<unsigned, Symbol> factorsIn(const Poly &P, int64_t Unit);

/// The parameters by which a window moves over a grid, each with true, and
/// those that lie between its cells.
std::map<Symbol, bool> stepsOfWindows(Clone &C, Symbolic &Values);

} // namespace facet

#endif
