// The part of Symbolic for the start of a row in a packed triangle. With
// pairs(x) = x * (x - 1) / 2 as an atom, every spelling has whole coefficients:
//
//   j * (j + 1) / 2    and    start += j + 1    =>    pairs(j) + j
//
// isl cannot hold the atom, so it appears only in the forms that ask for it.

#include "symbolic/Symbolic.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace facet {

Form Symbolic::quadraticFormOf(Value *V) {
  SaveAndRestore Mode(IsQuadratic, true);
  SaveAndRestore OwnForms(Forms, {});
  SaveAndRestore OwnOrder(InOrder, {});
  SaveAndRestore OwnConditions(AffineConditions, {});
  SaveAndRestore OwnSteps(Steps);
  return formOf(V);
}

Poly Symbolic::pairsOf(const Poly &Count) {
  auto Same = find_if(Atoms, [&](const Atom &A) {
    return A.Kind == Atom::Pairs && A.Left == Count;
  });
  unsigned Index = Same - Atoms.begin();
  if (Same == Atoms.end())
    Atoms.push_back({Atom::Pairs, nullptr, true, Count});
  return Symbol{Symbol::Atom, Index};
}

std::optional<Poly> Symbolic::square(Poly A, Poly B, std::set<Need> &Needs) {
  auto IsPlain = [](const Poly &P) {
    return P.isAffine() && !P.has(Symbol::Atom) &&
           all_of(P.terms(), [](const auto &T) {
             return T.first.empty() || isInt<16>(T.second);
           });
  };
  if (!IsPlain(A) || !IsPlain(B))
    return std::nullopt;
  // j * (j + 1) and (i + 1) * i must name their rows alike.
  Symbol Lead = deepestCounterOf(A);
  auto Rank = [&](const Poly &P) {
    return std::tuple(std::abs(P.coefficient(Lead)), P.symbols().size(),
                      -P.coefficient(Lead), P.constant());
  };
  if (Rank(B) < Rank(A))
    std::swap(A, B);
  int64_t Times = B.coefficient(Lead) * A.coefficient(Lead);
  Poly Shift = B - A * Times;
  if (std::abs(A.coefficient(Lead)) != 1 || !isInt<16>(A.constant()) ||
      Shift.has(Symbol::Counter))
    return std::nullopt;
  boundParameters(A, Needs);
  return (pairsOf(A) * 2 + A) * Times + Shift * A;
}

std::optional<Symbolic::Parabola> Symbolic::parabolaOf(const Poly &P) const {
  Poly InAtoms = P.termsWith(Symbol::Atom), Rest = P - InAtoms;
  std::vector<Symbol> Symbols = InAtoms.symbols();
  if (Symbols.size() != 1 || atom(Symbols[0]).Kind != Atom::Pairs)
    return std::nullopt;
  const Poly &Row = atom(Symbols[0]).Left;
  Symbol Lead = deepestCounterOf(Row);
  Poly Slope = Rest.factorOf(Lead) * Row.coefficient(Lead);
  return Parabola{Row, InAtoms.coefficient(Symbols[0]), Slope,
                  Rest - Slope * Row};
}

} // namespace facet
