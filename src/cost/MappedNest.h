// What the parts of a register tile's estimate share.

#ifndef FACET_COST_MAPPEDNEST_H
#define FACET_COST_MAPPEDNEST_H

#include "cost/Mapping.h"

#include <algorithm>

namespace facet {

constexpr double IssueWidth = 4.5;
/// Two loads a cycle is a peak that no loop sustains.
constexpr double LoadSlot = 0.6;
/// Testing bounds and fullness, and the loop's last, mispredicted branch.
constexpr double TileEntry = 25;
/// How often a branch on data is assumed to be taken, where that is the point.
constexpr double SeldomTaken = 0.05;

struct Demand {
  double Arithmetic = 0, Adds = 0, Divides = 0, Loads = 0, Stores = 0,
         Issues = 0;

  double cycles() const {
    return std::max({Arithmetic, Adds, Divides, Loads, Stores,
                     Issues / IssueWidth}) +
           0.1 * (Arithmetic + Loads + Stores);
  }
};

/// What a tile asks of the CPU.
struct Tally {
  /// For each iteration of the tile's loops, and once around them.
  Demand Each, Once;
  /// Vector registers for accumulators, for values that could be reloaded and
  /// for those that pass between statements; and scalar ones for addresses.
  double Held = 0, Passing = 0, Handed = 0, Pointers = 0;
  double Stores = 0, AllStores = 0, Rows = 0, RowsOfOne = 0, StridedCells = 0;
  bool ThroughMemory = false;
};

/// A nest under one mapping.
struct MappedNest {
  MappedNest(const Features &P, const Mapping &How, const Machine &Hw);

  /// Whether the lanes mostly run under a mask.
  bool isShort() const { return Lane && P.Axes[*How.LaneAxis].Size.IsShort; }

  /// Whether the axis is known to have just the length that the features give.
  bool isExact(unsigned A) const;
  /// How often the loops outside number End run their body.
  double executions(unsigned End) const;

  double instancesOf(AxisMask Varies) const {
    return (Varies & Lane ? How.Vectors : 1) * (Varies & Copy ? How.Copies : 1);
  }

  /// Lanes do conditional work always, but the source may do it seldom.
  double shareTaken() const { return How.IsByLlvm && !Lane ? SeldomTaken : 1; }

  bool isWritten(ArrayId A) const {
    return std::ranges::any_of(P.Groups,
                               [&](const Features::ReferenceGroup &S) {
                                 return S.Array == A && S.IsWritten;
                               });
  }

  const Features &P;
  const Mapping &How;
  const Machine &Hw;
  AxisMask Lane = 0, Copy = 0, Looped = 0;
  bool Clashes = false;
};

/// The cells from one step to the next, if they lie in one row, else 0.
int64_t strideInRow(const Features::ReferenceGroup &S, unsigned Axis);

/// Adds a group's loads, stores and shuffles, and the registers that it holds.
void addAccesses(const MappedNest &N, const Features::ReferenceGroup &S,
                 Tally &To);

/// The cycles of an iteration that takes Chained, if a sieve picks those that
/// do anything. Without a sieve they stay the same.
double sievedCycles(const MappedNest &N, double Chained);

/// The cycles of all fills of packed buffers.
double packingCycles(const MappedNest &N);

} // namespace facet

#endif
