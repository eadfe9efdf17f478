// The strategies that skew a band.

#include "search/Strategies.h"

#include <algorithm>

namespace facet {

void slantRows(Situation &S) {
  if (S.G.rank(S.G.lead()) != 2)
    return;
  const std::vector<BandAxis> &Band = S.skewedBand();
  if (Band.size() != 2 || std::ranges::any_of(Band, &BandAxis::IsParallel))
    return;
  if (Band[1].IsSkewed)
    S.offerNest(Band);
  // The lanes go across the rows in memory, whichever loop was outside.
  const Part &Lead = S.G.lead();
  const std::vector<Poly> &Cell = S.G.statement(Lead).Target->Subscripts;
  bool IsByColumns = !Band[1].IsSkewed && Cell.size() == 2 &&
                     rankOf({Cell[1], Band[0].Position.at(Lead.Stmt)}) == 1;
  S.offerNest(
      wavefrontOf(S.G, IsByColumns ? std::vector{Band[1], Band[0]} : Band));
}

void tileInTime(Situation &S) {
  const Workload &G = S.G;
  const Part &Lead = G.lead();
  // One axis is time, and the stores move along all others.
  unsigned Space = freedomOf(G, Lead, *G.statement(Lead).Target);
  if (Space == 0 || Space + 1 != G.rank(Lead) || !G.isUntiled())
    return;
  const std::vector<BandAxis> &Band = S.skewedBand();
  // Rows that wrap round stay whole.
  if (Band.size() < std::max(Space, 2U) || !Band.back().IsSkewed ||
      Band[0].IsParallel)
    return;
  for (const TileSizes &Sizes : timeTileSizesOf(G, Band, S.Hw)) {
    Recipe R(G);
    R.Fringe = fringeOf(Sizes);
    R.IsPipeline =
        std::ranges::count(Sizes, 0) + 2 < std::ssize(Sizes) || Space == 1;
    S.offer(R.tiles(Band, Sizes, S.Vars));
  }
}

} // namespace facet
