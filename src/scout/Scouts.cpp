// A stencil on a large grid walks along dozens of rows at once, each a few
// lines long. A CPU's prefetcher cannot follow them all, so the loop waits for
// each line. Its scout asks for them early:
//
//   if (Pace.Left < 0) decide(&Pace);
//   Pace.Left -= trips * streams;
//   for (i...) { if (Pace.IsOn) { prefetch(&a[i + 96]); ... } body }
//
// A prefetch changes no value and cannot fault, so nothing needs a model or a
// guard. It does take time where the data is near already, which is why it is
// timed as the loop runs (runtime/Scout.cpp). LLVM vectorises no loop that
// prefetches, so the scout is added afterwards. A second copy of the loop would
// save the test, but its pointers would crowd the registers of the loops round.

#include "scout/Scouts.h"

#include "emit/Prefetch.h"
#include "emit/Runtime.h"
#include "emit/Trace.h"
#include "runtime/Scout.h"
#include "scout/Streams.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace facet {
namespace {

/// Its value numbers the source's loop, and is 0 once that has been dealt with.
constexpr const char *ScoutMark = "facet.scout";
/// In one loop, and in all those of its sweep, which take turns row by row. A
/// lighter body would notice the scout's tests on small data.
constexpr unsigned LeastStreams = 2, LeastInSweep = 6;
/// With shorter steps, each line would be asked for many times.
constexpr int64_t LeastStep = 32;
/// On Zen 5, all from 512 to 2048 gain alike.
constexpr int64_t BytesAhead = 768;

bool takesLongSteps(const Stream &S) { return std::abs(S.Step) >= LeastStep; }

struct Scouted {
  llvm::Loop *Original;
  int Number;
  SmallVector<Stream> Streams;
  /// The prefetches of one run of the loop.
  Value *Work = nullptr;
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

class Builder {
public:
  Builder(Function &Fn, FunctionAnalysisManager &Analyses, const Options &Opts)
      : Fn(Fn), Opts(Opts), Loops(Analyses.getResult<LoopAnalysis>(Fn)),
        Dominators(Analyses.getResult<DominatorTreeAnalysis>(Fn)),
        Evolution(Analyses.getResult<ScalarEvolutionAnalysis>(Fn)),
        B(Fn.getContext()) {}

  void consider(llvm::Loop &L, int Number) {
    SmallVector<Stream> Streams;
    if (mayScout(L))
      copy_if(streamsOf(L, Evolution), std::back_inserter(Streams),
              takesLongSteps);
    if (Streams.size() >= LeastStreams)
      All.push_back({&L, Number, std::move(Streams)});
  }

  SmallVector<llvm::Loop *> build(const Machine &Hw) {
    dropRemainders(All);
    erase_if(All, [&](Scouted &S) { return !countWork(S); });
    if (!All.empty())
      setPace(Hw);
    for (const Scouted &S : All)
      addScout(S);
    return map_to_vector(All, std::mem_fn(&Scouted::Original));
  }

private:
  bool countWork(Scouted &S) {
    llvm::Loop *L = S.Original;
    simplifyLoop(L, &Dominators, &Loops, &Evolution, nullptr, nullptr, false);
    const SCEV *Turns = Evolution.getBackedgeTakenCount(L);
    if (!L->isLoopSimplifyForm() || isa<SCEVCouldNotCompute>(Turns))
      return false;
    Type *Long = B.getInt64Ty();
    const SCEV *Work = Evolution.getMulExpr(
        Evolution.getAddExpr(Evolution.getTruncateOrZeroExtend(Turns, Long),
                             Evolution.getOne(Long)),
        Evolution.getConstant(Long, S.Streams.size()));
    Instruction *Before = L->getLoopPreheader()->getTerminator();
    SCEVExpander Expander(Evolution, "", false);
    if (!Expander.isSafeToExpandAt(Work, Before))
      return false;
    B.SetInsertPoint(Before);
    S.Work = B.CreateFreeze(Expander.expandCodeFor(Work, Long, Before));
    return true;
  }

  /// As late as serves all the loops, so that a quick return pays nothing.
  void setPace(const Machine &Hw) {
    BasicBlock *Start = All[0].Original->getHeader();
    for (const Scouted &S : All)
      Start =
          Dominators.findNearestCommonDominator(Start, S.Original->getHeader());
    while (Loops.getLoopFor(Start))
      Start = Dominators[Start]->getIDom()->getBlock();
    B.SetInsertPoint(Fn.getEntryBlock().getFirstInsertionPt());
    Pace = B.CreateAlloca(
        ArrayType::get(B.getInt64Ty(), sizeof(scout::Pace) / sizeof(int64_t)));
    B.SetInsertPoint(Start->getTerminator());
    // Less than the second cache holds may well be in it.
    B.CreateStore(B.getInt64(Hw.SecondCache / CacheLine), Pace);
    B.CreateStore(B.getInt32(0), isOnAddress());
  }

