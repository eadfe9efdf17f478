// Estimates the cycles of a register tile from its busiest resource:
// arithmetic, loads, stores, instruction issue, or a chain of dependent
// operations. The figures are those of recent x86 and Arm cores, which differ
// little at this grain: two arithmetic and two load units, one store, and four
// to six issues.

#include "cost/Cost.h"

#include "cost/Calls.h"
#include "cost/Divisions.h"
#include "cost/MappedNest.h"

#include <algorithm>
#include <cmath>

namespace facet {
namespace {

constexpr double StoreToLoad = 6, ShuffleLatency = 3;
/// Rows that a loop can walk before they evict one another from a cache set.
constexpr double RowsAtOnce = 8;
constexpr double ScalarRegisters = 12, ScalarChoiceCycles = 2;
/// So many vectors hide a sum's latency where each lane walks its own row. More
/// only spill: a column of LU by dot products took this much longer on Zen 3.
constexpr double MostStridedVectors = 3, CrowdedRows = 1.3;
/// An iteration of a product whose sums go through the stack, on Zen 3.
constexpr double SpilledSumCycles = 20;
/// Estimated from profiles of products of size 10 to 32, on Zen 5.
constexpr double MaskCycles = 8;
constexpr double MaskedLaneCycles = 2, StoreByHalves = 5;

class Estimator : MappedNest, Tally {
public:
  explicit Estimator(const MappedNest &N)
      : MappedNest(N), IsPacked(P.Groups.size(), true) {}

  double run(double Enough) {
    addNodes();
    for (unsigned S = 0; S < P.Groups.size(); ++S)
      if (!IsPacked[S] && !P.Groups[S].IsFleeting)
        addAccesses(*this, P.Groups[S], *this);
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

    double Iteration = sievedCycles(*this, std::max(Each.cycles(), latency()));
    if (!How.IsByLlvm && Held + besideSums(Working) > Hw.VectorRegisters)
      Iteration = std::max(Iteration, SpilledSumCycles);
    Iteration += std::max(Pointers - RowsAtOnce, 0.0) * 0.15;
    if (StridedCells && How.Vectors > MostStridedVectors &&
        Pointers > ScalarRegisters)
      Iteration *= CrowdedRows;
    if (P.IsRagged)
      Iteration = 2 * Iteration + Stores * Hw.MaskedStoreCycles;
    double Tiles = executions(How.FirstInTile);
    double Entry = Once.cycles() + (How.IsByLlvm ? 8 : TileEntry) +
                   edgeCycles() + maskCycles();
    double Compute = executions(How.Loops.size()) * Iteration + Tiles * Entry +
                     packingCycles(*this);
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

  /// The registers that a tile full of sums needs for what its points share.
  /// Where they do not suffice, it is the sums that LLVM spills.
  double besideSums(double Working) const {
    if (!Lane || !Copy || 2 * Held < Hw.VectorRegisters)
      return 0;
    std::set<unsigned> OfLanes, OfCopies, Constants, Parts;
    for (unsigned N : AtEachPoint) {
      const Features::Work &W = P.Nodes[N];
      Parts.insert(W.Part);
      for (unsigned Operand : W.Operands)
        if (const Features::Work &Own = P.Nodes[Operand];
            Own.Node->Kind == Expr::Input)
          Constants.insert(Operand);
        else if (Own.IsSteady && (Own.Varies & (Lane | Copy)) == Lane)
          OfLanes.insert(Operand);
        else if (Own.IsSteady && (Own.Varies & (Lane | Copy)) == Copy)
          OfCopies.insert(Operand);
      // An absolute value takes a mask.
      if (W.Node->Class == OpClass::Simple && W.Operands.size() == 1 &&
          W.Node->Type.Kind == ValueType::Float)
        Constants.insert(P.Nodes.size());
    }
    // Several statements run copy by copy, and one step by step.
    if (Parts.size() > 1)
      Working =
          OfLanes.size() * How.Vectors + OfCopies.size() + 1 + (Chains > 1);
    return Working + Constants.size();
  }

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
      if (Lane && Copy && W.Node->Kind == Expr::Op && (W.Varies & Looped) &&
          !(~W.Varies & (Lane | Copy)))
        AtEachPoint.push_back(N);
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
      // A choice between reals that the lanes share becomes a branch.
      if (W.Node->Chooses && W.Operands.size() == 3 && IsFloat && Lane &&
          Lanes == 1)
        Cycles = ScalarChoiceCycles;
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
      if (Lanes > 1 && !How.IsByLlvm && W.Node->mayUseMultiplier() &&
          !(P.Nodes[W.Operands[1]].Varies & Lane))
        Cycles = MultiplierCycles + (P.Nodes[W.Operands[1]].Varies & Looped
                                         ? 2 * IntegerDivideCycles
                                         : 0);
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

  double latency() const {
    if (How.Loops.empty())
      return 0;
    unsigned Innermost = How.Loops.back().Axis;
    // Where cells slide, the chain's operations wait for ports that the rest of
    // the vector keeps busy: a second vector took no longer on Zen 5.
    constexpr double SlidingChain = 2;
    if (P.IsWavefront)
      return (P.Latency + ShuffleLatency) * How.Copies *
             (std::ranges::any_of(P.Groups,
                                  [](const Features::ReferenceGroup &S) {
                                    return S.IsWritten && S.lag();
                                  })
                  ? SlidingChain
                  : 1);
    if (!P.Axes[Innermost].Carries)
      return 0;
    double Chain = P.Latency * (Copy & bit(Innermost) ? How.Copies : 1);
    // Where each copy waits for the last too, only two iterations overlap.
    if (Copy && P.Axes[*How.CopyAxis].Carries)
      Chain = std::max(Chain, P.Latency * How.Copies / 2);
    // LLVM passes a stored value on to the next iteration in a register.
    return Chain + (ThroughMemory && !How.IsByLlvm ? StoreToLoad : 0);
  }

  /// A tile that is cut along its lanes or its copies first makes a mask for
  /// each of its vectors.
  double maskCycles() const {
    if (!Lane || !Copy || How.IsByLlvm || (Looped & (Lane | Copy)))
      return 0;
    double Full = 1;
    for (unsigned A : {*How.LaneAxis, *How.CopyAxis})
      if (double Count = P.Axes[A].Size.Count, Step = How.stepOf(A);
          !isExact(A) || std::fmod(Count, Step) != 0)
        Full *= std::max(1 - Step / (Count + Step / 2), 0.0);
    return (1 - Full) * How.Vectors * How.Copies * MaskCycles;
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

  /// For each stream: whether only the fills of packed buffers read it.
  std::vector<bool> IsPacked;
  /// The operations that every point repeats.
  unsigned Chains = 0;
  /// The nodes of those in the loops, for a tile with lanes and copies.
  std::vector<unsigned> AtEachPoint;
  std::set<ValueName> Inverted;
  std::set<const std::vector<Expr> *> Loops;
};

} // namespace

double cyclesOf(const Features &P, const Mapping &How, const Machine &Hw,
                double Enough) {
  return Estimator({P, How, Hw}).run(Enough);
}

} // namespace facet
