// A stencil on a large grid walks along dozens of rows at once, each a few
// lines long. A CPU's prefetcher cannot follow them all, so the loop waits for
// each line. Its scout is a copy of the nest that asks for them early:
//
//   for (i...) { prefetch(&a[k][j][i + 96]); ... body }
//
// LLVM vectorises no loop that prefetches. So the loops are marked with the
// other nests, and the copies are made once they have become vectors.

#include "scout/Scouts.h"

#include "scout/Copy.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace facet {
namespace {

/// Its value numbers the source's loop, and is 0 once that has been dealt with.
constexpr const char *ScoutMark = "facet.scout";
/// In one loop, and in all those of its sweep, which take turns row by row. A
/// CPU follows fewer by itself.
constexpr unsigned LeastStreams = 2, LeastInSweep = 6;
/// With shorter steps, each line would be asked for many times.
constexpr int64_t LeastStep = 32;
/// Of a loop whose bounds are data, and the most of any: a greater count is
/// that of a loop which does not run.
constexpr uint64_t UsualTrips = 64, MostTrips = 1 << 24;

bool takesLongSteps(const Stream &S) { return std::abs(S.Step) >= LeastStep; }

struct Scouted {
  llvm::Loop *Original;
  int Number;
  SmallVector<Stream> Streams;
  /// The nest round it that is copied.
  llvm::Loop *Nest;
};

/// A call would take far longer than a line does.
bool mayScout(const llvm::Loop &L) {
  return L.isInnermost() && !L.isOutermost() &&
         all_of(L.blocks(), [](const BasicBlock *Block) {
           return none_of(*Block, [](const Instruction &I) {
             const auto *Call = dyn_cast<CallBase>(&I);
             return Call && (!Call->getIntrinsicID() ||
                             Call->getIntrinsicID() == Intrinsic::prefetch);
           });
         });
}

/// LLVM leaves a main loop, and others with shorter steps for the row's end.
void dropRemainders(SmallVectorImpl<Scouted> &All) {
  using Key = std::pair<const llvm::Loop *, int>;
  auto KeyOf = [](const Scouted &S) {
    return Key(S.Original->getParentLoop(), S.Number);
  };
  auto StrideOf = [](const Scouted &S) { return std::abs(S.Streams[0].Step); };
  DenseMap<Key, int64_t> Longest;
  for (const Scouted &S : All)
    Longest[KeyOf(S)] = std::max(Longest[KeyOf(S)], StrideOf(S));
  erase_if(All,
           [&](const Scouted &S) { return StrideOf(S) < Longest[KeyOf(S)]; });
}

/// As much of the sweep as can be copied; null if not even two levels. A fourth
/// would only leave fewer runs to race.
llvm::Loop *nestWithin(const llvm::Loop &Sweep, const llvm::Loop &Inner) {
  llvm::Loop *Nest = nullptr;
  for (llvm::Loop *L = Inner.getParentLoop();
       L && Sweep.contains(L) && Inner.getLoopDepth() - L->getLoopDepth() < 3 &&
       isCopyable(*L);
       L = L->getParentLoop())
    Nest = L;
  return Nest;
}

/// Adds to the nest's preheader the bytes that the loop walks in all its runs.
Value *bytesWalkedBy(const Scouted &S, ScalarEvolution &Evolution) {
  Instruction *Before = S.Nest->getLoopPreheader()->getTerminator();
  IRBuilder<> B(Before);
  SCEVExpander Expander(Evolution, "", false);
  uint64_t EachTrip = 0;
  for (const Stream &Row : S.Streams)
    EachTrip += std::abs(Row.Step);
  Value *Bytes = B.getInt64(EachTrip);
  for (llvm::Loop *L = S.Original; L && S.Nest->contains(L);
       L = L->getParentLoop()) {
    const SCEV *Turns = Evolution.getBackedgeTakenCount(L);
    Value *Trips = B.getInt64(UsualTrips);
    if (!isa<SCEVCouldNotCompute>(Turns) &&
        Evolution.isLoopInvariant(Turns, S.Nest) &&
        Expander.isSafeToExpandAt(Turns, Before)) {
      Value *Count = B.CreateZExtOrTrunc(
          B.CreateFreeze(Expander.expandCodeFor(Turns, nullptr, Before)),
          B.getInt64Ty());
      Trips = B.CreateSelect(B.CreateICmpULT(Count, B.getInt64(MostTrips)),
                             B.CreateAdd(Count, B.getInt64(1)), B.getInt64(0));
    }
    Bytes = B.CreateMul(Bytes, Trips);
  }
  return Bytes;
}

/// The marked loops that are still worth a scout, each with the largest nest
/// that it shares with any other.
SmallVector<Scouted, 0> findMarked(LoopInfo &Loops, DominatorTree &Dominators,
                                   ScalarEvolution &Evolution) {
  SmallVector<Scouted, 0> All;
  for (llvm::Loop *L : to_vector(Loops))
    simplifyLoop(L, &Dominators, &Loops, &Evolution, nullptr, nullptr, false);
  for (llvm::Loop *L : Loops.getLoopsInPreorder()) {
    int Number = getIntLoopAttribute(L, ScoutMark);
    if (Number)
      addStringMetadataToLoop(L, ScoutMark, 0);
    if (!Number || !mayScout(*L))
      continue;
    SmallVector<Stream> Streams =
        filter_to_vector(streamsOf(*L, Evolution), takesLongSteps);
    if (Streams.size() >= LeastStreams)
      if (llvm::Loop *Nest = nestWithin(*sweepOf(*L, Streams, Evolution), *L))
        All.push_back({L, Number, std::move(Streams), Nest});
  }
  dropRemainders(All);
  for (Scouted &S : All)
    for (const Scouted &Other : All)
      if (Other.Nest->contains(S.Nest))
        S.Nest = Other.Nest;
  return All;
}

} // namespace

