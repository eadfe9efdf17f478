// Estimates the cycles of a register tile from its busiest resource:
// arithmetic, loads, stores, instruction issue, or a chain of dependent
// operations. The figures are those of recent x86 and Arm cores, which differ
// little at this grain: two arithmetic and two load units, one store, and four
// to six issues.

#include "cost/Cost.h"

#include "analysis/Triggers.h"
#include "cost/Calls.h"
#include "cost/Divisions.h"

#include <algorithm>
#include <cmath>

namespace facet {
namespace {

constexpr double IssueWidth = 4.5;
/// Two loads a cycle is a peak that no loop sustains.
constexpr double LoadSlot = 0.6;
constexpr double StoreToLoad = 6, ShuffleLatency = 3;
/// Rows that a loop can walk before they evict one another from a cache set.
constexpr double RowsAtOnce = 8;
/// Testing bounds and fullness, and the loop's last, mispredicted branch.
constexpr double TileEntry = 25;
constexpr double ScalarRegisters = 12;
constexpr double MaskedLaneCycles = 2, StoreByHalves = 5;
/// A branch on data that is mispredicted once in a hundred times.
constexpr double BranchCycles = 0.2;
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

class Estimator {
public:
  Estimator(const Features &P, const Mapping &How, const Machine &Hw)
      : P(P), How(How), Hw(Hw), IsPacked(P.Groups.size(), true) {
    Lane = How.LaneAxis ? bit(*How.LaneAxis) : 0;
    Copy = How.CopyAxis ? bit(*How.CopyAxis) : 0;
    for (unsigned L = How.FirstInTile; L < How.Loops.size(); ++L)
      Looped |= bit(How.Loops[L].Axis);
    Clashes = !How.IsByLlvm && P.Clashes(Looped | Lane | Copy);
  }

  double run(double Enough) {
    addNodes();
    for (unsigned S = 0; S < P.Groups.size(); ++S)
      if (!IsPacked[S] && !P.Groups[S].IsFleeting)
        addGroup(P.Groups[S]);
    double Working = std::min(How.Vectors, How.Copies) + 1 + (Chains > 1);
    if (!How.IsByLlvm && How.Vectors * How.Copies > 1 &&
        Held + Working > Hw.VectorRegisters)
      return INFINITY;
    double Parked =
        std::max(Held + Working + Passing - Hw.VectorRegisters, 0.0);
    double Spilled = Parked + std::max(Pointers - ScalarRegisters, 0.0);
    Once.Stores += 2 * Parked;
    double Evicted = std::clamp(
        Held + Working + Passing + Handed - Hw.VectorRegisters, 0.0, Handed);
    Each.Stores += Evicted;
    Spilled += 2 * Evicted;
    Each.Loads += Spilled / 2;
    Each.Issues += Spilled + 2;

    double Iteration = std::max(Each.cycles(), latency());
    if (isSieved())
      Iteration = sievedCycles(Iteration);
    Iteration += std::max(Pointers - RowsAtOnce, 0.0) * 0.15;
    if (P.IsRagged)
      Iteration = 2 * Iteration + Stores * Hw.MaskedStoreCycles;
    double Tiles = executions(How.FirstInTile);
    double Entry =
        Once.cycles() + (How.IsByLlvm ? 8 : TileEntry) + edgeCycles();
    double Compute = executions(How.Loops.size()) * Iteration + Tiles * Entry +
                     packingCycles();
    if (Compute > Enough || walksShortRows())
      return Compute;
    // Only the rows that the copies add are more than the source walks along.
    double Traffic =
        trafficCycles(P, How, IsPacked, Hw) *
        std::sqrt(std::max(Rows / std::max(RowsAtOnce, RowsOfOne), 1.0));
    // The two overlap, though not perfectly when they are alike.
    return std::hypot(Compute, Traffic);
  }

private:
  /// Whether the lanes mostly run under a mask.
  bool isShort() const { return Lane && P.Axes[*How.LaneAxis].Size.IsShort; }

