// Grids with periodic or mirrored edges often find a point's neighbours in
// tables:
//
//   u[i][j] + u[i][left[j]] + u[up[i]][j]
//
// Such a table most likely counts up, but for a few edges. That is only a
// guess, on which the cost model relies, and which each vector tests.

#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

/// The counter by which the value is taken from a table of one row, if it is.
std::optional<Poly> keyOf(const Expr &Atom) {
  if (Atom.Kind == Expr::Op && Atom.Operands.size() == 1)
    return keyOf(*Atom.Operands[0]);
  if (!Atom.isPlainCell() || Atom.Subscripts.size() != 1)
    return std::nullopt;
  Poly Key = Atom.Subscripts[0].termsWith(Symbol::Counter);
  return Key.terms().size() == 1 ? std::optional(Key) : std::nullopt;
}

bool isNearby(const Expr &Cell, const Statement &In, const Model &M) {
  auto MovesAlike = [&](unsigned D, const Poly &Key) {
    return std::ranges::any_of(M.Statements, [&](const Statement &S) {
      return commonDepth(S, In) == In.depth() &&
             std::ranges::any_of(S.accesses(), [&](const ExprRef &E) {
               return E->Id == Cell.Id &&
                      E->Subscripts[D].termsWith(Symbol::Counter) == Key;
             });
    });
  };
  for (unsigned D = 0; D < Cell.Subscripts.size(); ++D)
    for (Symbol X : Cell.Subscripts[D].symbols()) {
      if (X.Kind != Symbol::Atom)
        continue;
      std::optional<Poly> Key = keyOf(*Cell.Operands[X.Index]);
      if (!Key || Cell.Subscripts[D].coefficient(X) != 1 ||
          Cell.Subscripts[D].has(Symbol::Counter) || !MovesAlike(D, *Key))
        return false;
    }
  return true;
}

} // namespace

void guessNeighbours(Model &M) {
  for (Statement &S : M.Statements)
    S.Value = Rewriter([&](const ExprRef &, const ExprRef &E) -> ExprRef {
      if (E->Kind != Expr::Cell || E->Operands.empty() || E->When ||
          E->IsNominal || !isNearby(*E, S, M))
        return E;
      auto Marked = std::make_shared<Expr>(*E);
      Marked->IsNearby = true;
      return Marked;
    })(S.Value);
}

} // namespace facet
