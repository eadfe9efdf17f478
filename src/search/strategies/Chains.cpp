// A sum in order, or any other recurrence, keeps the whole body of its loop out
// of the lanes. Cut the rows into strips, and run the rest of the body apart.
//   for i: { t = f(i); sum += t }
//     =>   for I by 256: { for i in I: t[i] = f(i); for i in I: sum += t[i] }

#include "search/Strategies.h"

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
  step::Distribute Apart;
  bool WasParallel = false;
  for (const std::vector<StmtId> &Ids : components(Row, {})) {
    bool IsParallel = Row.only(Ids).isParallel(Inner);
    if (Apart.Groups.empty() || IsParallel != WasParallel)
      Apart.Groups.emplace_back();
    Apart.Groups.back().insert(Apart.Groups.back().end(), Ids.begin(),
                               Ids.end());
    WasParallel = IsParallel;
  }
  if (Apart.Groups.size() == 1)
    return std::nullopt;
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
