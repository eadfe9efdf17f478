// What the generated code and Gang.cpp agree on.

#ifndef FACET_RUNTIME_GANG_H
#define FACET_RUNTIME_GANG_H

namespace facet::gang {

/// A stretch starts as this many zeros.
constexpr unsigned StretchBytes = 80;
/// After a list of so many, there must be this much room.
constexpr unsigned roomAfter(unsigned Stretches) {
  return 16 * (Stretches + 4);
}

/// The number of each input that may be an output too. Other objects follow.
constexpr unsigned AnyOutput = 0;

/// What an iteration has done to a cell of a private array.
enum class Cell : unsigned char { Untouched, ReadFirst, Written };

/// An access to such cells. Only some lanes make a masked one.
enum class Touch : int { Read, Write, MaskedRead, MaskedWrite };

} // namespace facet::gang

#endif
