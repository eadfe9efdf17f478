// Cuts the domains by affine constraints.
//   for j: A   =>   for j < k: A; for j == k: A; for j > k: A
// Legal if no dependence goes from a later piece to an earlier one, unless it
// only orders the terms of a fold. Pieces without instances are dropped.

#include "transform/Primitives.h"

namespace facet {
namespace {

/// A piece of a union is often convex, and then needs no masks.
void add(std::vector<Part> &Piece, const Part &Whole, const isl::set &Domain) {
  if (!Domain.is_empty())
    Piece.push_back(
        {Whole.Stmt, Domain.n_basic_set() > 1 ? tidied(Domain) : Domain});
}

} // namespace

Subtree splitIndexSet(const Site &S, const step::SplitAt &How) {
  Axis Gaps = S.restrict(How.Gap);
  std::vector<std::vector<Part>> Pieces(3);
  for (const Part &P : S.Parts) {
    const Poly &Gap = Gaps[P.Stmt];
    add(Pieces[0], P, whereNonNegative(P.Domain, -Gap - 1));
    add(Pieces[1], P, between(P.Domain, 0, Gap, 0));
    add(Pieces[2], P, whereNonNegative(P.Domain, Gap - 1));
  }
  return inSequence(S, std::move(Pieces));
}

Subtree splitIndexSet(const Site &S, const step::SplitOff &How) {
  std::vector<std::vector<Part>> Pieces(2);
  std::vector<Part> &Off = Pieces[!How.GoesFirst],
                    &Rest = Pieces[How.GoesFirst];
  for (const Part &P : S.Parts) {
    auto It = How.Tests.find(P.Stmt);
    if (It == How.Tests.end()) {
      Rest.push_back(P);
      continue;
    }
    isl::set Passes = P.Domain;
    for (const Poly &Test : It->second)
      Passes = whereNonNegative(Passes, Test);
    add(Off, P, Passes);
    add(Rest, P, simplified(P.Domain.subtract(Passes)));
  }
  return inSequence(S, std::move(Pieces));
}

} // namespace facet
