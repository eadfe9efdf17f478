// A sum in order, or any other recurrence, keeps the whole body of its loop out
// of the lanes. Cut the rows into strips, and run the rest of the body apart.
//   for i: { t = f(i); sum += t }
//     =>   for I by 256: { for i in I: t[i] = f(i); for i in I: sum += t[i] }

#include "search/Strategies.h"

namespace facet {

void splitOffChains(Situation &S) {
  const Workload &G = S.G;
  unsigned Depth = G.statement(G.lead()).depth();
  if (G.Parts.size() < 2 || Depth == 0 || !G.isOneBody() || !G.isUntiled())
    return;
  Recipe R(G);
  Axis Inner;
  for (unsigned D = 0; D < Depth; ++D) {
    for (const Part &P : G.Parts)
      Inner[P.Stmt] = counter(D);
    if (D + 1 < Depth && Depth - D == R.Open.at({}).rank(G.lead()))
      R.loop(Inner, 1, S.Vars);
  }
  const Workload &Row = R.Open.at({});
  if (Row.rank(G.lead()) != 1 || Row.isParallel(Inner))
    return;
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
  if (Apart.Groups.size() > 1)
    S.offer(R.loop(Inner, ChainRow, S.Vars).then(Apart));
}

} // namespace facet
