// Cuts a range of a collapsed counter into boxes; see detect/Boxes.cpp.

#include "support/Boxes.h"

#include "runtime/System.h"

namespace facet::boxes {

using Count = unsigned long long;

Count next(Count First, Count Left, const Word *Weights, unsigned Places)
    FACET_SYMBOL("boxes.next");

/// The size of the largest box that starts at First. Whatever the weights, it
/// is at least 1 and at most Left.
Count next(Count First, Count Left, const Word *Weights, unsigned Places) {
  // A 32-bit target would call a library to divide longer numbers.
  if (Left < LeastIterations || Word(Left) != Left || Word(First) != First)
    return Left;
  Word Size = Left;
  for (unsigned Place = 1; Place < Places && Weights[Place] > 0; ++Place) {
    Word Weight = Weights[Place], Past = Word(First) % Weight;
    if (Past > 0)
      return Weight - Past < Size ? Weight - Past : Size;
    if (Weight > Size)
      break;
    Size -= Size % Weight;
  }
  return Size;
}

} // namespace facet::boxes
