// The loads, stores and shuffles that a reference group takes in a tile, by the
// way in which its lanes lie in memory.

#include "cost/MappedNest.h"

#include <cmath>

namespace facet {
namespace {

/// A branch on data that is mispredicted once in a hundred times.
constexpr double BranchCycles = 0.2;

struct Accesses : MappedNest {
  /// The different cells, or vectors of them, that one iteration touches.
  double cellsOf(const Features::ReferenceGroup &S, bool Written) const {
    double Vectors = S.Varies & Lane ? How.Vectors : 1;
    // A wavefront takes what it has stored from the neighbouring lanes.
    if (P.IsWavefront && S.IsWritten && (S.Varies & Copy))
      return Vectors * How.Copies;
    if (Written || S.Offsets.size() == 1 || !(S.Varies & Copy) || Clashes ||
        (S.IsNearby && (S.Jumps & Copy)))
      return (Written ? 1 : S.Offsets.size()) * Vectors *
             (S.Varies & Copy || (Clashes && S.IsWritten) ? How.Copies : 1);
    std::set<std::vector<int64_t>> Cells;
    for (std::vector<int64_t> Offset : S.Offsets)
      for (unsigned C = 0; C < How.Copies; ++C) {
        Cells.insert(Offset);
        for (unsigned D = 0; D < Offset.size(); ++D)
          Offset[D] += S.Steps[D][*How.CopyAxis];
      }
    return Cells.size() * Vectors;
  }

  /// The different rows that the stream walks along at once.
  double rowsOf(const Features::ReferenceGroup &S, unsigned Copies) const {
    std::set<std::vector<int64_t>> Starts;
    for (std::vector<int64_t> Offset : S.Offsets)
      for (unsigned C = 0; C < Copies; ++C) {
        if (S.Row)
          Offset[*S.Row] = 0;
        Starts.insert(Offset);
        for (unsigned D = 0; Copy && D < Offset.size(); ++D)
          Offset[D] += S.Steps[D][*How.CopyAxis];
      }
    return Starts.size();
  }

