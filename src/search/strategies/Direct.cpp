// The strategies that take a band as it comes.

#include "search/Strategies.h"

#include <algorithm>

namespace facet {

void keepAsOneNest(Situation &S) { S.offerNest(S.Band); }

void runSerialAxis(Situation &S) {
  for (const BandAxis &A : S.Band)
    if (!A.IsParallel)
      S.offer(Recipe(S.G).loop(A.Position, 1, S.Vars));
}

void tileAsTold(Situation &S) {
  if (S.Hw.TileSizes.empty() || !S.G.isUntiled())
    return;
  const std::vector<BandAxis> &Band = S.skewedBand();
  TileSizes Sizes(S.Hw.TileSizes.begin(), S.Hw.TileSizes.end());
  Sizes.resize(Band.size());
  std::ranges::replace(Sizes, 1, 0);
  if (Band.size() > 1 && std::ranges::count(Sizes, 0) < std::ssize(Sizes))
    S.offer(Recipe(S.G).tiles(Band, Sizes, S.Vars));
}

} // namespace facet
