// A nest that updates each cell of a matrix many times finishes a panel of
// columns before the next. A panel's rows are short and far apart. That pays
// for one sum that stays in registers. Passes that take turns need a cache that
// holds the panel.

#include "search/Strategies.h"

#include <algorithm>

namespace facet {

void finishPanels(Situation &S) {
  const Workload &G = S.G;
  const Part &Lead = G.lead();
  const Expr &Target = *G.statement(Lead).Target;
  std::optional<unsigned> Row = G.M->Arrays[Target.Id].contiguousDimension();
  // A matrix has two axes, and the updates take a third.
  if (!Row || S.Band.size() < 2 || !G.isUntiled() || G.rank(Lead) < 3 ||
      freedomOf(G, Lead, Target) == G.rank(Lead) ||
      (S.Hw.SecondCache < PanelCache &&
       std::ranges::count(
           G.Parts, G.rank(Lead), [&](const Part &P) { return G.rank(P); }) >
           1))
    return;
  for (const BandAxis &A : S.Band)
    if ((A.Position.at(Lead.Stmt) - Target.Subscripts[*Row]).isConstant())
      return S.offer(Recipe(G).loop(A.Position, PanelWidth, S.Vars));
}

} // namespace facet