  void add(const Features::ReferenceGroup &S, Tally &To) const {
    bool Stays = !(S.Varies & Looped) &&
                 !(S.IsPredicated && (S.IsOutOfReach || How.IsByLlvm)) &&
                 !(Clashes && (S.IsWritten || isWritten(S.Array)));
    Demand &D = Stays ? To.Once : To.Each;
    double Read = S.IsRead ? cellsOf(S, false) : 0;
    double Written = S.IsWritten ? cellsOf(S, true) : 0;
    if (Stays)
      (S.IsWritten ? To.Held : To.Passing) += std::max(Read, Written);
    else if (S.IsWritten)
      To.ThroughMemory = true;
    // The source goes round a whole loop whose predicate stays the same.
    if (S.Tested & Looped)
      Written *= shareTaken();
    To.Stores += Stays ? 0 : Written;
    To.AllStores += Written;
    unsigned RowsOfCopies =
        (S.Varies & Copy) && !S.isAdjacent(*How.CopyAxis) ? How.Copies : 1;
    if (!Stays && !S.IsScratch)
      To.Pointers += RowsOfCopies;

    if (!Stays && Lane && S.isContiguous(*How.LaneAxis) && (Looped & Lane)) {
      To.Rows += rowsOf(S, How.Copies);
      To.RowsOfOne += rowsOf(S, 1);
    }

    // The memory operations and the shuffles for each vector.
    double Pieces = 1, Shuffles = 0;
    if (P.IsWavefront && S.lag() && !S.IsPredicated && !S.IsFleeting) {
      // One cell enters the lanes, and one leaves.
      Pieces = 1.0 / How.Vectors;
      Shuffles = 1;
      To.Held += double(S.lag()) * How.Vectors;
    } else if (Lane && !S.isContiguous(*How.LaneAxis) &&
               S.isAdjacent(*How.LaneAxis)) {
      Shuffles = 1;
    } else if (S.IsNearby && !How.IsByLlvm && S.Row && (S.Jumps & Lane) &&
               (S.Drifts[*S.Row] & Lane)) {
      Shuffles = 2;
    } else if ((S.Varies & Lane) && !S.isContiguous(*How.LaneAxis)) {
      unsigned Run = transposedRun(S.Bytes, How.VectorLength);
      if (int64_t Gap = shortStride(S); Gap && How.IsByLlvm) {
        Pieces = Shuffles = std::max(1.0, double(Gap) / S.Offsets.size());
      } else if (hasAllFields(S)) {
        Shuffles = shortStride(S);
      } else if (Run > 1 && !Clashes && !S.IsPredicated &&
                 ((Copy && S.isAdjacent(*How.CopyAxis) &&
                   How.Copies % Run == 0) ||
                  (!How.IsByLlvm && hasNeighbouringFields(S, Run)))) {
        if (unsigned Long = longTransposedRun(S.Bytes, How.VectorLength);
            Copy && S.isAdjacent(*How.CopyAxis) && How.Copies % Long == 0)
          Run = Long;
        Pieces = double(How.VectorLength) / Run;
        Shuffles = std::log2(Run) + (Pieces - 1) / 2;
        To.Passing += Stays ? 0 : std::max<double>(Written, Run);
      } else if (int64_t Gap = strideInRow(S, *How.LaneAxis);
                 isWorthLoadingGaps(Gap, How.VectorLength) && !S.IsPredicated &&
                 (!isWritten(S.Array) || walksRow())) {
        Pieces = Shuffles = Gap;
        if (S.IsWritten && !(Hw.hasCheapMasks() && Hw.canMask(S.Bytes)))
          D.Stores += Written * (How.VectorLength - Gap);
      } else {
        Pieces = How.VectorLength;
        Shuffles = Pieces * (S.IsPredicated ? 3 : 0.8);
      }
      if (!Stays) {
        To.Pointers += shortStride(S) ? 0 : (How.lanes() - 1) * RowsOfCopies;
        To.StridedCells += (Read + Written) * How.VectorLength;
      }
      // Sums that are transposed on their way out fill lines by halves.
      if (Stays && S.IsWritten && !S.IsScratch)
        Pieces *= 2;
      // Each lane that walks down a column of its own misses at every step.
      if (!Stays && !S.IsScratch && !shortStride(S) && Looped != Lane &&
          !S.isAdjacent(How.Loops.back().Axis))
        Pieces *= 2;
    }
    if (S.IsScratch && Lane && !S.Steps.empty() &&
        !S.Steps.back()[*How.LaneAxis])
      Shuffles += 0.02; // Others are likelier to walk along its last subscript.
    // Each copy branches on a predicate that its lanes share.
    if (Lane && S.IsWritten && (S.Tested & Looped) && !(S.Tested & Lane))
      To.Each.Arithmetic += BranchCycles * instancesOf(S.Tested);
    double LoadCycles = LoadSlot, StoreCycles = 1;
    if (S.IsPredicated && (S.Tested & Lane)) {
      bool IsNative = Hw.canMask(S.Bytes);
      LoadCycles = IsNative ? 1 : 2.0 * How.VectorLength / Pieces;
      StoreCycles = IsNative ? Hw.MaskedStoreCycles : LoadCycles;
    }
    // Walking down a column defeats the prefetcher, and may thrash one set.
    if (!Stays && !How.Loops.empty() && !S.IsDense &&
        !(S.IsNearby && S.Row &&
          (S.Drifts[*S.Row] & bit(How.Loops.back().Axis))) &&
        !(isShort() && S.isContiguous(*How.LaneAxis)) &&
        (S.Varies & bit(How.Loops.back().Axis)) &&
        !S.isAdjacent(How.Loops.back().Axis) && S.Offsets.size() < 3)
      LoadCycles += S.Varies & Lane ? 1 : 0.3;
    if (!(S.Varies & Lane) && Lane && S.Bytes < 4)
      Shuffles += 2;
    D.Loads += Read * Pieces * LoadCycles;
    D.Stores += Written * Pieces * StoreCycles;
    D.Arithmetic += (Read + Written) * Shuffles / 2;
    D.Issues += (Read + Written) * (Pieces + Shuffles);
  }

  /// Whether one statement runs along one row, so that no load follows a store
  /// to the same line.
  bool walksRow() const {
    return Looped == Lane && !Copy && !P.IsWavefront && !How.IsByLlvm &&
           P.Nodes.back().Part == 0;
  }

  /// The cells from one lane to the next in a row, in either direction.
  int64_t shortStride(const Features::ReferenceGroup &S) const {
    return std::abs(strideInRow(S, *How.LaneAxis));
  }

  /// Whether each lane takes all fields of a small structure, such as both
  /// parts of a complex number.
  bool hasAllFields(const Features::ReferenceGroup &S) const {
    int64_t Gap =
        S.CellsEach == 1 && shortStride(S) ? S.Steps[*S.Row][*How.LaneAxis] : 0;
    return interleavedFields(Gap, S.Bytes, How.VectorLength) &&
           !S.IsPredicated && !Clashes &&
           (hasNeighbouringFields(S, Gap) ||
            (Copy && How.Copies == Gap && S.isContiguous(*How.CopyAxis)));
  }

  /// Whether each lane takes so many cells that lie side by side.
  static bool hasNeighbouringFields(const Features::ReferenceGroup &S,
                                    int64_t Count) {
    std::vector<int64_t> Offset = *S.Offsets.begin();
    for (int64_t Field = 1; S.Row && Field < Count; ++Field) {
      Offset[*S.Row] += S.CellsEach;
      if (!S.Offsets.contains(Offset))
        return false;
    }
    return S.Row.has_value();
  }
};

} // namespace

void addAccesses(const MappedNest &N, const Features::ReferenceGroup &S,
                 Tally &To) {
  Accesses{N}.add(S, To);
}

} // namespace facet
