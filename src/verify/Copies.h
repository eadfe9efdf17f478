#ifndef FACET_VERIFY_COPIES_H
#define FACET_VERIFY_COPIES_H

#include "plan/Plan.h"

namespace facet {

/// Checks that each working copy stands for its array, and rewrites the tree to
/// use the array instead. Returns the nodes that copied, which it takes out.
std::vector<Node> undoCopies(Node &Root, const Model &M);

} // namespace facet

#endif
