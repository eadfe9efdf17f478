// A step that sums over a matrix, and then updates it by those sums, makes two
// passes that cannot be fused. But its update and the next step's sums can:
//
//   for k: { s = sum(a); a -= f(s) }
//     =>   for k: { a -= f(s of k - 1); s = sum(a) }

#include "search/Strategies.h"

#include <algorithm>

namespace facet {

void rotatePasses(Situation &S) {
  const Workload &G = S.G;
  auto Steps = std::ranges::find(S.Band, false, &BandAxis::IsParallel);
  if (Steps == S.Band.end() || G.rank(G.lead()) < 3 ||
      (!G.isUntiled() && !G.Copied))
    return;
  Site Step = G;
  Step.fix(Steps->Position);
  std::vector<std::vector<StmtId>> Groups = components(Step, {});
  auto IsPass = [&](const std::vector<StmtId> &Ids) {
    return G.rank(G.only(Ids).lead()) == G.rank(G.lead());
  };
  if (std::ranges::count_if(Groups, IsPass) != 2 || !IsPass(Groups.back()))
    return;
  Site Sums = G.only(*std::ranges::find_if(Groups, IsPass)),
       Update = G.only(Groups.back());
  const Statement &Summing = G.statement(Sums.lead());
  const Expr &Matrix = *G.statement(Update.lead()).Target;
  if (freedomOf(G, Update.lead(), Matrix) + 1 != G.rank(G.lead()) ||
      !std::ranges::count(Summing.reads(), Matrix.Id, &Expr::Id) ||
      std::ranges::none_of(Summing.reads(), [&](const ExprRef &E) {
        return isSameCell(*E, *Summing.Target);
      }))
    return;
  Axis Rotated = Steps->Position;
  for (StmtId Id : Groups.back())
    Rotated[Id] += 1;
  try {
    S.offer(Recipe(G).loop(Rotated, 1, S.Vars));
  } catch (const Illegal &) {
    return;
  }
}

} // namespace facet