  /// Short rows usually lie end to end, which the features cannot show. That
  /// helps only if each is finished before a long loop moves on.
  bool walksShortRows() const {
    bool IsInShort = false;
    for (const Features::Stride &L : How.Loops) {
      const Extent &Size = P.Axes[L.Axis].Size;
      if (IsInShort && !Size.IsBounded && !Size.IsShort && !How.IsByLlvm)
        return false;
      IsInShort |= Size.IsShort && L.Size < Size.Count;
    }
    AxisMask Short = 0;
    for (unsigned A = 0; A < P.Axes.size(); ++A)
      Short |= P.Axes[A].Size.IsShort ? bit(A) : 0;
    return std::ranges::any_of(
        P.Groups, [&](const Features::ReferenceGroup &S) {
          AxisMask InRow = 0;
          for (unsigned A = 0; S.Row && A < P.Axes.size(); ++A)
            InRow |= S.Steps[*S.Row][A] ? bit(A) : 0;
          return InRow && !(InRow & ~Short) && (S.Varies & ~Short);
        });
  }

  /// Whether vectors pick the iterations of a chain that do anything.
  bool isSieved() const {
    if (!P.HasTriggers || How.IsByLlvm || Lane || Copy ||
        How.FirstInTile + 1 != How.Loops.size() ||
        std::ranges::any_of(P.Nodes, [](const Features::Work &W) {
          // Such work is expected to be done; see assumeBusy.
          return W.Node->When && W.Node->Class >= OpClass::Divide &&
                 !W.Node->IsConditional;
        }))
      return false;
    unsigned Along = How.Loops.back().Axis;
    return std::ranges::all_of(P.Groups,
                               [&](const Features::ReferenceGroup &S) {
                                 int64_t Step = strideInRow(S, Along);
                                 return S.IsFleeting || !(S.Varies & Looped) ||
                                        S.isContiguous(Along) ||
                                        (Step > 0 && Step <= MostFieldsInSieve);
                               });
  }

  /// In random order, the nth block has a new extreme one time in n.
  double shareOfRecords(double Block) const {
    double Blocks = 1 / Block;
    for (unsigned A = 0; A < P.Axes.size(); ++A)
      if (std::ranges::none_of(
              P.Groups, [&](const Features::ReferenceGroup &S) {
                return S.IsWritten && !S.IsFleeting && (S.Varies & bit(A));
              }))
        Blocks *= P.WholeExtents[A];
    return (1 + std::log(Blocks + 1)) / (Blocks + 1);
  }

  double sievedCycles(double Chained) const {
    unsigned Along = How.Loops.back().Axis,
             Length = vectorLengthOf(P, Along, Hw);
    double Tests = 0, Divides = 0;
    for (const Features::Work &W : P.Nodes) {
      if (W.Node->IsConditional || !(W.Varies & Looped))
        continue;
      Tests += LoadSlot;
      if (W.Node->Class == OpClass::Divide)
        Divides += dividerCycles(W.Node->Type.Bits, Length, Hw);
    }
    double Row = P.Axes[Along].Size.Count, Block = Length * VectorsInSieve;
    double Tail = (isExact(Along) ? std::fmod(Row, Block) : Block / 2) / Row;
    double Share = P.FollowsState ? shareOfRecords(Block) : SeldomTaken;
    return std::max(Tests, Divides) / Length +
           Share * TileEntry / (P.FollowsState ? Block : 1) +
           std::min(Share + Tail, 1.0) * Chained;
  }

  /// Whether the axis is known to have just the length that the features give.
  bool isExact(unsigned A) const {
    const Features::Dimension &D = P.Axes[A];
    return D.IsRectangular && D.Size.IsBounded && !D.Size.IsShort &&
           (!(P.Open & bit(A)) || D.Size.Count < P.WholeExtents[A]);
  }

  /// How often the loops outside number End run their body.
  double executions(unsigned End) const {
    std::vector<double> Inside = extentsInside(P, How, End);
    double Count = P.Runs;
    for (unsigned A = 0; A < P.Rank; ++A) {
      const Extent &Whole = P.Axes[A].Size;
      if (Inside[A] == 1)
        Count *= Whole.Count;
      else if (Inside[A] < Whole.Count)
        Count *= isExact(A) ? std::ceil(Whole.Count / Inside[A])
                            : Whole.Count / Inside[A] + 0.5;
    }
    return Count;
  }

  double instancesOf(AxisMask Varies) const {
    return (Varies & Lane ? How.Vectors : 1) * (Varies & Copy ? How.Copies : 1);
  }

