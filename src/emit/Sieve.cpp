// A running maximum is a chain, and with NaNs, ties or an index it cannot be
// regrouped. But it seldom changes. So vectors try a block of iterations, each
// against the maximum so far, and the chain runs only if one would change it:
//
//   for i: if (d[i] > m) { m = d[i]; at = i }
//     =>   for I by 32: if (any(d[I .. I + 31] > m)) for i in I: ...
//
// If the first iteration changes nothing, the second starts from the same
// state, and so on: a block that is skipped would have changed nothing.

#include "emit/Sieve.h"

#include "analysis/Extremes.h"
#include "emit/Iteration.h"

using namespace llvm;

namespace facet {
namespace {

constexpr Symbol Block{Symbol::Var, (1 << 20) + 1};

/// The lanes in a vector, or 0 if the tile is no case for a sieve.
unsigned lanesOf(const RegisterTile &T, const Frame &F) {
  if (T.Lanes || T.Copies || T.Loops.size() != 1 || T.Loops[0].Anchor)
    return 0;
  std::vector<Store> Body;
  unsigned Widest = 8;
  bool IsStreamed = true;
  for (const RegisterTile::Member &M : T.Body) {
    Body.push_back({.Target = M.Target, .Value = M.Value});
    forEachNode({M.Target, M.Value}, [&](const ExprRef &E) {
      Widest = std::max(Widest, E->Type.Bits);
      if (E->Kind != Expr::Cell || F.P.InRegisters.contains(E->Id))
        return;
      const Array &A = F.P.M.Arrays[E->Id];
      IsStreamed &= E->Operands.empty();
      for (auto [D, Subscript] : enumerate(E->Subscripts))
        if (int64_t Step = Subscript.at(M.Counters).coefficient(T.Loops[0].Var))
          IsStreamed &= E != M.Target && Step == 1 &&
                        (A.isScratch() || D == A.contiguousDimension());
    });
  }
  return IsStreamed && onlyKeepExtremes(Body, F.P.InRegisters)
             ? F.Hw.VectorBits / Widest
             : 0;
}

/// One block of the tile's loop, in lanes.
Node inLanes(Node Tile, unsigned Length) {
  RegisterTile &T = Tile.Registers;
  Loop Chain = T.Loops[0];
  T.Loops.clear();
  T.Lanes = {Chain.Position, Block, Length * VectorsInSieve};
  T.VectorLength = Length;
  for (RegisterTile::Member &M : T.Body)
    for (Poly &Counter : M.Counters)
      Counter =
          Counter.substitute(Chain.Var, Poly(Block) + Symbol{Symbol::Lane});
  return Tile;
}

} // namespace

void sieve(Frame &F, const Node &Tile, Value *First, Value *Last,
           function_ref<void(Value *, Value *)> Run) {
  unsigned Length = lanesOf(Tile.Registers, F);
  if (Length < 2)
    return Run(First, Last);
  IRBuilder<> &B = F.B;
  Node Trial = inLanes(Tile, Length);
  TileShape Shape = shapeOf(Trial, F.P.M);
  unsigned Count = Trial.Registers.lanes();
  F.repeat(Block, First, Last, Count, [&] {
    Value *Start = F.valueOf(Poly(Block)),
          *End = B.CreateAdd(Start, B.getInt64(Count - 1));
    AllocaInst *Runs = F.variable(B.getTrue());
    F.ifThen(B.CreateICmpSLE(End, Last), [&] {
      Points At(F, Trial, Shape, Version::Full);
      Cells Registers(At, nullptr);
      B.CreateStore(wouldChange(At, Registers), Runs);
    });
    F.ifThen(B.CreateLoad(B.getInt1Ty(), Runs),
             [&] { Run(Start, F.min(End, Last)); });
  });
}

} // namespace facet
