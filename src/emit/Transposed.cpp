#include "emit/Transposed.h"

#include "emit/Barriers.h"
#include "emit/Elementary.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace facet {
namespace {

/// How many fields each lane has, if they lie side by side with no gap and one
/// wide access suits them; otherwise 0.
unsigned fieldsOf(Points &At, const Location &L) {
  return interleavedFields(laneGapOf(At, L), bytesOf(L), At.Length);
}

/// Reorders a matrix of runs, which is given row by row, column by column.
SmallVector<int> crossing(unsigned Rows, unsigned Columns, unsigned Run) {
  SmallVector<int> Mask;
  for (unsigned C = 0; C < Columns; ++C)
    for (unsigned R = 0; R < Rows; ++R)
      append_range(Mask, createSequentialMask((R * Columns + C) * Run, Run, 0));
  return Mask;
}

} // namespace

void transposeSquares(IRBuilder<> &B, std::vector<Value *> &Rows,
                      unsigned Length) {
  unsigned Side = Rows.size();
  for (unsigned Stage = 1; Stage < Side; Stage *= 2) {
    std::vector<Value *> Next;
    for (unsigned R = 0; R < Side; ++R) {
      SmallVector<int> Mask;
      for (unsigned N = 0; N < Length; ++N)
        Mask.push_back(N / Side * Side + R % 2 * Side / 2 + N % Side / 2 +
                       N % 2 * Length);
      Next.push_back(
          B.CreateShuffleVector(Rows[R / 2], Rows[R / 2 + Side / 2], Mask));
    }
    Rows = std::move(Next);
  }
}

unsigned blockLength(Points &At, const Location &L, unsigned Available) {
  if (!L.IsWide || !L.Atoms.empty() || isContiguous(At, L) ||
      isReversed(At, L) || L.Access->Type.Bits != 8 * bytesOf(L))
    return 1;
  unsigned Fields = fieldsOf(At, L);
  unsigned Length = Fields ? Fields : transposedRun(bytesOf(L), At.Length);
  if (unsigned Long = longTransposedRun(bytesOf(L), At.Length);
      !Fields && Long <= Available)
    return Long;
  return Length <= Available ? Length : 1;
}

std::vector<Value *> loadBlock(Points &At, const Location &First,
                               unsigned Count) {
  IRBuilder<> &B = loaderOf(At, First);
  std::vector<Value *> Columns;
  if (fieldsOf(At, First)) {
    Value *All = B.CreateAlignedLoad(
        FixedVectorType::get(elementOf(At, First), Count * At.Length),
        addressOf(At, First, 0), alignmentOf(First));
    for (unsigned R = 0; R < Count; ++R)
      Columns.push_back(sealed(
          B,
          B.CreateShuffleVector(All, createStrideMask(R, Count, At.Length))));
    return Columns;
  }
  unsigned Side = transposedRun(bytesOf(First), At.Length);
  Type *Piece = FixedVectorType::get(elementOf(At, First), Count);
  SmallVector<int> Picks = crossing(At.Length / Side, Count / Side, Side);
  std::vector<std::vector<Value *>> Squares(Count / Side);
  for (unsigned R = 0; R < Side; ++R) {
    SmallVector<Value *> Pieces;
    for (unsigned N = R; N < At.Length; N += Side)
      Pieces.push_back(B.CreateAlignedLoad(Piece, addressOf(At, First, N),
                                           alignmentOf(First)));
    Value *All = joined(B, Pieces);
    for (auto [N, Rows] : enumerate(Squares))
      Rows.push_back(B.CreateShuffleVector(
          All, ArrayRef(Picks).slice(N * At.Length, At.Length)));
  }
  for (std::vector<Value *> &Rows : Squares) {
    transposeSquares(B, Rows, At.Length);
    append_range(Columns, Rows);
  }
  return Columns;
}

void storeBlock(Points &At, const Location &First,
                std::vector<Value *> Contents) {
  IRBuilder<> &B = At.F.B;
  unsigned Count = Contents.size();
  for (Value *&V : Contents)
    V = At.widen(V);
  if (fieldsOf(At, First)) {
    B.CreateAlignedStore(
        B.CreateShuffleVector(concatenateVectors(B, Contents),
                              createInterleaveMask(At.Length, Count)),
        addressOf(At, First, 0), alignmentOf(First));
    return;
  }
  unsigned Side = transposedRun(bytesOf(First), At.Length);
  std::vector<SmallVector<Value *>> Runs(Side);
  for (unsigned N = 0; N < Count; N += Side) {
    std::vector<Value *> Rows = ArrayRef(Contents).slice(N, Side);
    transposeSquares(B, Rows, At.Length);
    for (auto [Row, Of] : zip(Rows, Runs))
      Of.push_back(Row);
  }
  std::vector<Value *> Rows;
  Rows.reserve(Runs.size());
  for (ArrayRef<Value *> Of : Runs)
    Rows.push_back(B.CreateShuffleVector(
        joined(B, Of), crossing(Count / Side, At.Length / Side, Side)));
  for (unsigned N = 0; N < At.Length; ++N)
    B.CreateAlignedStore(
        B.CreateShuffleVector(Rows[N % Side],
                              createSequentialMask(N / Side * Count, Count, 0)),
        addressOf(At, First, N), alignmentOf(First));
}

} // namespace facet
