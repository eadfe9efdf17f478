// The plan is the emitter's only input: a tree of loops with register tiles for
// leaves. The variables of the enclosing loops are isl parameters, so a tile is
// "v <= position < v + 64" and no set needs a division.

#ifndef FACET_PLAN_PLAN_H
#define FACET_PLAN_PLAN_H

#include "model/Model.h"

namespace facet {

/// Some of a statement's instances.
struct Part {
  StmtId Stmt;
  isl::set Domain;
};

/// A schedule dimension: each statement's position along it.
using Axis = std::map<StmtId, Poly>;

/// The source loop that a position mostly follows.
std::optional<unsigned> depthOf(const Poly &Position);

/// Runs the instances in the order of their position, Step positions at a time.
struct Loop {
  Axis Position;
  Symbol Var;
  int64_t Step = 1;
  /// If set, Var counts whole steps from here. Otherwise it is a position.
  std::optional<Poly> Anchor;
  /// If set, the iterations run on several threads. Each covers the positions
  /// from Var to this variable: a multiple of Step, chosen at run time.
  std::optional<Symbol> Last;
  /// For threads: the most positions that one iteration should cover, or 0.
  int64_t LongestShare = 0;
  /// If set, the iterations run on several threads, each a step behind the one
  /// before it along the next loop.
  bool IsPipelined = false;
  /// For reports: whether the position leans on an outer loop, to be legal.
  bool IsSkewed = false;

  bool isOnThreads() const { return Last || IsPipelined; }
  /// The first position of the current iteration.
  Poly first() const { return Anchor ? *Anchor + Poly(Var) * Step : Var; }
  Poly last() const { return Last ? Poly(*Last) : first() + (Step - 1); }
  /// The instances of the current iteration.
  Part enter(const Part &P) const;
  std::vector<Part> enter(const std::vector<Part> &Parts) const;
};

/// Runs its statements at several points at once: along one axis in the lanes
/// of vectors, and along another as copies of the code.
struct RegisterTile {
  /// An axis whose Count positions, from First, all belong to one tile.
  struct Spread {
    Axis Position;
    Poly First;
    unsigned Count = 1;
  };
  /// The statement of the node's part with the same index, reading from packed
  /// buffers where there are any.
  struct Member {
    ExprRef Target, Value;
    /// The instance, in terms of the variables, Symbol::Lane and Symbol::Copy.
    std::vector<Poly> Counters;
  };

  /// Cells that do not change along these loops stay in registers. Only the
  /// first may have bounds that differ from point to point.
  std::vector<Loop> Loops;
  std::optional<Spread> Lanes, Copies;
  unsigned VectorLength = 1;
  /// If false, all statements of one copy run before those of the next.
  bool AreCopiesIndependent = true;
  /// Whether a lane may depend on others, as they were at an earlier copy or
  /// iteration.
  bool IsWavefront = false;
  std::vector<Member> Body;

  unsigned lanes() const { return Lanes ? Lanes->Count : 1; }
  unsigned copies() const { return Copies ? Copies->Count : 1; }
  /// The instance of one iteration that a given lane and copy run.
  isl::set atLaneAndCopy(const Part &InIteration) const;
};

/// Storage for a scratch array, whose contents last while one node runs.
struct Buffer {
  struct Dimension {
    unsigned Subscript;
    /// Enough cells for every run of the node, from the parameters alone.
    isl::pw_aff Extent;
    /// Whether it starts at the least subscript in Touched, rather than at 0.
    bool IsRelative;
  };
  ArrayId Array;
  /// { Array[e] }: the cells that one run of the node touches.
  Nullable<isl::set> Touched;
  /// The last is contiguous.
  std::vector<Dimension> Layout;
};

/// A guess at the cycles that a node takes, for tests at run time.
struct WorkEstimate {
  /// The product of the extents of these positions counts the main instances.
  Part Main;
  std::vector<Poly> Positions;
  double CyclesEach = 0;
  /// The count from which the node, or its threads, are worth starting.
  int64_t LeastInstances = 0;
};

struct Node {
  enum Kinds { Sequence, Repeat, Tile };
  Kinds Kind = Sequence;
  /// The instances that one run of the node covers, not counting the fills.
  std::vector<Part> Parts;
  std::vector<Buffer> Buffers;
  std::vector<Node> Children;
  /// For Repeat, which has one child.
  facet::Loop Loop;
  /// For a Repeat on threads.
  std::optional<WorkEstimate> Work;
  RegisterTile Registers;
  /// If set, the node only fills a packed buffer, for the nodes after it in
  /// its sequence. They would have read the same cells through this node.
  struct Packing {
    /// Each statement that reads the buffer, and the node that this replaces.
    std::vector<std::pair<StmtId, ExprRef>> Readers;
    /// The fill's instance for each of a reader's.
    std::vector<Poly> Keys;
  };
  std::optional<Packing> Fills;
};

struct Plan {
  /// The normalised model, with the packed arrays and their fills added.
  Model M;
  /// The statements before this one are the source's.
  StmtId FirstFill = 0;
  Node Root;
  /// Temporaries that live within one iteration of a tile, and need no memory.
  std::set<ArrayId> InRegisters;
  /// The fast version pays only where one of these is met, if there are any.
  struct Threshold {
    WorkEstimate Work;
    /// Positions whose extent must reach the paired number.
    std::vector<std::pair<Poly, int64_t>> LeastExtents;
  };
  std::vector<Threshold> Thresholds;
  /// The cost model's estimates at typical sizes.
  double Cycles = 0, SourceCycles = 0;
};

std::string toString(const Plan &P);

} // namespace facet

#endif
