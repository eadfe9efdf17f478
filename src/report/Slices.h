#ifndef FACET_REPORT_SLICES_H
#define FACET_REPORT_SLICES_H

#include "analysis/Dependences.h"
#include "model/Vocabulary.h"
#include "plan/Plan.h"

namespace facet {

/// The first iterations of two neighbouring loops, with the others held still.
struct Slice {
  struct Point {
    unsigned Outer, Inner;
    /// Points with the same number share a tile, were tiles at most three
    /// positions long: the real ones are larger than the picture.
    unsigned Tile;
  };
  std::string OuterName, InnerName;
  std::vector<Point> Points;
  /// Pairs of points that must keep their order, less those that follow from
  /// the others.
  std::vector<std::pair<unsigned, unsigned>> Arrows;
  /// The true length of each side of the smallest tiles.
  std::vector<std::pair<std::string, int64_t>> TileSides;
};

/// Slices through the innermost loops of the nest's deepest statement.
std::vector<Slice> slicesOf(const Plan &P, const Dependences &D, unsigned Nest,
                            const Vocabulary &Words);

} // namespace facet

#endif
