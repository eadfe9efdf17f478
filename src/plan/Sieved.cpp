#include "plan/Sieved.h"

namespace facet {
namespace {

/// Whether a vector can load the cell at consecutive positions of the loop.
bool isStreamed(const Expr &Cell, const RegisterTile::Member &M, Symbol Var,
                const Array &A) {
  for (unsigned D = 0; D < Cell.Subscripts.size(); ++D)
    if (int64_t Step = Cell.Subscripts[D].at(M.Counters).coefficient(Var);
        Step && (Step < 0 || Step > MostFieldsInSieve ||
                 (!A.isScratch() && D != A.contiguousDimension())))
      return false;
  return Cell.Operands.empty();
}

} // namespace

std::optional<Triggers> sieveOf(const RegisterTile &T, const Plan &P) {
  if (T.Lanes || T.Copies || T.Loops.size() != 1 || T.Loops[0].Anchor)
    return std::nullopt;
  std::vector<Store> Body;
  bool Streams = true;
  for (const RegisterTile::Member &M : T.Body) {
    Body.push_back({M.Target, M.Value});
    forEachNode({M.Target, M.Value}, [&](const ExprRef &E) {
      Streams &= E->Kind != Expr::Cell || P.InRegisters.contains(E->Id) ||
                 isStreamed(*E, M, T.Loops[0].Var, P.M.Arrays[E->Id]);
    });
  }
  return Streams ? triggersOf(Body, P.InRegisters) : std::nullopt;
}

bool streamsAlongLanes(const RegisterTile &T) {
  return T.Lanes && T.Loops.size() == 1 && !T.Loops[0].Anchor &&
         T.Loops[0].first() == T.Lanes->First;
}

std::optional<MainTest> idleTestOf(const RegisterTile &T, const Plan &P) {
  if (!streamsAlongLanes(T) || T.IsWavefront)
    return std::nullopt;
  std::vector<Store> Body;
  bool Moves = true;
  for (const RegisterTile::Member &M : T.Body) {
    Body.push_back({M.Target, M.Value});
    Moves &= M.Counters == T.Body[0].Counters;
    // What the loop accumulates would have to leave its registers.
    Moves &= P.InRegisters.contains(M.Target->Id) ||
             std::ranges::any_of(M.Target->Subscripts, [&](const Poly &X) {
               return X.at(M.Counters).has(T.Loops[0].Var);
             });
  }
  std::optional<MainTest> Test =
      Moves ? mainTestOf(Body, P.InRegisters) : std::nullopt;
  // One copy may change what the next one tests.
  return Test && (!Test->ReadsOutput || !T.Copies || T.AreCopiesIndependent)
             ? Test
             : std::nullopt;
}

} // namespace facet
