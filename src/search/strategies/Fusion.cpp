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

/// Work space that only hands rows on need not reach memory at all.
Recipe withRings(Recipe R, const Site &G) {
  for (ArrayId A : streamedBy(G))
    try {
      if (G.M->Arrays[A].IsDeadAfter)
        R.then(step::StageRing{A});
    } catch (const Illegal &) {
      continue;
    }
  return R;
}

} // namespace

void fuseStrips(Situation &S) {
  auto Across = std::ranges::find_if(
      S.Band, [&](const BandAxis &A) { return !followsRows(S.G, A.Position); });
  if (Across == S.Band.end())
    return;
  for (int64_t Rows : fusedRowsOf(S.G)) {
    Recipe R(S.G);
    S.offer(withRings(
        R.then(step::Fuse{{Across->Position, S.Vars.fresh(), Rows}}), S.G));
  }
}

} // namespace facet
