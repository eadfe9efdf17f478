#ifndef FACET_VERIFY_RINGS_H
#define FACET_VERIFY_RINGS_H

#include "plan/Plan.h"

namespace facet {

/// Checks that each ring stands for its array, and rewrites the tree to use the
/// array instead.
void undoRings(Node &Root, const Model &M);

} // namespace facet

#endif
