// Narrows the parallel axes that no loop has narrowed yet. An axis along which
// whole rows are reused gets a strip; any other runs one position at a time, or
// a few side by side.

#include "search/Strategies.h"

#include <algorithm>

namespace facet {
namespace {

bool isNarrowed(const Site &G, const Part &Lead, const Poly &Position) {
  return std::ranges::any_of(G.Outer, [&](const Loop &L) {
    const Poly &Outer = L.Position.at(Lead.Stmt);
    return rankOf({Outer, Position}) == 1 && !Outer.isConstant();
  });
}

/// Whether some access stays in one row of its array as the position moves.
bool reusesRows(const Site &G, const Part &Lead, const Poly &Position) {
  Symbol Moving = Position.termsWith(Symbol::Counter).symbols().back();
  return std::ranges::any_of(
      G.statement(Lead).accesses(), [&](const ExprRef &E) {
        return !G.M->Arrays[E->Id].isScratch() && E->Operands.empty() &&
               std::ranges::any_of(
                   E->Subscripts,
                   [](const Poly &P) { return P.has(Symbol::Counter); }) &&
               std::none_of(E->Subscripts.begin(), E->Subscripts.end() - 1,
                            [&](const Poly &P) { return P.has(Moving); });
      });
}

} // namespace

void stripParallelAxes(Situation &S) {
  const Part &Lead = S.G.lead();
  std::vector<unsigned> Shared, Others;
  for (unsigned A = 0; A < S.Band.size(); ++A)
    if (const Poly &Position = S.Band[A].Position.at(Lead.Stmt);
        S.Band[A].IsParallel && !isNarrowed(S.G, Lead, Position))
      (reusesRows(S.G, Lead, Position) ? Shared : Others).push_back(A);
  auto Offer = [&](int64_t ForShared, int64_t ForOthers) {
    TileSizes Sizes(S.Band.size());
    for (unsigned A : Shared)
      Sizes[A] = ForShared;
    for (unsigned A : Others)
      Sizes[A] = ForOthers;
    S.offer(Recipe(S.G).tiles(S.Band, Sizes, S.Vars));
  };
  if (!Shared.empty()) {
    if (Shared.size() <= MostWideAxes)
      Offer(WideStrip, 1);
    Offer(NarrowStrip, 1);
  } else if (!Others.empty()) {
    Offer(1, 1);
    Offer(1, ChainStrip);
  }
}

} // namespace facet
