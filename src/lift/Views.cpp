// Simulations keep their time levels in one array, and pick them by numbers
// that change from step to step. Work space and the tiles of a matrix are
// alike:
//
//   u[next][i][j] = u[now][i - 1][j] + ...      w[a + i] += w[b + j] * ...
//
// Nothing in the nest tells how far apart such accesses lie, so as one array
// each would seem to depend on all others. They become *views*: arrays of their
// own, each of which starts at its offset. Two offsets belong to one view if
// the loops' lengths and the strides settle the distance between them, unless
// that is a whole array of another shape.
//
// That is a guess, and safe because the guard compares views like any arrays.

#include "detect/Instructions.h"
#include "lift/Paths.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace facet {
namespace {

bool isParameter(Symbol S) { return S.Kind == Symbol::Param; }

/// The terms that are products of parameters.
Poly startOf(const Poly &Offset) {
  Poly Start;
  for (const auto &[M, Factor] : Offset.terms())
    if (!M.empty() && all_of(M, isParameter))
      Start += Poly(M, Factor);
  return Start;
}

std::vector<Symbol> stridesIn(const Poly &Offset) {
  std::vector<Symbol> All = (Offset - startOf(Offset)).symbols();
  erase_if(All, std::not_fn(isParameter));
  return All;
}

/// Whether they seem to be in arrays of different shapes, which the source has
/// laid one after the other.
bool differInShape(const Poly &X, const Poly &Y) {
  std::vector<Symbol> Own = stridesIn(X), Other = stridesIn(Y);
  Poly Gap = startOf(X - Y);
  auto IsAhead = [](const auto &Term) { return Term.second > 0; };
  return Own != Other && Gap.degree() > 1 &&
         all_equal(map_range(Gap.terms(), IsAhead));
}

/// Whether the parameter is one of a few steps, as LLVM leaves of a choice of
/// neighbour at an edge.
bool isSmall(Symbol S, const Lifter &L) {
  constexpr unsigned MostBits = 3;
  Value *Own = L.Values.parameters()[S.Index];
  if (Value *Passed = L.C.originalOf(Own))
    Own = Passed;
  return ComputeMaxSignificantBits(Own, L.C.function().getDataLayout()) <=
         MostBits;
}

/// The sums of parameters that the nest knows something about.
class Sizes {
public:
  Sizes(const std::vector<Path> &Paths, const Lifter &L) {
    for (const Domains::Block &B : L.Blocks.Blocks)
      for (const Poly &Bound : constraintsOf(hullOf(B.Iterations)))
        Known.insert(startOf(Bound));
    for (const Path &P : Paths)
      for (const Poly &Offset : P.Offsets) {
        for (Symbol S : stridesIn(Offset))
          Known.insert(S);
        for (Symbol S : startOf(Offset).symbols())
          if (Offset.factorOf(S) == Poly(bytesOf(*P.Access)) && isSmall(S, L))
            Known.insert(S);
      }
  }

  /// Whether it stays the same as long as those sums do.
  bool settle(const Poly &Gap) const {
    if (Gap.isZero())
      return true;
    std::map<Poly::Monomial, Poly> ByCofactor;
    for (Symbol S : Gap.symbols())
      for (Poly Factor = Gap.factorOf(S); const auto &[M, N] : Factor.terms())
        ByCofactor[M] += Poly(S) * N;
    std::vector<Poly> Rows(Known.begin(), Known.end());
    unsigned Before = rank(Rows);
    append_range(Rows, make_second_range(ByCofactor));
    return rank(Rows) == Before;
  }

private:
  static unsigned rank(std::vector<Poly> Rows) {
    for (Poly &Row : Rows)
      Row = Row.substitute([](Symbol S) { return Poly(counter(S.Index)); });
    return rankOf(Rows);
  }

  std::set<Poly> Known;
};

} // namespace

std::vector<std::vector<Path>> splitIntoViews(const std::vector<Path> &Paths,
                                              const Lifter &L) {
  auto StartsOf = [](const Path &P) {
    return map_to_vector(P.Offsets, startOf);
  };
  auto HasData = [&](const Path &P) {
    return any_of(P.Offsets,
                  [&](const Poly &X) { return L.Values.hasData(X); });
  };
  if (all_equal(map_range(Paths, StartsOf)) || any_of(Paths, HasData) ||
      none_of(Paths, [](const Path &P) { return isa<StoreInst>(P.Access); }))
    return {Paths};
  Sizes Own(Paths, L);
  std::vector<std::vector<Path>> Views;
  for (const Path &P : Paths) {
    auto View = find_if(Views, [&](const std::vector<Path> &Others) {
      return llvm::equal(
          P.Offsets, Others[0].Offsets, [&](const Poly &X, const Poly &Y) {
            return Own.settle(startOf(X - Y)) && !differInShape(X, Y);
          });
    });
    (View == Views.end() ? Views.emplace_back() : *View).push_back(P);
  }
  if (Views.size() > 1 && Paths[0].Offsets.size() == 1)
    for (std::vector<Path> &View : Views)
      for (Poly Origin = startOf(View[0].Offsets[0]); Path &P : View)
        P.Offsets[0] -= P.Origin = Origin;
  return Views;
}

} // namespace facet
