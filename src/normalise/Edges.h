#ifndef FACET_NORMALISE_EDGES_H
#define FACET_NORMALISE_EDGES_H

#include "model/Model.h"

namespace facet {

/// Bounds on the first Depth counters, each at least 0 in all but a thin layer
/// of the statement's domain, within which its tests of the edges do not vary.
std::vector<Poly> boundsOfTests(const Statement &S, unsigned Depth);

/// Replaces the tests that do not vary in the statement's domain with their
/// values, and drops what those rule out.
void settleTests(Statement &S, const Model &M);

} // namespace facet

#endif
