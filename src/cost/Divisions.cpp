// A loop with a few divisions waits for the divider, while the other units are
// idle. They can take over a division whose reciprocal is at hand: because the
// divisor stays the same in the innermost loop, or is shared by other
// dividends. Divisions move over for as long as that evens out the load.

#include "cost/Divisions.h"

#include <algorithm>

namespace facet {
namespace {

constexpr double OneOperation = 0.5;

/// Whether the lanes would be put together one by one.
bool liesApart(const Array &A, const Expr &Cell, Symbol Inner) {
  for (unsigned D = 0; !A.isScratch() && D < Cell.Subscripts.size(); ++D)
    if (D != A.contiguousDimension() && Cell.Subscripts[D].has(Inner))
      return true;
  return false;
}

bool movesWith(const ExprRef &Root, Symbol Counter) {
  bool Moves = false;
  forEachNode({Root}, [&](const ExprRef &E) {
    for (const Poly &Subscript : E->Subscripts)
      Moves |= Subscript.has(Counter);
  });
  return Moves;
}

class Balance {
public:
  Balance(const Model &M, const std::vector<Statement *> &Body,
          const Machine &Hw)
      : Hw(Hw) {
    Symbol Inner = counter(Body[0]->depth() - 1);
    std::set<unsigned> Seen;
    for (const Statement *S : Body)
      forEachNode({S->Target, S->Value}, [&](const ExprRef &E) {
        if (E->Kind == Expr::Cell && liesApart(M.Arrays[E->Id], *E, Inner))
          Arithmetic +=
              OneOperation * Hw.VectorBits / std::max(E->Type.Bits, 32U);
        if (E->Kind != Expr::Op || E->Class == OpClass::Free ||
            !movesWith(E, Inner) || !Seen.insert(E->Id).second)
          return;
        if (E->Class == OpClass::Divide)
          Divider += cyclesOf(*E);
        else
          Arithmetic += OneOperation;
        if (!E->IsExactDivision || E->When || !movesWith(E->Operands[0], Inner))
          return;
        if (movesWith(E->Operands[1], Inner))
          ByDivisor[nameOf(*E->Operands[1])].push_back(E.get());
        else
          ByInvariant.push_back(E.get());
      });
  }

  /// The numbers of the operations that move.
  std::set<unsigned> choose() {
    for (const Expr *E : ByInvariant)
      tryMoving({E}, cyclesOf(*E), quotientCycles(*E));
    for (const auto &[Divisor, All] : ByDivisor)
      tryMoving(All, (All.size() - 1) * cyclesOf(*All[0]),
                All.size() * quotientCycles(*All[0]) + ReciprocalCycles);
    return Moved;
  }

private:
  double cyclesOf(const Expr &E) const {
    return dividerCycles(E.Type.Bits, Hw.VectorBits / E.Type.Bits, Hw);
  }

  void tryMoving(const std::vector<const Expr *> &All, double Saved,
                 double Added) {
    if (!Saved || Arithmetic + Added >= Divider)
      return;
    Divider -= Saved;
    Arithmetic += Added;
    for (const Expr *E : All)
      Moved.insert(E->Id);
  }

  const Machine &Hw;
  double Divider = 0, Arithmetic = 0;
  std::vector<const Expr *> ByInvariant;
  std::map<ValueName, std::vector<const Expr *>> ByDivisor;
  std::set<unsigned> Moved;
};

} // namespace

double dividerCycles(unsigned Bits, unsigned Lanes, const Machine &Hw) {
  constexpr double Least = 4, ForFloats = 0.7;
  return std::max(Hw.DivideCycles * Bits * Lanes / 128, Least) *
         (Bits == 64 ? 1 : ForFloats);
}

void chooseReciprocals(Model &M, const Machine &Hw) {
  if (!Hw.HasX86Fma)
    return;
  std::map<std::vector<unsigned>, std::vector<Statement *>> Bodies;
  for (Statement &S : M.Statements)
    if (S.depth() == M.depth() && S.depth() > 0 && !S.IsBorder)
      Bodies[{S.Order.begin(), S.Order.end() - 1}].push_back(&S);
  for (const auto &[Place, Body] : Bodies) {
    std::set<unsigned> Moved = Balance(M, Body, Hw).choose();
    if (Moved.empty())
      continue;
    Rewriter Mark([&](const ExprRef &, const ExprRef &E) -> ExprRef {
      if (E->Kind != Expr::Op || !Moved.contains(E->Id))
        return E;
      auto Marked = std::make_shared<Expr>(*E);
      Marked->IsByReciprocal = true;
      return Marked;
    });
    for (Statement *S : Body)
      Mark(*S);
  }
}

} // namespace facet
