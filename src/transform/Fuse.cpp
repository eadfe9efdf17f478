// Joins loops, and delays each statement by the least shift that it needs.
//   for i: b[i] = ...; for i: ... = b[i + 1]
//     =>   for i: { b[i] = ...; ... = b[i] }
// Legal if the dependences' least distances are bounded, and no cycle of them
// has a negative length.

#include "transform/Primitives.h"

namespace facet {

Subtree fuse(const Site &S, const step::Fuse &How) {
  Loop Shared = How.Shared;
  Shared.Position = S.restrict(Shared.Position);
  // Where no shift will do, the loop's own test names the dependence.
  Shared.Position = S.delayed(Shared.Position).value_or(Shared.Position);
  return inLoop(S, std::move(Shared));
}

} // namespace facet
