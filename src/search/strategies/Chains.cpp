// A sum in order, or any other recurrence, keeps the whole body of its loop out
// of the lanes. Cut the rows into strips, and run the rest of the body apart.
//   for i: { t = f(i); sum += t }
//     =>   for I by 128: { for i in I: t[i] = f(i); for i in I: sum += t[i] }

#include "search/Strategies.h"

#include <algorithm>
#include <utility>

namespace facet {

namespace {

std::optional<Recipe> apartFromChains(Situation &S) {
  const Workload &G = S.G;
  unsigned Depth = G.statement(G.lead()).depth();
  if (G.Parts.size() < 2 || Depth == 0 || !G.isOneBody() || !G.isUntiled())
    return std::nullopt;
  Recipe R(G);
  Axis Inner;
  for (unsigned D = 0; D < Depth; ++D) {
    for (const Part &P : G.Parts)
      Inner[P.Stmt] = counter(D);
    // Skipping a loop that is still open would reorder the source.
    std::vector<Poly> Fixed = R.Open.at({}).fixedPositions(G.lead().Stmt);
    unsigned Before = rankOf(Fixed);
    Fixed.emplace_back(counter(D));
    if (D + 1 < Depth && rankOf(Fixed) > Before)
      R.loop(Inner, 1, S.Vars);
  }
  const Workload &Row = R.Open.at({});
  if (Row.rank(G.lead()) != 1 || Row.isParallel(Inner))
    return std::nullopt;
  // What waits for no chain goes first, as one piece.
  step::Distribute Apart{{{}}};
  std::set<StmtId> Later;
  bool WasParallel = true;
  for (const std::vector<StmtId> &Ids : components(Row, {})) {
    bool IsParallel = Row.only(Ids).isParallel(Inner);
    bool IsFirst =
        IsParallel && std::ranges::none_of(Row.Edges, [&](const Dependence &D) {
          return Later.contains(D.From) && std::ranges::count(Ids, D.To);
        });
    if (!IsFirst) {
      Later.insert(Ids.begin(), Ids.end());
      if (IsParallel != std::exchange(WasParallel, IsParallel))
        Apart.Groups.emplace_back();
    }
    std::ranges::copy(Ids, std::back_inserter(IsFirst ? Apart.Groups.front()
                                                      : Apart.Groups.back()));
  }
  std::erase(Apart.Groups, std::vector<StmtId>());
  if (Apart.Groups.size() == 1)
    return std::nullopt;
  R.HidesTraffic = true;
  return R.loop(Inner, ChainRow, S.Vars).then(Apart);
}

} // namespace

void stripRecurrences(Situation &S) {
  const Workload &G = S.G;
  if (G.rank(G.lead()) != 2 || S.Band.size() != 1 || S.Band[0].IsParallel ||
      !G.isUntiled())
    return;
  if (step::Distribute Apart{components(G, {})}; Apart.Groups.size() > 1)
    S.offer(Recipe(G)
                .loop(S.Band[0].Position, MostWavefrontLanes, S.Vars)
                .then(Apart));
}

void splitOffChains(Situation &S) {
  std::optional<Recipe> R;
  try {
    R = apartFromChains(S);
  } catch (const Illegal &) {
    // The loops around have shifted its statements against each other.
    return;
  }
  if (R)
    S.offer(*R);
}

} // namespace facet