void orderScouts(const LoopInfo &Loops, ScalarEvolution &Evolution,
                 function_ref<bool(const llvm::Loop &)> MayRun) {
  unsigned Number = 0;
  for (llvm::Loop *Nest : Loops) {
    SmallVector<llvm::Loop *> All = Nest->getLoopsInPreorder();
    // This is a second run, on code that has been through LLVM's vectoriser.
    if (any_of(All, [](llvm::Loop *L) {
          return findOptionMDForLoop(L, ScoutMark) ||
                 findOptionMDForLoop(L, "llvm.loop.unroll.runtime.disable");
        }))
      continue;
    SmallVector<std::pair<llvm::Loop *, const llvm::Loop *>> Sweeps;
    DenseMap<const llvm::Loop *, size_t> Totals;
    for (llvm::Loop *L : All)
      if (mayScout(*L) && MayRun(*L))
        if (SmallVector<Stream> Own = streamsOf(*L, Evolution);
            Own.size() >= LeastStreams) {
          Sweeps.emplace_back(L, sweepOf(*L, Own, Evolution));
          Totals[Sweeps.back().second] += Own.size();
        }
    for (auto [L, Sweep] : Sweeps)
      if (Totals[Sweep] >= LeastInSweep)
        addStringMetadataToLoop(L, ScoutMark, ++Number);
  }
}

bool awaitsScouts(const Function &Fn) {
  return any_of(Fn, [](const BasicBlock &Block) {
    return findOptionMDForLoopID(
        Block.getTerminator()->getMetadata(LLVMContext::MD_loop), ScoutMark);
  });
}

SmallVector<llvm::Loop *> addScouts(Function &Fn,
                                    FunctionAnalysisManager &Analyses,
                                    const Machine &Hw, const Options &Opts) {
  auto &Loops = Analyses.getResult<LoopAnalysis>(Fn);
  auto &Dominators = Analyses.getResult<DominatorTreeAnalysis>(Fn);
  auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(Fn);
  SmallVector<Scouted, 0> All = findMarked(Loops, Dominators, Evolution);
  MapVector<llvm::Loop *, std::pair<SmallVector<Stream>, Value *>> Nests;
  for (const Scouted &S : All) {
    auto &[Streams, Bytes] = Nests[S.Nest];
    append_range(Streams, S.Streams);
    Value *Own = bytesWalkedBy(S, Evolution);
    IRBuilder<> B(S.Nest->getLoopPreheader()->getTerminator());
    Bytes = Bytes ? B.CreateAdd(Bytes, Own) : Own;
  }
  for (llvm::Loop *Nest : Nests.keys())
    formLCSSARecursively(*Nest, Dominators, &Loops, &Evolution);
  for (const auto &[Nest, Own] : Nests)
    addScout(*Nest, Own.first, Own.second, Hw, Opts);
  return map_to_vector(All, std::mem_fn(&Scouted::Original));
}

} // namespace facet
