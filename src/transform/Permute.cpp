// Moves a loop outside all that have no place yet.
//   for i, for j: A   =>   for j, for i: A
// Legal if no dependence goes backwards along it. Those that go forwards are
// carried by it, and do not constrain the loops inside.

#include "transform/Primitives.h"

namespace facet {

Subtree permute(const Site &S, const step::Permute &How) {
  return inLoop(S, {How.Next.Position, How.Next.Var});
}

} // namespace facet
