// The schedule tree. It starts as one open leaf, which runs its instances in
// the source's order, and the primitives in transform/ grow it. A finished tree
// has register tiles for leaves, and is the emitter's only input.
//
// The variables of the enclosing loops are isl parameters, so a tile is
// "v <= position < v + 64" and no set needs a division.

#ifndef FACET_PLAN_PLAN_H
#define FACET_PLAN_PLAN_H

#include "plan/Step.h"

namespace facet {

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

/// Whether a conditional store's cell is read anyway. It can then stay in a
/// register, and be stored after the loops if it has changed.
bool isReadBeforeStore(const Statement &S);

/// How many elements of a vector share a 128-bit half, and so transpose at
/// once.
unsigned transposedRun(unsigned Bytes, unsigned VectorLength);

/// Vectors of 512 bits take twice as many from each lane, if there are so many.
/// That halves the loads and stores, for one more round of shuffles.
inline unsigned longTransposedRun(unsigned Bytes, unsigned VectorLength) {
  return transposedRun(Bytes, VectorLength) *
         (Bytes * VectorLength == 64 ? 2 : 1);
}

/// Lanes that lie Gap elements apart may be loaded or stored as one run, and
/// shuffled into a vector for each field. Returns Gap if that pays, or else 0.
unsigned interleavedFields(int64_t Gap, unsigned Bytes, unsigned VectorLength);

/// Whether it pays to load such a run for a single field.
inline bool isWorthLoadingGaps(int64_t Gap, unsigned VectorLength) {
  return Gap >= 2 && Gap <= 4 && 2 * Gap <= VectorLength;
}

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

  bool isTransposed() const {
    return !Layout.empty() && Layout.back().Subscript + 1 != Layout.size();
  }
};

/// A measure of a node's work, for tests at run time.
struct WorkEstimate {
  /// The product of the extents of these positions counts the main instances.
  Part Main;
  std::vector<Poly> Positions;
  /// The count from which the node, or its threads, are worth starting.
  int64_t LeastInstances = 0;
};

struct Node {
  enum Kinds { Sequence, Repeat, Tile, Open };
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
  /// If set, the node only fills a buffer, for the nodes after it in its
  /// sequence. One without readers fills a working copy, or empties it.
  struct Packing {
    /// Each statement that reads the buffer, and the node that this replaces.
    std::vector<std::pair<StmtId, ExprRef>> Readers;
    /// The fill's instance for each of a reader's.
    std::vector<Poly> Keys;
    /// For one step's share of a snapshot: its loop is the first child of the
    /// buffer's node, and it serves that node's child with this number.
    std::optional<unsigned> Piece;
  };
  std::optional<Packing> Fills;

  bool movesCopy() const { return Fills && Fills->Readers.empty(); }
};

struct Plan {
  /// The normalised model, with the packed arrays and their fills added.
  Model M;
  /// The statements before this one are the source's.
  StmtId FirstFill = 0;
  Node Root;
  /// What made the tree from the source's order.
  std::vector<PlanStep> Steps;
  /// Whether its one statement is a whole body, which runs as a gang.
  bool IsGang = false;
  /// The user's file, if they come from one.
  std::string GivenIn;
  /// Temporaries that live within one iteration of a tile, and need no memory.
  std::set<ArrayId> InRegisters;
  /// The fast version pays only where one of these is met, if there are any.
  struct Threshold {
    WorkEstimate Work;
    /// Positions whose extent must reach the paired number.
    std::vector<std::pair<Poly, int64_t>> LeastExtents;
  };
  std::vector<Threshold> Thresholds;
  /// If set, the thresholds only say which version runs first. Both are timed.
  struct Contest {
    /// A call with fewer instances is too short to time.
    WorkEstimate Work;
    /// Below this many, asking who has won costs too much to do in vain.
    int64_t ShortInstances = 0;
    /// Cycles for each instance that the source surely cannot reach.
    double Unbeatable = 0;
    /// Whether the original runs first at every size.
    bool IsOutsider = false;
  };
  std::optional<Contest> Race;
  /// The cost model's estimates at typical sizes. The last is for the source,
  /// if it never waited for memory.
  double Cycles = 0, SourceCycles = 0, SourceWork = 0;
};

std::string toString(const Plan &P);

} // namespace facet

#endif