  /// Lanes do conditional work always, but the source may do it seldom.
  double shareTaken() const { return How.IsByLlvm && !Lane ? SeldomTaken : 1; }

  Demand &demandOf(AxisMask Varies) { return Varies & Looped ? Each : Once; }

  void addNodes() {
    std::vector<bool> IsNeeded(P.Nodes.size());
    for (unsigned N = P.Nodes.size(); N-- > 0;) {
      const Features::Work &W = P.Nodes[N];
      if (!IsNeeded[N] && !W.IsRoot)
        continue;
      if (std::ranges::count(How.Packs, N, &Mapping::Pack::Node)) {
        Each.Loads += instancesOf(W.Varies) * LoadSlot;
        Each.Issues += instancesOf(W.Varies);
        continue;
      }
      for (unsigned Operand : W.Operands)
        IsNeeded[Operand] = true;
      if (W.Group)
        IsPacked[*W.Group] = IsPacked[*W.Group] && W.Node->IsNominal;
      else if (W.Node->Kind != Expr::Input)
        addOperation(W, W.IsSteady ? W.Varies : W.Varies | Looped | Copy,
                     W.IsSteady ? demandOf(W.Varies) : Each);
      // A value that later statements use stays live for all points at once.
      if (!(~W.Varies & (Lane | Copy)) &&
          ((W.IsHandedOn && W.HasCell) ||
           (W.IsRoot && P.Groups[*W.Group].IsFleeting)))
        Handed += instancesOf(W.Varies);
      if (!(W.Varies & Looped) && W.IsSteady && !W.Group)
        Passing += W.Node->Kind == Expr::Input;
    }
  }

  void addOperation(const Features::Work &W, AxisMask Varies, Demand &D) {
    double Count =
        instancesOf(Varies) * (W.Node->IsConditional ? shareTaken() : 1);
    double Lanes = Varies & Lane ? How.VectorLength : 1, Cycles = 0.3;
    const ValueType &Type = W.Node->Type;
    bool IsFloat = Type.Kind == ValueType::Float;
    switch (W.Node->Kind == Expr::Op ? W.Node->Class : OpClass::Simple) {
    case OpClass::Free:
      return;
    case OpClass::Simple:
      // A scalar minimum is a comparison and a move.
      Count *=
          W.Node->Chooses && W.Operands.size() == 2 && !IsFloat && Lanes == 1
              ? 2
              : 1;
      break;
    case OpClass::Add:
      // A conversion that saturates takes several steps.
      Count *= IsFloat ? 1 : 5;
      Cycles = 0.5;
      break;
    case OpClass::Multiply:
      Cycles = IsFloat ? 0.5 : Type.Bits == 64 && Lanes > 1 ? 3 : 0.7;
      break;
    case OpClass::MultiplyAdd:
      // Newer CPUs multiply and add in different units.
      Cycles = Hw.HasFma ? 0.5 : Hw.Level ? 0.6 : 1;
      break;
    case OpClass::Divide:
      Cycles = 0.5;
      if (W.Node->IsByReciprocal && Lanes > 1 && !isShort()) {
        Cycles = quotientCycles(*W.Node);
        addReciprocal(W.Operands[1]);
      } else {
        // Scalar code has too much else waiting to overlap with the divider.
        (Lanes > 1 ? D.Divides : D.Arithmetic) +=
            Count * dividerCycles(Type.Bits, Lanes, Hw);
      }
      break;
    case OpClass::IntegerDivide:
      Cycles = Lanes * (Lanes > 1 ? 8 : IntegerDivideCycles);
      break;
    case OpClass::Call:
      Cycles = W.Node->IsRare ? 0.3 : callCycles(*W.Node, Lanes, How, Hw);
      break;
    case OpClass::Loop:
      // One run in lockstep gives all results, as one of the source's does.
      if (!W.Node->Steps || (Lanes == 1 && !How.IsByLlvm) ||
          Loops.insert(W.Node->Steps.get()).second)
        Cycles = loopCycles(P, W, Lanes, How, Hw);
      break;
    }
    bool IsOwnAdd = Hw.HasOwnAdders && W.Node->Class == OpClass::Add;
    (IsOwnAdd ? D.Adds : D.Arithmetic) += Count * Cycles;
    // A cell is broadcast by its load, but a sum takes a shuffle.
    if (IsOwnAdd && IsFloat && Lane && Lanes == 1)
      D.Arithmetic += Count / 2;
    D.Issues += Count;
    Chains += !W.IsSteady || ((Varies & Lane) && (Varies & Copy));
  }

