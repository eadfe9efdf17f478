// The strategies that skew a band.

#include "search/Strategies.h"

#include <algorithm>

namespace facet {
namespace {

/// Whether some statement waits for its own row's last iteration.
bool hasChainAlongRows(Site Row, const std::vector<BandAxis> &Band) {
  Row.fix(Band[0].Position);
  return std::ranges::any_of(components(Row, {}), [&](const auto &Ids) {
    return !Row.only(Ids).isParallel(Band[1].Position);
  });
}

/// The constraints on a wavefront's two positions, as counters, within which
/// all statements of the inner loops run. Nothing if a domain is not
/// convex, or they share no point.
std::optional<std::vector<Poly>>
sharedBounds(const Site &G, const std::vector<BandAxis> &Front) {
  Nullable<isl::set> Shared;
  for (const Part &P : G.Parts) {
    if (G.rank(P) < 2)
      continue;
    isl::set Own = P.Domain.apply(
        toMap({Front[0].Position.at(P.Stmt), Front[1].Position.at(P.Stmt)},
              P.Domain.space()));
    if (Own.n_basic_set() != 1 || Own.involves_locals())
      return std::nullopt;
    Shared = Shared.is_null() ? Own : Shared.intersect(Own);
  }
  if (Shared.is_empty())
    return std::nullopt;
  return constraintsOf(hullOf(Shared));
}

/// Splits off the instances whose positions fail the bound. Returns the place
/// of the rest.
TreePath splitOff(Recipe &R, TreePath At, const Poly &Bound, bool GoesFirst,
                  const std::vector<BandAxis> &Front,
                  std::vector<TreePath> &Edges) {
  step::SplitOff Off{.GoesFirst = GoesFirst};
  bool HasAny = false;
  for (const Part &P : R.Open.at(At).Parts) {
    Poly Fails = -Bound.at({Front[0].Position.at(P.Stmt),
                            Front[1].Position.at(P.Stmt)}) -
                 1;
    Off.Tests[P.Stmt] = {Fails};
    HasAny |= !whereNonNegative(P.Domain, Fails).is_empty();
  }
  if (!HasAny)
    return At;
  R.then(Off, At);
  if (R.Open.contains(At))
    throw Illegal("nothing is left");
  Edges.emplace_back(At).push_back(!GoesFirst);
  At.push_back(GoesFirst);
  return At;
}

/// Rows that are used again have statements before and after their loops, and
/// those that take turns have two loops. So each strip of rows is cut into two
/// triangles that run as the source does, and a perfect nest between them.
std::optional<Recipe> betweenTriangles(Situation &S,
                                       const std::vector<BandAxis> &Front) {
  std::optional<std::vector<Poly>> Bounds = sharedBounds(S.G, Front);
  if (!Bounds)
    return std::nullopt;
  const Symbol Row = counter(0), Step = counter(1);
  Recipe R(S.G);
  TreePath At;
  std::vector<TreePath> Edges;
  for (const Poly &Bound : *Bounds)
    if (Bound.has(Row) && !Bound.has(Step))
      At = splitOff(R, At, Bound, Bound.coefficient(Row) > 0, Front, Edges);
  Loop Strips{Front[0].Position, S.Vars.fresh(), rowsInWavefront(S.Hw)};
  R.then(step::Tile{Strips}, At);
  for (int64_t Side : {1, -1})
    for (const Poly &Bound : *Bounds)
      if (Bound.coefficient(Step) * Side > 0)
        At = splitOff(R, At,
                      Bound.substitute(Row, Bound.coefficient(Row) < 0
                                                ? Strips.last()
                                                : Strips.first()) -
                          1,
                      Side > 0, Front, Edges);
  if (!completeNest(R.Open.at(At), Front))
    return std::nullopt;
  for (const TreePath &Edge : Edges)
    R.then(step::Permute{{Front[0].Position, S.Vars.fresh()}}, Edge);
  return R;
}

} // namespace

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
  std::vector<BandAxis> Front =
      wavefrontOf(S.G, IsByColumns ? std::vector{Band[1], Band[0]} : Band);
  if (completeNest(S.G, Front))
    return S.offerNest(Front);
  std::optional<Recipe> R;
  try {
    if (S.G.isUntiled() && !IsByColumns && hasChainAlongRows(S.G, Band))
      R = betweenTriangles(S, Front);
  } catch (const Illegal &) {
    return;
  }
  if (R)
    S.offer(*R);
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