  Value *isOnAddress() {
    return B.CreatePtrAdd(Pace, B.getInt64(offsetof(scout::Pace, IsOn)));
  }
  Value *isOn() {
    return B.CreateIsNotNull(B.CreateLoad(B.getInt8Ty(), isOnAddress()));
  }

  /// Counts the decisions that let the scouts run, and the others.
  void trace(const DebugLoc &Place) {
    Instruction *On = nullptr, *Off = nullptr;
    DomTreeUpdater Updater(Dominators, DomTreeUpdater::UpdateStrategy::Eager);
    SplitBlockAndInsertIfThenElse(isOn(), B.GetInsertPoint(), &On, &Off,
                                  nullptr, &Updater, &Loops);
    addTrace(
        *On->getParent(), {Off->getParent()},
        {{"prefetching was being timed, or showed no gain", Off->getParent()}},
        Place, "scout");
  }

  void keepPace(const Scouted &S) {
    Instruction *End = S.Original->getLoopPreheader()->getTerminator();
    DebugLoc Place = S.Original->getStartLoc();
    auto MoveTo = [&](Instruction *Next) {
      B.SetInsertPoint(Next);
      B.SetCurrentDebugLocation(Place);
    };
    MoveTo(End);
    DomTreeUpdater Updater(Dominators, DomTreeUpdater::UpdateStrategy::Eager);
    MoveTo(SplitBlockAndInsertIfThen(
        B.CreateIsNeg(B.CreateLoad(B.getInt64Ty(), Pace)), End, false,
        MDBuilder(B.getContext()).createUnlikelyBranchWeights(), &Updater,
        &Loops));
    callRuntime(B, "scout.decide", B.getVoidTy(), Pace);
    if (Opts.Trace)
      trace(Place);
    MoveTo(End);
    B.CreateStore(B.CreateSub(B.CreateLoad(B.getInt64Ty(), Pace), S.Work),
                  Pace);
  }

  void addScout(const Scouted &S) {
    keepPace(S);
    BasicBlock *Header = S.Original->getHeader();
    DebugLoc Place = S.Original->getStartLoc();
    B.SetInsertPoint(Header->getFirstInsertionPt());
    B.SetCurrentDebugLocation(Place);
    DomTreeUpdater Updater(Dominators, DomTreeUpdater::UpdateStrategy::Eager);
    Value *IsOn = isOn();
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        IsOn, B.GetInsertPoint(), false,
        MDBuilder(B.getContext()).createUnlikelyBranchWeights(), &Updater,
        &Loops));
    B.SetCurrentDebugLocation(Place);
    DenseMap<Value *, Value *> Copies;
    for (const Stream &Row : S.Streams)
      if (Value *Address = recompute(Row.Address, *S.Original, Copies))
        prefetchLine(
            B, B.CreatePtrAdd(Address, B.getInt64(Row.Step > 0 ? BytesAhead
                                                               : -BytesAhead)));
  }

  /// Sharing a value with the body would keep it in a register for longer.
  /// Returns null if it cannot be had at the start of an iteration.
  Value *recompute(Value *V, const llvm::Loop &L,
                   DenseMap<Value *, Value *> &Copies) {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || !L.contains(I) || I->getParent() == L.getHeader())
      return V;
    if (auto [It, IsNew] = Copies.try_emplace(V); !IsNew)
      return It->second;
    if (I->mayReadFromMemory() || !isSafeToSpeculativelyExecute(I))
      return nullptr;
    SmallVector<Value *> Operands = map_to_vector(
        I->operand_values(), [&](Value *X) { return recompute(X, L, Copies); });
    if (is_contained(Operands, nullptr))
      return nullptr;
    Instruction *Copy = B.Insert(I->clone());
    Copy->dropUBImplyingAttrsAndMetadata();
    for (auto [N, X] : enumerate(Operands))
      Copy->setOperand(N, X);
    return Copies[V] = Copy;
  }

  Function &Fn;
  const Options &Opts;
  LoopInfo &Loops;
  DominatorTree &Dominators;
  ScalarEvolution &Evolution;
  IRBuilder<> B;
  SmallVector<Scouted, 0> All;
  Value *Pace = nullptr;
};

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
  Builder Scouts(Fn, Analyses, Opts);
  for (llvm::Loop *L :
       Analyses.getResult<LoopAnalysis>(Fn).getLoopsInPreorder())
    if (int Number = getIntLoopAttribute(L, ScoutMark)) {
      addStringMetadataToLoop(L, ScoutMark, 0);
      Scouts.consider(*L, Number);
    }
  return Scouts.build(Hw);
}

} // namespace facet
