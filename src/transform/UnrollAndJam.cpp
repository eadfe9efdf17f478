// Unrolls an axis, and moves the copies inside all further loops.
//   for i, for j: A(i)   =>   for I by 2, for j: { A(I); A(I + 1) }
// Legal if no dependence goes backwards along the axis. Those between copies
// stay open, so each further loop is checked against them.

#include "transform/Primitives.h"

namespace facet {

Subtree unrollAndJam(const Site &S, const step::UnrollAndJam &How) {
  if (S.Registers.Copies)
    throw Illegal("another axis is unrolled already");
  if (How.Copies.Step < 2)
    throw Illegal("it takes at least two copies");
  Subtree Result = inLoop(S, How.Copies);
  Result.Open[0].Registers.Copies = spreadOf(Result.Root.Loop);
  return Result;
}

} // namespace facet
