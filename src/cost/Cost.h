#ifndef FACET_COST_COST_H
#define FACET_COST_COST_H

#include "cost/Profile.h"
#include "target/Machine.h"

#include <cmath>

namespace facet {

/// One way to run a perfect nest.
struct Mapping {
  /// A node of the profile that is computed ahead into a buffer, just outside
  /// loop number Scope.
  struct Pack {
    unsigned Node;
    unsigned Scope;
  };

  /// Outermost first. Along each axis, the last loop steps by one or by the
  /// number of lanes or copies.
  std::vector<Profile::Stride> Loops;
  /// The loops from this one on are inside the register tile.
  unsigned FirstInTile = 0;
  std::optional<unsigned> LaneAxis, CopyAxis;
  unsigned VectorLength = 1, Vectors = 1, Copies = 1;
  std::vector<Pack> Packs;
  /// Whether this stands for what LLVM makes of the source, which includes
  /// shuffles for short strides and reordered integer sums.
  bool IsByLlvm = false;

  unsigned lanes() const { return VectorLength * Vectors; }
};

/// The cycles that all runs of the nest take; infinite if registers run out.
/// A figure above Enough may be too low.
double cyclesOf(const Profile &P, const Mapping &How, const Machine &Hw,
                double Enough = INFINITY);

/// The part of that which moving data between the caches would take alone.
double trafficCycles(const Profile &P, const Mapping &How,
                     const std::vector<bool> &IsPacked, const Machine &Hw);

/// The positions of each axis that the loops from number First on cover.
std::vector<double> extentsInside(const Profile &P, const Mapping &How,
                                  unsigned First);

/// The lanes in a vector along the axis: as many as its widest values allow.
unsigned vectorLengthOf(const Profile &P, unsigned Lane, const Machine &Hw);

/// How many elements of a vector share a 128-bit half, and so transpose at
/// once.
unsigned transposedRun(unsigned Bytes, unsigned VectorLength);

} // namespace facet

#endif