  /// Each of a divisor's values needs one, whatever its dividends.
  void addReciprocal(unsigned Divisor) {
    const Features::Work &W = P.Nodes[Divisor];
    if (!Inverted.insert(nameOf(*W.Node)).second)
      return;
    Demand &D = demandOf(W.Varies);
    double Count = instancesOf(W.Varies);
    D.Divides +=
        Count * dividerCycles(W.Node->Type.Bits,
                              W.Varies & Lane ? How.VectorLength : 1, Hw);
    D.Arithmetic += Count * ReciprocalCycles;
  }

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

  void addGroup(const Features::ReferenceGroup &S) {
    bool Stays = !(S.Varies & Looped) &&
                 !(S.IsPredicated && (S.IsOutOfReach || How.IsByLlvm)) &&
                 !(Clashes && (S.IsWritten || isWritten(S.Array)));
    Demand &D = Stays ? Once : Each;
    double Read = S.IsRead ? cellsOf(S, false) : 0;
    double Written = S.IsWritten ? cellsOf(S, true) : 0;
    if (Stays)
      (S.IsWritten ? Held : Passing) += std::max(Read, Written);
    else if (S.IsWritten)
      ThroughMemory = true;
    // The source goes round a whole loop whose predicate stays the same.
    if (S.Tested & Looped)
      Written *= shareTaken();
    Stores += Stays ? 0 : Written;
    AllStores += Written;
    unsigned RowsOfCopies =
        (S.Varies & Copy) && !S.isAdjacent(*How.CopyAxis) ? How.Copies : 1;
    if (!Stays && !S.IsScratch)
      Pointers += RowsOfCopies;

    if (!Stays && Lane && S.isContiguous(*How.LaneAxis) && (Looped & Lane)) {
      Rows += rowsOf(S, How.Copies);
      RowsOfOne += rowsOf(S, 1);
    }

    // The memory operations and the shuffles for each vector.
    double Pieces = 1, Shuffles = 0;
    if (Lane && !S.isContiguous(*How.LaneAxis) && S.isAdjacent(*How.LaneAxis)) {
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
        Passing += Stays ? 0 : std::max<double>(Written, Run);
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
        Pointers += shortStride(S) ? 0 : (How.lanes() - 1) * RowsOfCopies;
        StridedCells += (Read + Written) * How.VectorLength;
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
      Each.Arithmetic += BranchCycles * instancesOf(S.Tested);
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

  bool isWritten(ArrayId A) const {
    return std::ranges::any_of(P.Groups,
                               [&](const Features::ReferenceGroup &S) {
                                 return S.Array == A && S.IsWritten;
                               });
  }

  /// The cells from one step to the next, if they lie in one row, else 0.
  static int64_t strideInRow(const Features::ReferenceGroup &S, unsigned Axis) {
    for (unsigned D = 0; D < S.Steps.size(); ++D)
      if (D != S.Row && S.Steps[D][Axis])
        return 0;
    return S.Row && !(S.Jumps & bit(Axis)) ? S.Steps[*S.Row][Axis] : 0;
  }

  /// The same for the lanes, in either direction.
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

  double latency() const {
    if (How.Loops.empty())
      return 0;
    unsigned Innermost = How.Loops.back().Axis;
    if (P.IsWavefront)
      return (P.Latency + ShuffleLatency) * How.Copies;
    if (!P.Axes[Innermost].Carries)
      return 0;
    double Chain = P.Latency * (Copy & bit(Innermost) ? How.Copies : 1);
    // Where each copy waits for the last too, only two iterations overlap.
    if (Copy && P.Axes[*How.CopyAxis].Carries)
      Chain = std::max(Chain, P.Latency * How.Copies / 2);
    // LLVM passes a stored value on to the next iteration in a register.
    return Chain + (ThroughMemory && !How.IsByLlvm ? StoreToLoad : 0);
  }

  /// What the masked tile at the end of the lanes adds to the average tile.
  double edgeCycles() const {
    if (!Lane || How.IsByLlvm)
      return 0;
    if (P.IsWavefront) {
      // The two triangles, and the last rows, go point by point.
      double Height = P.Axes[0].Size.Count, Width = P.Axes[1].Size.Count;
      double Last = P.Axes[0].Size.IsBounded ? std::fmod(Height, How.lanes())
                                             : How.lanes() / 2.0;
      return (4.0 + P.Nodes.size() / 2.0) * How.lanes() *
             (How.lanes() + How.Copies + Width * Last / Height);
    }
    const Features::Dimension &D = P.Axes[*How.LaneAxis];
    if (isExact(*How.LaneAxis) && std::fmod(D.Size.Count, How.lanes()) == 0)
      return 0;
    // The last vector of a row overlaps the one before, if that does no harm.
    if (Looped == Lane && !StridedCells && D.Size.Count >= How.lanes() &&
        std::ranges::none_of(P.Groups, [&](const Features::ReferenceGroup &S) {
          return S.IsRead && !S.IsFleeting && isWritten(S.Array);
        }))
      return Each.cycles() / 2;
    double MaskedStore =
        Hw.HasMaskedAccess
            ? std::min<double>(Hw.MaskedStoreCycles, StoreByHalves)
            : 3 * How.VectorLength;
    double Masked = AllStores * MaskedStore;
    // Under a mask, strided lanes go to memory one by one, in every iteration.
    if (!(Looped & Lane))
      Masked += (MaskedLaneCycles * StridedCells +
                 (isShort() ? Stores * (MaskedStore - 1) : 0)) *
                executions(How.Loops.size()) / executions(How.FirstInTile);
    return Looped & Lane ? Masked + MaskedLaneCycles * StridedCells
                         : Masked * std::min(1.0, How.lanes() / D.Size.Count);
  }

  double packingCycles() const {
    double Sum = 0;
    for (const Mapping::Pack &Pack : How.Packs) {
      const Features::Work &W = P.Nodes[Pack.Node];
      std::vector<double> Inside = extentsInside(P, How, Pack.Scope);
      double Elements = 1;
      for (unsigned A = 0; A < P.Rank; ++A)
        if (W.Varies & bit(A))
          Elements *= Inside[A];
      unsigned Along = W.Varies & Lane ? *How.LaneAxis : How.Loops.back().Axis;
      double Cycles = 2.0 / How.VectorLength;
      forEachOperand(Pack.Node, [&](const Features::Work &Inner) {
        const Features::ReferenceGroup *S =
            Inner.Group ? &P.Groups[*Inner.Group] : nullptr;
        if (S && !S->isContiguous(Along))
          Cycles += !(W.Varies & Lane) && Copy && S->isContiguous(*How.CopyAxis)
                        ? 0.2
                        : 0.6;
      });
      Sum += executions(Pack.Scope) * (Elements * Cycles + 4 * TileEntry);
    }
    return Sum;
  }

  template <typename Visitor>
  void forEachOperand(unsigned Root, Visitor Visit) const {
    std::vector<bool> IsBelow(Root + 1);
    IsBelow[Root] = true;
    for (unsigned N = Root + 1; N-- > 0;)
      if (IsBelow[N]) {
        Visit(P.Nodes[N]);
        for (unsigned Operand : P.Nodes[N].Operands)
          IsBelow[Operand] = true;
      }
  }

  const Features &P;
  const Mapping &How;
  const Machine &Hw;
  AxisMask Lane = 0, Copy = 0, Looped = 0;
  bool Clashes = false, ThroughMemory = false;
  /// For each stream: whether only the fills of packed buffers read it.
  std::vector<bool> IsPacked;
  /// For each iteration of the tile's loops, and once around them.
  Demand Each, Once;
  /// Vector registers for accumulators, for values that could be reloaded and
  /// for those that pass between statements; and scalar ones for addresses.
  double Held = 0, Passing = 0, Handed = 0, Pointers = 0;
  double Stores = 0, AllStores = 0, Rows = 0, RowsOfOne = 0, StridedCells = 0;
  /// The operations that every point repeats.
  unsigned Chains = 0;
  std::set<ValueName> Inverted;
  std::set<const std::vector<Expr> *> Loops;
};

} // namespace

double cyclesOf(const Features &P, const Mapping &How, const Machine &Hw,
                double Enough) {
  return Estimator(P, How, Hw).run(Enough);
}

} // namespace facet
