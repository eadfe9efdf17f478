// A pivot is the one position along an axis that writes what all the others
// read. Before it and after it, the axis is parallel.
//   for j: d[j] = min(d[j], d[k] + w[j])   splits at   j == k

#include "search/Strategies.h"

#include "analysis/Positions.h"

#include <algorithm>

namespace facet {
namespace {

/// The positions at which the lead writes a cell that it reads everywhere.
std::set<Poly> pivotsOf(const Site &G, const Axis &Along) {
  const Part &Lead = G.lead();
  const Statement &S = G.statement(Lead);
  std::set<Poly> Pivots;
  for (const ExprRef &E : S.reads())
    for (unsigned D = 0; E->Id == S.Target->Id && D < E->Subscripts.size();
         ++D) {
      Poly Pivot =
          Along.at(Lead.Stmt) - elementOf(*S.Target)[D] + elementOf(*E)[D];
      for (const Loop &L : G.Outer)
        if (Poly Rest = Pivot - L.Position.at(Lead.Stmt);
            L.Step == 1 && !Rest.has(Symbol::Counter))
          Pivot = Rest + L.first();
      if (!Pivot.has(Symbol::Counter) && !Pivot.has(Symbol::Atom))
        Pivots.insert(Pivot);
    }
  return Pivots;
}

} // namespace

void splitAtPivot(Situation &S) {
  for (const BandAxis &A : S.Band)
    for (const Poly &Pivot :
         A.IsParallel ? std::set<Poly>() : pivotsOf(S.G, A.Position)) {
      Axis Gap = A.Position;
      for (auto &Entry : Gap)
        Entry.second -= Pivot;
      Recipe R(S.G);
      R.then(step::SplitAt{Gap});
      if (R.Open.size() == 1 ||
          !std::ranges::all_of(R.Open, [&](const auto &Piece) {
            return Piece.second.isParallel(A.Position);
          }))
        continue;
      // On average, the pivot is in the middle.
      if (R.Open.contains({2}))
        R.Open.at({0}).Share = R.Open.at({2}).Share = S.G.Share / 2;
      return S.offer(R);
    }
}

} // namespace facet
