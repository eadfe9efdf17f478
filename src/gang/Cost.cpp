// Both sides run the same operations in the same order, so each is weighed by
// the sum of its operations' shares of a cycle. The gang pays for its loads and
// stores lane by lane unless they lie side by side, and for both sides of a
// branch on data.

#include "gang/Gang.h"

#include "cost/Calls.h"
#include "cost/Cost.h"
#include "cost/Divisions.h"
#include "detect/Candidates.h"
#include "detect/Instructions.h"
#include "gang/LoopForms.h"
#include "gang/Scan.h"

#include <cmath>

using namespace llvm;

namespace facet {
namespace {

/// Where the source does not say: of a counted loop, and one that ends on data.
constexpr double UsualTrips = 24, DivergentTrips = 8;
/// What a stretch costs the guard at each visit, and a pair of stretches once.
constexpr double StretchCycles = 14, PairCycles = 2, CallCycles = 300;
/// A zone is rehearsed, and ends in a gang that is not full.
constexpr double ZoneCycles = 50, GangsPerZone = 2, EdgeShare = 0.1;
constexpr double LoadCycles = 0.25, StoreCycles = 0.5;
/// Moving a cell to or from the far caches takes both sides this long.
constexpr double TrafficCycles = 0.25;
/// A branch on data is missed now and then.
constexpr double MissedBranchCycles = 3;
/// From a store to a load of the same cell.
constexpr double Forwarding = 6;
/// A load of one vector, its test, and a share of those at the edges.
constexpr double NearbyCycles = 2.5;
constexpr double ClearGain = 1.25;
constexpr unsigned FewAccesses = 12, MostLanes = 16, MostVectors = 4;

/// The times that a block runs for one iteration, and for one gang.
struct Frequency {
  double Source = 0, Gang = 0;
};

DenseMap<const BasicBlock *, Frequency> frequenciesOf(const Gang &G) {
  Clone &C = G.C;
  LoopForms Counters(C);
  ScalarEvolution &Forms = Counters.Forms;
  auto TripsOf = [&](const llvm::Loop *L) {
    unsigned Most = Forms.getSmallConstantMaxTripCount(L);
    double Usual = G.Values.diverges(L) ? DivergentTrips : UsualTrips;
    return Forms.getSmallConstantTripCount(L) || (Most && Most < Usual) ? Most
                                                                        : Usual;
  };
  DenseMap<const BasicBlock *, Frequency> Of;
  Of[G.Values.L.getHeader()] = {1, 1};
  for (BasicBlock *Block : G.Values.Blocks) {
    const llvm::Loop *L = C.Loops.getLoopFor(Block);
    if (L != &G.Values.L && L->getHeader() == Block) {
      // All lanes wait for the slowest.
      Of[Block].Source *= TripsOf(L);
      Of[Block].Gang *= TripsOf(L) * (G.Values.diverges(L) ? 1.6 : 1);
    }
    Frequency Own = Of[Block];
    if (L != &G.Values.L || Block != L->getHeader())
      Own.Gang = Of[Block].Gang = std::min(Own.Gang, Of[L->getHeader()].Gang);
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    for (BasicBlock *Next : successors(Block)) {
      if (!G.Values.L.contains(Next) || Next == L->getHeader())
        continue;
      Frequency Edge = Own;
      if (!L->contains(Next)) {
        SmallVector<BasicBlock *> Exits;
        L->getExitingBlocks(Exits);
        Edge = Of[L->getLoopPreheader()];
        Edge.Source /= static_cast<double>(Exits.size());
      } else if (Branch->isConditional() && !L->isLoopExiting(Block)) {
        // A test that a loop has any trips mostly passes.
        auto OpensLoop = [&](BasicBlock *To) {
          return To->getSingleSuccessor() &&
                 C.Loops.isLoopHeader(To->getSingleSuccessor()) &&
                 To->getSingleSuccessor() != L->getHeader();
        };
        bool Varies = G.Values.varies(Branch->getCondition());
        double Share = Varies || count_if(successors(Block), OpensLoop) != 1
                           ? 0.5
                           : OpensLoop(Next);
        // A test of the counter mostly marks off an edge, and the rest goes on.
        auto IsEdge = [&](BasicBlock *To) {
          return To->getSinglePredecessor() && any_of(*To, IsaPred<StoreInst>);
        };
        if (!Varies && G.Values.ByZone.contains(Branch->getCondition()) &&
            count_if(successors(Block), IsEdge) == 1)
          Share = IsEdge(Next) ? EdgeShare : 1 - EdgeShare;
        Edge = {Own.Source * Share, Own.Gang * (Varies ? 1 : Share)};
      }
      Of[Next].Source += Edge.Source;
      Of[Next].Gang += Edge.Gang;
    }
  }
  return Of;
}

double operationCycles(const Expr &Op, unsigned Lanes, const Machine &Hw) {
  double Registers =
      std::max(1.0, double(Lanes) * Op.Type.Bits / Hw.VectorBits);
  switch (Op.Class) {
  case OpClass::Free:
    return 0;
  case OpClass::Divide:
    return dividerCycles(Op.Type.Bits, Lanes, Hw);
  case OpClass::IntegerDivide:
    return 8.0 * Lanes;
  case OpClass::Call:
    return Op.IsRare ? 0 : callCycles(Op, Lanes, {.IsByLlvm = Lanes == 1}, Hw);
  default:
    // Half as many units take 512 bits.
    return Lanes > 1 ? (Hw.VectorBits > 256 ? 0.55 : 0.4) * Registers
           : Op.Type.Kind == ValueType::Float ? 0.4
                                              : 0.15;
  }
}

double accessCycles(const Gang &G, const Instruction &I, unsigned Lanes,
                    const Machine &Hw) {
  bool IsStore = isa<StoreInst>(I), IsPrivate = G.Private.contains(&I),
       Moves = G.addressOf(I).Kind != LaneShape::Uniform;
  double Traffic = Moves ? Lanes * TrafficCycles : 0;
  if (IsPrivate && Moves)
    return Lanes == 1 ? 0.5 : Lanes * (IsStore ? 3 : 1.5);
  if (Lanes == 1 || !(Moves || IsPrivate))
    return Traffic + (IsStore ? StoreCycles : LoadCycles);
  if (IsPrivate || (G.isContiguous(I) &&
                    (Hw.canMask(bytesOf(I)) ||
                     (G.HasFullCopy && !G.Values.isMasked(I.getParent())))))
    return Traffic +
           std::max(1.0, 8.0 * Lanes * bytesOf(I) / Hw.VectorBits) *
               ((IsStore ? 0.5 : 0) + (Hw.VectorBits > 256 ? 1 : 0.5));
  if (G.Nearby.contains(&I) && Hw.canMask(bytesOf(I)))
    return Traffic + NearbyCycles;
  const Bundle *Own = G.bundleOf(I, Lanes);
  double Share = Own ? 1.2 / static_cast<double>(Own->Members.size()) : 1;
  return Traffic + Share * Lanes *
                       ((IsStore ? 1 : 0.7) +
                        (G.Values.isMasked(I.getParent()) ? 0.5 : 0));
}

double instructionCycles(const Gang &G, const Instruction &I, unsigned Lanes,
                         const Machine &Hw) {
  if (isa<LoadInst, StoreInst>(I))
    return accessCycles(G, I, Lanes, Hw);
  auto It = G.Operations.find(&I);
  if (It == G.Operations.end())
    return 0;
  unsigned Own = G.Values.varies(&I) ? Lanes : 1;
  return Own > 1 && It->second.mayUseMultiplier() &&
                 !G.Values.varies(I.getOperand(1))
             ? MultiplierCycles
             : operationCycles(It->second, Own, Hw);
}

double blockCycles(const Gang &G, const BasicBlock &Block, unsigned Lanes,
                   const Machine &Hw) {
  double Cycles = 0.5;
  for (const Instruction &I : Block)
    if (Lanes == 1 || !G.Serial.has(&I))
      Cycles += instructionCycles(G, I, Lanes, Hw);
  if (Lanes > 1)
    return G.Values.isMasked(&Block) ? 1.2 * Cycles + 2 : Cycles;
  const auto *Branch = cast<BranchInst>(Block.getTerminator());
  bool IsOnData = Branch->isConditional() && !G.Values.L.isLoopLatch(&Block) &&
                  G.Values.varies(Branch->getCondition());
  auto [Loads, Stores] = G.C.Merged.lookup(&Block);
  return Cycles + Loads * LoadCycles + Stores * StoreCycles +
         (IsOnData ? MissedBranchCycles : 0);
}

/// Whether each trip of the inner loop waits for the one before.
bool carriesChain(const Gang &G, const llvm::Loop &L) {
  SmallPtrSet<const Value *, 8> Loaded;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst>(I))
        Loaded.insert(objectOf(I));
      else if (isa<StoreInst>(I)
                   ? !L.isInnermost() && Loaded.contains(objectOf(I))
                   : isa<PHINode>(I) && Block == L.getHeader() &&
                         G.Values.varies(&I))
        return true;
  return false;
}

/// The cycles of an iteration's longest chain, through registers and private
/// arrays.
double chainCycles(const Gang &G,
                   const DenseMap<const BasicBlock *, Frequency> &Times) {
  DenseMap<const llvm::Loop *, double> Overlap{{&G.Values.L, 1}};
  DenseMap<const Value *, double> Ready;
  double Longest = 0;
  for (BasicBlock *Block : G.Values.Blocks) {
    const llvm::Loop *L = G.C.Loops.getLoopFor(Block);
    double Runs = Times.lookup(Block).Source;
    if (!Overlap.contains(L)) {
      double Trips =
          Runs / std::max(Times.lookup(L->getLoopPreheader()).Source, 1e-9);
      double Around = Overlap.lookup(L->getParentLoop());
      Overlap[L] = Around * (carriesChain(G, *L) ? 1 : std::max(Trips, 1.0));
    }
    // What a block stores is taken to be for the blocks after it.
    SmallVector<std::pair<const Value *, double>> Stored;
    for (Instruction &I : *Block) {
      double Start = isa<LoadInst>(I) ? Ready.lookup(G.Private.lookup(&I)) : 0;
      for (const Value *V : I.operand_values())
        if (G.Values.varies(V))
          Start = std::max(Start, Ready.lookup(V));
      auto It = G.Operations.find(&I);
      double Own = isa<StoreInst>(I)          ? Forwarding
                   : It == G.Operations.end() ? 0
                                              : latencyOf(It->second);
      Longest = std::max(Longest, Ready[&I] = Start + Own * Runs / Overlap[L]);
      if (const Value *Object = G.Private.lookup(&I);
          Object && isa<StoreInst>(I))
        Stored.emplace_back(Object, Ready[&I]);
    }
    for (auto [Object, Time] : Stored)
      Ready[Object] = std::max(Ready[Object], Time);
  }
  return Longest;
}

/// Short iterations hide each other's chains.
double withChain(double Work, double Chain) {
  constexpr double Window = 250, ShareOnChain = 0.6;
  return std::hypot(Work, ShareOnChain * Chain * std::min(1.0, Work / Window));
}

/// What the next iteration waits for in a block's part of the tail. Cells that
/// data picks are taken to differ.
double carriedCycles(const Gang &G, BasicBlock &Block) {
  DenseMap<const Value *, double> Ready;
  double Longest = 0;
  for (Instruction &I : Block) {
    if (!G.Serial.has(&I))
      continue;
    if (isa<PHINode>(I) ||
        (isa<LoadInst>(I) && !G.Values.varies(I.getOperand(0))))
      Ready[&I] = isa<LoadInst>(I) ? Forwarding : 0;
    else if (auto Op = G.Operations.find(&I); Op != G.Operations.end())
      for (const Value *V : I.operand_values())
        if (Ready.contains(V)) {
          double End = Ready.at(V) + latencyOf(Op->second);
          Ready[&I] = std::max(Ready.lookup(&I), End);
        }
    Longest = std::max(Longest, Ready.lookup(&I));
  }
  return Longest;
}

/// For one iteration. The vectors' work does not hide its chains.
double tailCycles(const Gang &G,
                  const DenseMap<const BasicBlock *, Frequency> &Times,
                  const Machine &Hw) {
  constexpr double EntryCycles = 2, StepCycles = 0.35;
  double Cycles = 0;
  for (const auto &[Block, Entry] : G.Serial.Entries) {
    double Own = StepCycles * static_cast<double>(Entry.Inputs.size()) +
                 (G.Values.isMasked(Block) ? MissedBranchCycles : 0);
    for (Instruction &I : *Block)
      if (auto It = G.Operations.find(&I); G.Serial.has(&I))
        Own += It == G.Operations.end() ? StepCycles
                                        : operationCycles(It->second, 1, Hw);
    Frequency Runs = Times.lookup(Block);
    Cycles += Runs.Source * std::max(Own, carriedCycles(G, *Block)) +
              Runs.Gang * EntryCycles;
  }
  return Cycles;
}

/// For one gang.
double dryCycles(const Gang &G, const BasicBlock &Block, unsigned Lanes,
                 const Machine &Hw) {
  constexpr double TestCycles = 1.5;
  double Cycles = 0;
  SmallPtrSet<const Value *, 8> Roots;
  for (const Instruction &I : Block) {
    if (G.Dry.contains(&I))
      Cycles += instructionCycles(G, I, Lanes, Hw);
    if (G.Watched.contains(&I) &&
        Roots.insert(I.getOperand(0)->stripInBoundsConstantOffsets()).second)
      Cycles += TestCycles * Lanes * 64 / Hw.VectorBits;
  }
  return Cycles;
}

double scanCycles(const Gang &G,
                  const DenseMap<const BasicBlock *, Frequency> &Times) {
  double Cycles = 0;
  for (BasicBlock *Block : G.Values.Blocks) {
    SmallPtrSet<const Value *, 8> Subscripts;
    for (const Stretch &S : stretchesOf(G, *Block))
      if (S.IsScanned)
        Subscripts.insert(subscriptOf(S, G.C));
    Cycles += 2 * Times.lookup(Block).Source * Subscripts.size();
  }
  return Cycles;
}

double setUpCycles(const Gang &G,
                   const DenseMap<const BasicBlock *, Frequency> &Times,
                   const Machine &Hw) {
  double Cycles = CallCycles, Stores = G.Arrays.size(), All = Stores;
  // A rehearsal may compute all that the iterations share.
  for (BasicBlock *Block : G.Values.Blocks)
    for (Instruction &I : *Block)
      if (auto It = G.Operations.find(&I);
          It != G.Operations.end() && !G.Values.varies(&I))
        Cycles += Times.lookup(Block).Gang * operationCycles(It->second, 1, Hw);
  for (BasicBlock &Block : G.C.function())
    if (G.C.inPreamble(&Block) || G.Values.L.contains(&Block))
      for (const Stretch &S : stretchesOf(G, Block)) {
        bool IsLocal = isa_and_present<AllocaInst>(S.Object);
        double Visits = Times.lookup_or(&Block, Frequency{1, 1}).Gang;
        Cycles +=
            Visits *
            (IsLocal ? 1 : StretchCycles + (S.IsPrivate ? S.Bytes / 4.0 : 0));
        double Share = S.IsPrivate ? 0 : std::min(Visits, 1.0);
        All += Share;
        Stores += S.IsStore ? Share : 0;
      }
  return Cycles + PairCycles * Stores * All;
}

} // namespace

