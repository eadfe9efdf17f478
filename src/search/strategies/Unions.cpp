// A domain with a hole is masked in every tile. Its convex pieces are not.
//   for i, j: if (j != k) A   =>   for i, j < k: A; for i, j > k: A

#include "search/Strategies.h"

namespace facet {
namespace {

/// The constraints that set one convex piece of the domain apart from the rest.
std::vector<Poly> testsOfFirstPiece(const isl::set &Domain) {
  std::optional<isl::set> First;
  Domain.foreach_basic_set([&](const isl::basic_set &Piece) {
    if (!First)
      First = hullOf(Piece);
  });
  std::vector<Poly> Tests;
  for (const Poly &C : constraintsOf(First.value()))
    if (C.has(Symbol::Counter) && !whereNonNegative(Domain, -C - 1).is_empty())
      Tests.push_back(C);
  return Tests;
}

} // namespace

void splitUnion(Situation &S) {
  const Workload &G = S.G;
  const Part &Lead = G.lead();
  if (Lead.Domain.n_basic_set() != 2 || G.rank(Lead) < 2)
    return;
  std::vector<Poly> Tests = testsOfFirstPiece(Lead.Domain);
  if (Tests.empty())
    return;
  step::SplitOff Piece;
  for (const Part &P : G.Parts) {
    for (const Poly &Test : Tests)
      if (depthOf(Test) >= commonDepth(G.statement(P), G.statement(Lead)))
        return;
    Piece.Tests[P.Stmt] = Tests;
  }
  for (bool GoesFirst : {true, false}) {
    Piece.GoesFirst = GoesFirst;
    Recipe R(G);
    try {
      R.then(Piece);
    } catch (const Illegal &) {
      continue;
    }
    double Sum = 0;
    for (const auto &[At, Each] : R.Open) {
      if (Each.lead().Domain.n_basic_set() > 1)
        return;
      Sum += Each.boxVolume();
    }
    for (auto &[At, Each] : R.Open)
      Each.Share *= std::min(G.boxVolume() / Sum, 1.0);
    return S.offer(R);
  }
}

} // namespace facet
