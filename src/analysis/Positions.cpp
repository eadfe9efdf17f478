// Counters start at zero, so in a triangle they are not the subscripts:
//
//   for i: for j = i..n: c[i][j]     is     S[i0, i1]: c[i0][i0 + i1]
//
// The natural positions are i0 and i0 + i1. Tiles and temporaries that follow
// them are square in memory. Likewise where a product is spread over the
// result:
//
//   for i: for j: c[i + j] += a[i] * b[j]     has the positions i and i + j

#include "analysis/Positions.h"

#include <algorithm>

namespace facet {
namespace {

/// A statement's accesses, without the constants in their subscripts.
using Shapes = std::set<std::pair<ArrayId, std::vector<Poly>>>;

/// The statement's subscripts, if they can replace its counters one for one and
/// the outermost counter is not among them: a table filled by diagonals.
std::optional<std::vector<Poly>> subscriptBasis(const Shapes &All,
                                                unsigned Depth) {
  std::set<Poly> Forms;
  for (const auto &Entry : All)
    for (const Poly &Subscript : Entry.second)
      if (Poly P = Subscript.termsWith(Symbol::Counter); !P.isZero())
        Forms.insert(P.terms().rbegin()->second < 0 ? -P : P);
  std::vector<Poly> Basis(Forms.begin(), Forms.end()), Values;
  if (Basis.size() != Depth || Forms.contains(counter(0)))
    return std::nullopt;
  std::ranges::stable_sort(Basis, {}, [](const Poly &P) {
    return std::pair(P.symbols().back(), P.terms().size());
  });
  for (unsigned D = 0; D < Depth; ++D)
    Values.emplace_back(Symbol{Symbol::Var, D});
  if (!solveCounters(Basis, Values, Depth))
    return std::nullopt;
  return Basis;
}

/// The counter that gives way to a sum of two in the target: the inner, unless
/// that goes over a window.
std::optional<unsigned> spreadingCounter(const Model &M, const Statement &S,
                                         const Poly &Sum) {
  std::vector<Symbol> Both = Sum.symbols();
  if (Both.size() != 2 || Sum != Poly(Both[0]) + Both[1] ||
      std::ranges::count_if(S.Target->Subscripts, [&](const Poly &P) {
        return P.has(Both[0]) || P.has(Both[1]);
      }) > 1)
    return std::nullopt;
  bool IsWindow =
      M.Windows &&
      boundsOf(S.Domain.intersect_params(M.Windows->Usual), Both[1]).Max;
  return Both[!IsWindow].Index;
}

} // namespace

std::vector<Poly> elementOf(const Expr &Cell) {
  std::vector<Poly> Element = Cell.Subscripts;
  if (Element.empty() || !Element.back().has(Symbol::Counter))
    return Element;
  Poly &Last = Element.back();
  int64_t Fields = (Last - Last.constant()).content();
  int64_t Field = (Last.constant() % Fields + Fields) % Fields;
  Last = (Last - Field).exactQuotient(Fields);
  return Element;
}

std::vector<Poly> naturalPositions(const Model &M, const Statement &S) {
  Shapes All;
  for (const ExprRef &E : S.accesses()) {
    if (M.Arrays[E->Id].isScratch())
      continue;
    std::vector<Poly> Shape;
    for (const Poly &P : elementOf(*E))
      Shape.push_back(P.has(Symbol::Atom) ? Poly() : P - P.constant());
    All.emplace(E->Id, std::move(Shape));
  }
  // A filter's sum has a cell for each point of the result, which its operands
  // do not show.
  if (std::optional<std::vector<Poly>> Basis = subscriptBasis(All, S.depth());
      Basis && (!M.Arrays[S.Target->Id].isScratch() ||
                !std::ranges::count(S.Target->Subscripts, Poly(counter(0))) ||
                S.Target->Subscripts.size() + 2 > S.depth()))
    return *Basis;
  // Shifting straightens a triangle such as j = i..n, but would slant a window.
  std::optional<std::vector<Poly>> Bounds;
  auto IsBoundedByOuter = [&](unsigned D) {
    if (!Bounds)
      Bounds = constraintsOf(hullOf(S.Domain));
    return std::ranges::any_of(*Bounds, [&](const Poly &C) {
      std::vector<Symbol> Counters = C.termsWith(Symbol::Counter).symbols();
      // An inner triangle's bound may imply its own.
      return C.has(counter(D)) && Counters.front() != counter(D);
    });
  };
  std::vector<Poly> Positions;
  for (unsigned D = 0; D < S.depth(); ++D) {
    std::map<Poly, unsigned> Votes{{counter(D), 0}};
    for (const auto &Entry : All)
      for (const Poly &Subscript : Entry.second) {
        Poly P = Subscript.termsWith(Symbol::Counter);
        int64_t Sign = P.coefficient(counter(D));
        if (std::abs(Sign) == 1 && P.symbols().back() == counter(D) &&
            (P.terms().size() == 1 || IsBoundedByOuter(D)) &&
            std::ranges::all_of(P.terms(), [](const auto &T) {
              return std::abs(T.second) == 1;
            }))
          ++Votes[P * Sign];
      }
    Positions.push_back(std::ranges::max_element(Votes, {}, [](const auto &V) {
                          return std::pair(V.second, ~V.first.terms().size());
                        })->first);
  }
  if (!M.Arrays[S.Target->Id].isScratch() && S.Target->isPlainCell())
    for (const Poly &Subscript : elementOf(*S.Target)) {
      Poly Sum = Subscript.termsWith(Symbol::Counter);
      if (std::ranges::all_of(Sum.symbols(), [&](Symbol X) {
            return Positions[X.Index] == Poly(X);
          }))
        if (std::optional<unsigned> D = spreadingCounter(M, S, Sum))
          Positions[*D] = Sum;
    }
  return Positions;
}

} // namespace facet
