// The serial loops run innermost, in source order, and what they do not move
// along stays in registers. For c[i][j] += a[i][k] * b[k][j]:
//   for j by 8: for i by 6: tile { for k }

#include "search/Mappings.h"

#include <algorithm>

namespace facet {

void accumulate(Mappings &S, const Mapping &Shape) {
  const Features &P = S.P;
  // The loops of the tile: as many of the last serial ones as keep its shape.
  std::vector<unsigned> Around = S.Serial, Inside;
  if (Shape.CopyAxis && S.Serial.size() > 1 &&
      Shape.CopyAxis != S.Serial.back() && std::erase(Around, *Shape.CopyAxis))
    Around.insert(Around.end() - 1, *Shape.CopyAxis);
  AxisMask Looped = 0, Stored = 0;
  for (const Features::ReferenceGroup &G : P.Groups)
    Stored |= G.IsWritten && !G.IsFleeting ? G.Varies : 0;
  do {
    Inside.insert(Inside.begin(), Around.back());
    Looped |= bit(Around.back());
    Around.pop_back();
  } while (!Around.empty() && P.Axes[Inside[0]].IsRectangular &&
           Inside[0] != Shape.CopyAxis && Around.back() != Shape.CopyAxis &&
           !(Stored & (Looped | bit(Around.back()))));

  Mapping Plain = Shape;
  for (unsigned A : S.Parallel)
    if (A != Shape.LaneAxis && A != Shape.CopyAxis)
      Mappings::addLoop(Plain, A);
  for (std::optional<unsigned> A : {Shape.LaneAxis, Shape.CopyAxis})
    if (A && P.Axes[*A].IsParallel)
      Mappings::addLoop(Plain, *A);
  for (unsigned A : Around)
    Mappings::addLoop(Plain, A);
  S.offer(Plain, Inside);
  if (Shape.LaneAxis && Around.size() <= 1 && !(Stored & Looped) &&
      P.Axes[Inside[0]].Level == 0)
    accumulateInBlocks(S, Shape, Around, Inside);
}

} // namespace facet
