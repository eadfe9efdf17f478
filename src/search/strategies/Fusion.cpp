// Passes that stream through the same array run strip by strip, which saves a
// trip to memory. The strips go across the rows, so that rows stay whole.

#include "search/Strategies.h"

#include <algorithm>

namespace facet {
namespace {

/// Whether some part moves along the rows of a matrix as the axis advances.
bool followsRows(const Site &G, const Axis &Along) {
  return std::ranges::any_of(G.Parts, [&](const Part &P) {
    std::vector<Symbol> Counters =
        Along.at(P.Stmt).termsWith(Symbol::Counter).symbols();
    return !Counters.empty() &&
           std::ranges::any_of(
               G.statement(P).accesses(), [&](const ExprRef &E) {
                 return !G.M->Arrays[E->Id].isScratch() &&
                        freedomOf(G, P, *E) > 1 &&
                        E->Subscripts.back().has(Counters.back());
               });
  });
}

} // namespace

void fuseStrips(Situation &S) {
  for (const BandAxis &A : S.Band)
    if (!followsRows(S.G, A.Position)) {
      for (int64_t Rows : FusedRows)
        S.offer(
            Recipe(S.G).then(step::Fuse{{A.Position, S.Vars.fresh(), Rows}}));
      return;
    }
}

} // namespace facet
