// The ways to run a perfect nest, and the rules of thumb that order them before
// and after their cycles are estimated.

#ifndef FACET_COST_MAPPING_H
#define FACET_COST_MAPPING_H

#include "cost/Features.h"
#include "target/Machine.h"

namespace facet {

/// One way to run a perfect nest.
struct Mapping {
  /// A node of the features that is computed ahead into a buffer, just outside
  /// loop number Scope.
  struct Pack {
    unsigned Node;
    unsigned Scope;
  };

  /// Outermost first. Along each axis, the last loop steps by one or by the
  /// number of lanes or copies.
  std::vector<Features::Stride> Loops;
  /// The loops from this one on are inside the register tile.
  unsigned FirstInTile = 0;
  std::optional<unsigned> LaneAxis, CopyAxis;
  unsigned VectorLength = 1, Vectors = 1, Copies = 1;
  std::vector<Pack> Packs;
  /// Whether this stands for what LLVM makes of the source, which includes
  /// shuffles for short strides and reordered integer sums.
  bool IsByLlvm = false;

  unsigned lanes() const { return VectorLength * Vectors; }
  /// The step of the last loop along an axis.
  int64_t stepOf(unsigned Axis) const {
    return Axis == LaneAxis ? lanes() : Axis == CopyAxis ? Copies : 1;
  }
};

/// The longest row that leaves a tile half empty, or fills none of its vectors.
inline unsigned longestThinRow(const Mapping &How) {
  return std::max(How.lanes() / 2, How.VectorLength - 1);
}

/// Among near equals, the smaller tile has less code and shorter edges.
double scoreOf(const Features &P, const Mapping &How, double Cycles);
/// A score must be at most this share of another to beat it.
constexpr double BetterScore = 0.999;

/// Whether the mapping keeps the vector units so busy that no serial loop,
/// moved outside, could free a better axis for the lanes.
bool isNearPeak(const Features &P, const Mapping &How);

/// How much the nest gains from an inner loop along the axis.
int pullOf(const Features &P, unsigned Axis);

/// The positions of each axis that the loops from number First on cover.
std::vector<double> extentsInside(const Features &P, const Mapping &How,
                                  unsigned First);

/// The lanes in a vector along the axis: as many as its widest values allow.
unsigned vectorLengthOf(const Features &P, unsigned Lane, const Machine &Hw);

} // namespace facet

#endif
