#include "emit/Transposed.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace facet {
namespace {

/// How many fields each lane has, if they lie side by side with no gap and one
/// wide access suits them; otherwise 0.
unsigned fieldsOf(Points &At, const Location &L) {
  return interleavedFields(laneGapOf(At, L), bytesOf(L), At.Length);
}

/// Transposes each square of Rows.size() elements that the vectors hold side by
/// side. Squares fill 128 bits, within which every target interleaves cheaply.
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

} // namespace

unsigned blockLength(Points &At, const Location &L) {
  if (!L.IsWide || !L.Atoms.empty() || isContiguous(At, L) ||
      isReversed(At, L) || L.Access->Type.Bits != 8 * bytesOf(L))
    return 1;
  unsigned Fields = fieldsOf(At, L);
  return Fields ? Fields : transposedRun(bytesOf(L), At.Length);
}

std::vector<Value *> loadBlock(Points &At, const Location &First) {
  IRBuilder<> &B = loaderOf(At, First);
  unsigned Side = blockLength(At, First);
  Type *Piece = FixedVectorType::get(elementOf(At, First), Side);
  std::vector<Value *> Rows;
  if (fieldsOf(At, First)) {
    Value *All = B.CreateAlignedLoad(
        FixedVectorType::get(elementOf(At, First), Side * At.Length),
        addressOf(At, First, 0), alignmentOf(First));
    for (unsigned R = 0; R < Side; ++R)
      Rows.push_back(sealed(
          B, B.CreateShuffleVector(All, createStrideMask(R, Side, At.Length))));
    return Rows;
  }
  for (unsigned R = 0; R < Side; ++R) {
    SmallVector<Value *> Pieces;
    for (unsigned N = R; N < At.Length; N += Side)
      Pieces.push_back(B.CreateAlignedLoad(Piece, addressOf(At, First, N),
                                           alignmentOf(First)));
    Rows.push_back(Pieces.size() == 1 ? Pieces[0]
                                      : concatenateVectors(B, Pieces));
  }
  transposeSquares(B, Rows, At.Length);
  return Rows;
}

void storeBlock(Points &At, const Location &First,
                std::vector<Value *> Contents) {
  IRBuilder<> &B = At.F.B;
  unsigned Side = Contents.size();
  for (Value *&V : Contents)
    V = At.widen(V);
  if (fieldsOf(At, First)) {
    B.CreateAlignedStore(
        B.CreateShuffleVector(concatenateVectors(B, Contents),
                              createInterleaveMask(At.Length, Side)),
        addressOf(At, First, 0), alignmentOf(First));
    return;
  }
  transposeSquares(B, Contents, At.Length);
  for (unsigned N = 0; N < At.Length; ++N)
    B.CreateAlignedStore(
        B.CreateShuffleVector(Contents[N % Side],
                              createSequentialMask(N / Side * Side, Side, 0)),
        addressOf(At, First, N), alignmentOf(First));
}

} // namespace facet
