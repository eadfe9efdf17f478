// Runs blocks of an axis in the lanes of vectors.
//   for j: A   =>   for J by 8: ... A(J..J + 7)
// Legal if no dependence has a distance along the axis. A wavefront allows
// those that go forwards, provided that the loops inside or the copies carry
// them, which is checked when the tile is closed.

#include "transform/Primitives.h"

#include <bit>

namespace facet {

Subtree vectorise(const Site &S, const step::Vectorise &How) {
  if (S.Registers.Lanes)
    throw Illegal("another axis has the lanes already");
  if (How.VectorLength < 2 || !std::has_single_bit(How.VectorLength) ||
      How.Lanes.Step % How.VectorLength)
    throw Illegal("a vector's length must be a power of two, from 2 on");
  if (!How.IsWavefront)
    S.forbid(S.restrict(How.Lanes.Position), 1,
             "its lanes would share a dependence");
  Subtree Result = inLoop(S, How.Lanes);
  RegisterTile &T = Result.Open[0].Registers;
  T.Lanes = spreadOf(Result.Root.Loop);
  T.VectorLength = How.VectorLength;
  T.IsWavefront = How.IsWavefront;
  return Result;
}

} // namespace facet
