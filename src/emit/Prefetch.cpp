// A CPU's prefetcher follows rows, and stops at the end of a page. A loop that
// walks down the columns of an array misses at every step instead, and a large
// tile keeps too few steps in flight to overlap the misses. So does one over
// short rows, as some prefetchers take no notice of masked loads. A prefetch
// cannot fault, so it may reach past the array.

#include "emit/Prefetch.h"

using namespace llvm;

namespace facet {

void prefetch(Points &At, ArrayRef<const Location *> Cells) {
  const RegisterTile &T = At.Tile.Registers;
  constexpr int64_t RowsAhead = 8, LongestFollowed = 1024;
  bool IsThin = At.Kind == Version::Masked && At.hasSteadyMasks() && !T.Copies;
  if ((At.Kind != Version::Full && !IsThin) || At.Length == 1 ||
      T.Loops.empty() || T.IsWavefront)
    return;
  const Loop &L = T.Loops.back();
  std::map<std::pair<ArrayId, Poly>, std::set<int64_t>> Lines;
  for (const Location *C : Cells) {
    const Array &A = At.F.P.M.Arrays[C->Access->Id];
    Poly Step = C->Offset.factorOf(L.Var) * strideOf(L);
    if (A.Kind != Array::Memory || !A.Tables.empty() || !isContiguous(At, *C) ||
        (!IsThin && Step.isConstant() &&
         std::abs(Step.constant()) <= LongestFollowed))
      continue;
    int64_t Fixed = C->Offset.constant();
    std::set<int64_t> &Known = Lines[{C->Access->Id, C->Offset - Fixed}];
    if (auto Near = Known.upper_bound(Fixed - CacheLine);
        Near != Known.end() && *Near < Fixed + CacheLine)
      continue;
    Known.insert(Fixed);
    Poly Distance = Step * divideCeilSigned(RowsAhead, L.Step);
    if (IsThin && !At.isVarying(Step))
      Distance = At.F.name(
          At.Before.CreateBinaryIntrinsic(Intrinsic::smax, At.scalar(Distance),
                                          At.Before.getInt64(LongestFollowed)));
    Location Ahead = *C;
    Ahead.Offset += Distance;
    prefetchLine(At.F.B, addressOf(At, Ahead, 0));
  }
}

void prefetchMasked(Points &At) {
  constexpr int64_t BytesAhead = 768;
  // A plain load of a row is enough for the CPU's own prefetcher.
  std::set<std::tuple<ArrayId, Poly, int64_t>> Asked;
  for (bool IsMasked : {false, true})
    for (auto [Member, M] : enumerate(At.Tile.Registers.Body))
      forEachNode({M.Target, M.Value}, [&](const ExprRef &E) {
        if (E->Kind != Expr::Cell || bool(E->When) != IsMasked ||
            !E->Operands.empty() || E->IsNominal)
          return;
        const Array &A = At.F.P.M.Arrays[E->Id];
        if (A.Kind != Array::Memory || !A.Tables.empty() ||
            (IsMasked && !variesByLane(E->When, M)))
          return;
        for (Point P : At.All) {
          Location Ahead = locate(At, *E, Member, P);
          int64_t Fixed = Ahead.Offset.constant(),
                  Line = divideFloorSigned(Fixed + CacheLine / 2, CacheLine);
          if (!Asked.emplace(E->Id, Ahead.Offset - Fixed, Line).second ||
              !IsMasked || !isContiguous(At, Ahead))
            continue;
          Ahead.Offset += BytesAhead;
          prefetchLine(At.F.B, addressOf(At, Ahead, 0));
        }
      });
}

void prefetchNextCopies(Points &At, const Location &Cell, unsigned Member) {
  const RegisterTile &T = At.Tile.Registers;
  const Array &A = At.F.P.M.Arrays[Cell.Access->Id];
  if (At.Kind != Version::Full || !T.Copies || T.Loops.empty() ||
      A.Kind != Array::Memory || !A.Tables.empty() ||
      !Cell.Access->isPlainCell() || !isContiguous(At, Cell))
    return;
  Location Ahead = Cell;
  Ahead.Offset += locate(At, *Cell.Access, Member, {T.copies(), 0}).Offset -
                  locate(At, *Cell.Access, Member, {}).Offset;
  if (Ahead.Offset != Cell.Offset)
    prefetchLine(At.Before, addressOf(At, Ahead, 0));
}

void prefetchLine(IRBuilder<> &B, Value *Address) {
  // For reading, into every cache, as data.
  B.CreateIntrinsic(Intrinsic::prefetch, B.getPtrTy(),
                    {Address, B.getInt32(0), B.getInt32(3), B.getInt32(1)});
}

} // namespace facet
