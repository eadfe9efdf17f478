#ifndef FACET_CANONICALISE_EDGES_H
#define FACET_CANONICALISE_EDGES_H

#include "detect/Span.h"
#include "symbolic/Symbolic.h"

namespace facet {

/// Turns back into comparisons the tests that LLVM makes on a counter's bits.
void spellOutEdgeTests(Clone &C);

/// Whether the span only keeps some loads within the edges of a grid.
bool onlyTestsEdges(const Span &S, const Clone &C, Symbolic &Values);

} // namespace facet

#endif
