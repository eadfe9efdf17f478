// A perfect nest boiled down to numbers, so that the cost model can weigh
// thousands of mappings without isl.

#ifndef FACET_COST_FEATURES_H
#define FACET_COST_FEATURES_H

#include "cost/Workload.h"
#include "transform/Bands.h"

#include <cmath>

namespace facet {

/// A set of a nest's axes, one bit each.
using AxisMask = uint32_t;
constexpr AxisMask bit(unsigned Axis) { return AxisMask(1) << Axis; }

/// What LLVM's vectoriser is known to make of a loop.
struct Compiled {
  bool IsScalar = false;
  /// Its gather instructions, for each iteration of the source.
  double Gathers = 0;
  /// If neither this nor IsScalar is set, nothing is known.
  bool IsVectorised = false;
  /// The cycles in which it takes its counter apart, as the model's loops need
  /// not.
  double Dividing = 0;
  /// Whether flang's library does its work, with a call for each element.
  bool IsByLibrary = false;
  /// Its vectors run only if two accesses to one array have ranges that lie
  /// apart, over this many loops.
  unsigned TestedLoops = 0;
};

struct Features {
  struct Dimension {
    Extent Size;
    bool IsParallel = false;
    unsigned Level = 0;
    /// Whether a dependence runs along this axis and no other.
    bool Carries = false;
    /// Whether its bounds are the same wherever the other axes stand.
    bool IsRectangular = true;
    /// Whether it is the source's outermost loop.
    bool IsOutermost = false;
    /// What its whole extent depends on, if that is open.
    ParameterMask Parameters = 0;
  };
  /// A loop along an axis, of Size positions a step.
  struct Stride {
    unsigned Axis;
    int64_t Size;
  };
  /// Accesses to one array whose subscripts differ only by small constants.
  struct ReferenceGroup {
    ArrayId Array;
    unsigned Bytes;
    bool IsScratch = false, IsRead = false, IsWritten = false;
    bool IsPredicated = false;
    /// Whether a condition guards a cell that is not read anyway.
    bool IsOutOfReach = false;
    /// Whether its atoms come from tables of neighbours.
    bool IsNearby = false;
    /// Whether it is a table of pairs of symbols, which is small.
    bool IsByPairs = false;
    /// Whether it is in a working copy, whose rows lie end to end.
    bool IsDense = false;
    /// The rows that have a place of their own: fewer than all, in a ring.
    double MostRows = INFINITY;
    /// Whether it is a temporary that needs no memory.
    bool IsFleeting = false;
    /// Steps[d][a]: how far subscript d moves with one step along axis a.
    std::vector<std::vector<int64_t>> Steps;
    std::optional<unsigned> Row;
    /// How many cells of the array make one element.
    int64_t CellsEach = 1;
    /// The members' constant subscripts.
    std::set<std::vector<int64_t>> Offsets;
    /// Where its address changes, does so by an atom, and where its predicates
    /// do.
    AxisMask Varies = 0, Jumps = 0, Tested = 0;
    /// For each subscript, the jumps that the counters alone decide, as in a
    /// clamp. Those stay near the last cell.
    std::vector<AxisMask> Drifts;

    /// In a wavefront: the steps by which each lane follows the one before
    /// along one row, or 0.
    int64_t lag() const;
    /// Whether a step along the axis moves to the next element in memory.
    bool isContiguous(unsigned Axis, int Direction = 1) const;
    /// The same, in either direction.
    bool isAdjacent(unsigned Axis) const {
      return isContiguous(Axis) || isContiguous(Axis, -1);
    }
  };
  /// A node of a statement's expression.
  struct Work {
    unsigned Part;
    ExprRef Node;
    AxisMask Varies = 0;
    std::vector<unsigned> Operands;
    /// For a cell.
    std::optional<unsigned> Group;
    /// Whether it has one value for each point, whenever it is computed.
    bool IsSteady = true;
    bool HasCell = false, IsRoot = false;
    /// Whether a later part uses it too.
    bool IsHandedOn = false;
  };

  /// The nest's own axes, then those of the enclosing loops that step by one.
  std::vector<Dimension> Axes;
  unsigned Rank = 0;
  std::vector<ReferenceGroup> Groups;
  /// Operands come before their users.
  std::vector<Work> Nodes;
  /// The enclosing loops, and the extent of each axis outside all of them.
  std::vector<Stride> Outer;
  std::vector<double> WholeExtents;
  /// The axes whose whole extent depends on the parameters.
  AxisMask Open = 0;
  double Runs = 1;
  /// The cycles from reading a cell that the nest writes to writing the next.
  double Latency = 0;
  /// Whether the first axis may take the lanes, though it is serial, with the
  /// second as the tile's loop.
  bool IsWavefront = false;
  /// Whether it runs too seldom to be worth more than plain loops.
  bool IsBorder = false;
  /// Whether deeper loops do most of the model's work.
  bool IsMinor = false;
  /// For a body of the source.
  Compiled ByLlvm;
  /// Whether all that it does waits for tests, and whether those follow a state
  /// such as a maximum.
  bool HasTriggers = false, FollowsState = false;
  /// Whether one test guards enough of it for vectors to branch on.
  bool GuardsMuch = false;
  /// Whether the caches keep what fits them from one call to the next.
  bool IsWarm = false;
  /// Whether some points are masked in every tile.
  bool IsRagged = false;
  /// Arrays that earlier statements touch within the same iteration of this
  /// many loops, and so may have brought into the cache.
  std::map<ArrayId, unsigned> Warm;
  /// Whether two streams may share a cell, when only these axes vary.
  std::function<bool(AxisMask)> Clashes;

  /// The points of all its runs.
  double iterations() const;
};

Features featuresOf(const Workload &G, const std::vector<BandAxis> &Axes);

/// Gives this size to each axis whose length depends on just these parameters.
/// The default leaves all at their typical lengths.
struct Resize {
  std::optional<double> Size;
  ParameterMask Which = AllParameters;
  bool IsWarm = false;
};
Features resized(Features P, const Resize &To);

} // namespace facet

#endif