double GangEstimate::gainAt(double Count) const {
  return Source * Count / (SetUp + Own * Lanes * std::ceil(Count / Lanes));
}

double GangEstimate::gainWhenLong() const {
  constexpr double LongCall = 300'000;
  return gainAt(std::max(UsualCount, LongCall / Source));
}

int64_t GangEstimate::leastCount() const {
  // The last gang may be nearly empty.
  double Saved = Source / ClearGain - Own;
  return Saved <= 0 ? INT32_MAX
                    : std::llround(std::min((SetUp + Own * Lanes) / Saved + 1,
                                            double(INT32_MAX)));
}

int64_t GangEstimate::leastRacedCount() const {
  // Most pairs of stretches are told apart at a glance.
  constexpr double Doubt = 8;
  GangEstimate Hopeful = *this;
  Hopeful.SetUp = std::max(SetUp / Doubt, CallCycles);
  return Hopeful.leastCount();
}

GangEstimate estimateGang(const Gang &G, const Machine &Hw,
                          const Speeds &Anyway) {
  DenseMap<const BasicBlock *, Frequency> Times = frequenciesOf(G);
  const Machine &Plain = Hw.ofSource();
  double Scalar = 0, Source = 0;
  unsigned Reals = 0, Doubles = 0;
  for (BasicBlock *Block : G.Values.Blocks) {
    double Speed = 1;
    for (const llvm::Loop *L = G.C.Loops.getLoopFor(Block); L;
         L = L->getParentLoop())
      Speed = std::max(Speed, Anyway.lookup(L->getHeader()));
    double Cycles = Times[Block].Source * blockCycles(G, *Block, 1, Plain);
    Scalar += Cycles;
    Source += Cycles / Speed;
    for (Instruction &I : *Block) {
      Reals += I.getType()->isFloatingPointTy();
      Doubles += I.getType()->isDoubleTy();
    }
  }
  // A constant such as 2.0 brings a few doubles into a body of floats.
  unsigned Bits = 2 * Doubles > Reals ? 64 : 32;
  double Chain = chainCycles(G, Times),
         Apart = scanCycles(G, Times) + tailCycles(G, Times, Hw);
  Source = withChain(Source, Chain * Source / Scalar);
  std::optional<GangEstimate> Best;
  // A small body leaves registers for several vectors, whose chains overlap.
  unsigned Most = Hw.VectorBits / Bits;
  if (G.Accesses.size() <= FewAccesses && G.Serial.Entries.empty() &&
      hasInnerChain(G.Values.L))
    Most = std::min(Most * MostVectors, MostLanes);
  for (unsigned Lanes = Hw.VectorBits / 64; Lanes <= Most; Lanes *= 2) {
    double Work = 0;
    for (BasicBlock *Block : G.Values.Blocks)
      Work += Times[Block].Gang * (blockCycles(G, *Block, Lanes, Hw) +
                                   dryCycles(G, *Block, Lanes, Hw));
    double Own = withChain(Work, 1.5 * Chain) / Lanes + Apart;
    // More lanes take more registers for their addresses, and more iterations.
    if (!Best || 1.3 * Own < Best->Own)
      Best = {Lanes, Source, Own,
              setUpCycles(G, Times, Hw) +
                  G.Values.Cuts.size() *
                      (ZoneCycles + GangsPerZone * Own * Lanes)};
  }
  return *Best;
}

} // namespace facet
