// A wavefront has its lanes along a serial axis, each a step behind the last.

#include "search/Mappings.h"

#include <algorithm>

namespace facet {

void shapeWavefronts(Mappings &S) {
  Mapping How{.FirstInTile = 1,
              .LaneAxis = 0,
              .CopyAxis = 1,
              .VectorLength = vectorLengthOf(S.P, 0, S.Hw)};
  // Lanes that follow one another along one row, and cannot hand its cells on,
  // meet through memory and stall.
  auto IsOneRow = [](const Features::ReferenceGroup &G) {
    return G.IsWritten && (!G.lag() || G.IsPredicated) && (G.Varies & bit(0)) &&
           (G.Varies & bit(1)) &&
           std::ranges::count_if(G.Steps, [](const std::vector<int64_t> &By) {
             return By[0] || By[1];
           }) == 1;
  };
  if (std::ranges::any_of(S.P.Groups, IsOneRow) || S.P.IsRagged ||
      !S.movesAllStores(0) || S.P.Clashes(bit(0) | bit(1)) ||
      How.VectorLength < 2)
    return;
  for (unsigned Vectors : WavefrontVectors)
    for (unsigned Copies : WavefrontCopies) {
      How.Vectors = Vectors;
      How.Copies = Copies;
      How.Loops = {{0, How.lanes()}, {1, How.Copies}};
      if (!S.isTooLarge(How) && How.lanes() <= MostWavefrontLanes)
        S.offer(How);
    }
}

} // namespace facet
