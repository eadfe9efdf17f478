#ifndef FACET_ANALYSIS_POSITIONS_H
#define FACET_ANALYSIS_POSITIONS_H

#include "model/Model.h"

namespace facet {

/// The subscripts of the element that a cell is part of. A complex number, or a
/// structure, at j has its fields at 2j and 2j + 1.
std::vector<Poly> elementOf(const Expr &Cell);

/// A statement's counters, each shifted so that it is a subscript if it can be.
std::vector<Poly> naturalPositions(const Model &M, const Statement &S);

} // namespace facet

#endif
