// Two blocks of one matrix may lie side by side, so that their rows alternate
// in memory. So may two strided views:
//
//   | X X X Y Y . . |
//   | X X X Y Y . . |
//
// Modulo a stride, each block's bytes lie in one window. If the windows have
// nothing in common, neither have the blocks.

#include "runtime/Blocks.h"

#include "runtime/System.h"

namespace facet::blocks {

struct Block {
  Word First, Last, Corner, Unit;
  struct Dimension {
    Word Stride, Steps;
  } Dimensions[MostDimensions];
};
static_assert(sizeof(Block) == Words * sizeof(Word));

unsigned findOverlap(const Block *All, const unsigned short *Pairs,
                     unsigned Count) FACET_SYMBOL("blocks.overlap");

namespace {

Word windowOf(const Block &B, Word Period) {
  Word Bytes = B.Unit;
  for (const Block::Dimension &D : B.Dimensions)
    if (D.Steps && D.Stride % Period != 0)
      Bytes += D.Stride * D.Steps;
  return Bytes;
}

/// Whether they take turns with the period of one of the first's strides.
bool alternate(const Block &X, const Block &Y) {
  for (const Block::Dimension &D : X.Dimensions) {
    Word Period = D.Stride;
    if (!D.Steps || Period < X.Unit + Y.Unit)
      continue;
    Word From = X.Corner % Period, To = Y.Corner % Period;
    Word Gap = To >= From ? To - From : Period - (From - To);
    if (Gap >= windowOf(X, Period) && Period - Gap >= windowOf(Y, Period))
      return true;
  }
  return false;
}

} // namespace

/// The first of the pairs that may share a byte, or else Count.
unsigned findOverlap(const Block *All, const unsigned short *Pairs,
                     unsigned Count) {
  for (unsigned N = 0; N < Count; ++N, Pairs += 2) {
    const Block &X = All[Pairs[0]], &Y = All[Pairs[1]];
    if (X.Last >= Y.First && Y.Last >= X.First && !alternate(X, Y) &&
        !alternate(Y, X))
      return N;
  }
  return Count;
}

} // namespace facet::blocks
