#ifndef FACET_COST_COST_H
#define FACET_COST_COST_H

#include "cost/Features.h"
#include "target/Machine.h"

#include <cmath>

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

/// The cycles that all runs of the nest take; infinite if registers run out.
/// A figure above Enough may be too low.
double cyclesOf(const Features &P, const Mapping &How, const Machine &Hw,
                double Enough = INFINITY);

/// Whether the mapping keeps the vector units so busy that no serial loop,
/// moved outside, could free a better axis for the lanes.
bool isNearPeak(const Features &P, const Mapping &How);

/// The part of that which moving data between the caches would take alone.
double trafficCycles(const Features &P, const Mapping &How,
                     const std::vector<bool> &IsPacked, const Machine &Hw);

/// How much the nest gains from an inner loop along the axis.
int pullOf(const Features &P, unsigned Axis);

/// The positions of each axis that the loops from number First on cover.
std::vector<double> extentsInside(const Features &P, const Mapping &How,
                                  unsigned First);

/// The lanes in a vector along the axis: as many as its widest values allow.
unsigned vectorLengthOf(const Features &P, unsigned Lane, const Machine &Hw);

} // namespace facet

#endif
