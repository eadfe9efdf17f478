// A thread's share of a collapsed nest starts and ends anywhere:
//
//   . . . . . A A A
//   B B B B B B B B
//   B B B B B B B B
//   C C . . . . . .
//
// Such a range is a sequence of boxes, and each box is a plain nest. So the
// loop gets another round it, and becomes a region that is entered once for
// each box:
//
//   for (t = first; t <= last; t++) ...
//   =>   for (left = last - first + 1; left != 0; left -= size)
//          for (the next size values of t) ...
//
// Any sizes give the same iterations in the same order. That they make a box is
// for the guard to check. The outer loop goes again if no fast version is made.

#include "detect/Boxes.h"

#include "detect/Chunks.h"
#include "detect/Endings.h"
#include "detect/Instructions.h"
#include "detect/Region.h"
#include "support/Boxes.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace facet {
namespace {

constexpr const char *BoxingMark = "facet.boxing";

/// A loop that may be part of a larger nest must stay as it is.
bool startsRegion(const Loop &L, const LoopInfo &Loops,
                  const DominatorTree &Dominators) {
  const Loop *Parent = L.getParentLoop();
  if (!Parent)
    return true;
  if (std::optional<uint64_t> Chunk = chunkTakenBy(*Parent, Loops, Dominators))
    return *Chunk >= boxes::LeastIterations;
  return any_of(Parent->blocks(), [&](const BasicBlock *Block) {
    return !L.contains(Block) && any_of(*Block, [](const Instruction &I) {
      return isa<CallBase>(I) && screen(I);
    });
  });
}

struct Wanted {
  Loop *L;
  Digits Of;
  Ending End;
  Value *First;
};

std::optional<Wanted> prepare(Loop &L, FunctionAnalysisManager &Analyses) {
  Function &Fn = *L.getHeader()->getParent();
  std::optional<Digits> D = anyDigitsOf(L);
  BasicBlock *Before = L.getLoopPredecessor();
  if (!D || !Before || !isa<BranchInst>(Before->getTerminator()) ||
      !L.getHeader()->hasNPredecessors(2) || !isCollapsed(L) ||
      !startsRegion(L, Analyses.getResult<LoopAnalysis>(Fn),
                    Analyses.getResult<DominatorTreeAnalysis>(Fn)))
    return std::nullopt;
  auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(Fn);
  const auto *Counter = dyn_cast<SCEVAddRecExpr>(Evolution.getSCEV(D->Counter));
  std::optional<Ending> End = endingOf(L, Analyses.getResult<AAManager>(Fn));
  if (!Counter || !End)
    return std::nullopt;
  if (std::optional<Digits> Whole = wholeDigitsOf(L);
      Whole && Whole->HasWholeRows && Counter->getStart()->isZero())
    return std::nullopt;
  // Beside an outer loop's counter, an expansion would add one of its own.
  SCEVExpander Expander(Evolution, "");
  Expander.disableCanonicalMode();
  Instruction *At = Before->getTerminator();
  if (!Expander.isSafeToExpandAt(Counter->getStart(), At))
    return std::nullopt;
  return Wanted{&L, std::move(*D), *End,
                Expander.expandCodeFor(Counter->getStart(), nullptr, At)};
}

Boxing wrap(Wanted W, AAResults &Aliases) {
  Loop &L = *W.L;
  BasicBlock *Header = L.getHeader(), *Latch = L.getLoopLatch(),
             *Before = L.getLoopPredecessor();
  auto *Back = cast<BranchInst>(Latch->getTerminator());
  BasicBlock *After = Back->getSuccessor(Back->getSuccessor(0) == Header);
  SmallVector<PHINode *> Counters, Loaded, Carried;
  for (PHINode &Phi : Header->phis())
    (countsUp(Phi, L) ? Counters
     : isa<LoadInst>(Phi.getIncomingValueForBlock(Before)) &&
             reloadOf(Phi, Aliases)
         ? Loaded
         : Carried)
        .push_back(&Phi);

  IRBuilder<> B(Before->getTerminator());
  B.SetCurrentDebugLocation(placeOf(L));
  Type *Word = B.getInt64Ty();
  Value *Last = W.End.bound(B, L);
  Value *Total = B.CreateAdd(
      B.CreateZExt(B.CreateFreeze(W.End.steps(B, Last)), Word), B.getInt64(1));
  Function *Fn = Header->getParent();
  auto *Top = BasicBlock::Create(B.getContext(), "facet.box", Fn, Header);
  auto *Bottom = BasicBlock::Create(B.getContext(), "facet.boxed", Fn,
                                    Latch->getNextNode());
  Before->getTerminator()->replaceSuccessorWith(Header, Top);
  Header->replacePhiUsesWith(Before, Top);
  Back->replaceSuccessorWith(After, Bottom);
  After->replacePhiUsesWith(Latch, Bottom);

  B.SetInsertPoint(Top);
  auto Carry = [&](Value *Initial) {
    PHINode *Phi = PHINode::Create(Initial->getType(), 2, "", Top->begin());
    Phi->addIncoming(Initial, Before);
    return Phi;
  };
  PHINode *Left = Carry(Total);
  Value *Done = B.CreateSub(Total, Left);
  auto Advanced = [&](Value *Start) {
    return B.CreateAdd(Start, B.CreateZExtOrTrunc(Done, Start->getType()));
  };
  for (PHINode *Phi : Counters)
    Phi->setIncomingValueForBlock(Top,
                                  Advanced(Phi->getIncomingValueForBlock(Top)));
  for (PHINode *Phi : Carried) {
    PHINode *Outer = Carry(Phi->getIncomingValueForBlock(Top));
    Outer->addIncoming(Phi->getIncomingValueForBlock(Latch), Bottom);
    Phi->setIncomingValueForBlock(Top, Outer);
  }
  // The clone then sees where such a bound or address comes from.
  SmallVector<std::pair<WeakVH, WeakVH>> Originals;
  for (PHINode *Phi : Loaded) {
    Use &Initial = Phi->getOperandUse(Phi->getBasicBlockIndex(Top));
    Value *New = B.Insert(cast<LoadInst>(Initial)->clone());
    // If an earlier nest loads it and gets versions, only uses are corrected.
    Originals.emplace_back(New, B.CreateFreeze(Initial));
    Initial = New;
  }
  Value *First = Advanced(W.First);
  auto *Size = cast<FreezeInst>(B.CreateFreeze(Left));
  Value *Rest = B.CreateSub(Left, Size);
  Left->addIncoming(Rest, Bottom);
  Value *Bound = B.CreateSub(Last, B.CreateZExtOrTrunc(Rest, Last->getType()));
  if (!L.isLoopInvariant(*W.End.Bound))
    Originals.emplace_back(Bound, W.End.Bound->get());
  *W.End.Bound = Bound;
  B.CreateBr(Header);

  B.SetInsertPoint(Bottom);
  BranchInst *Again = B.CreateCondBr(B.CreateIsNotNull(Rest), Top, After);
  Again->setMetadata(BoxingMark, MDNode::get(B.getContext(), {}));
  return {Header, std::move(W.Of), First, Size, Again, std::move(Originals)};
}

} // namespace

SmallVector<Boxing, 0> addBoxing(Function &Fn,
                                 FunctionAnalysisManager &Analyses) {
  SmallVector<BasicBlock *> Headers;
  for (Loop *L : Analyses.getResult<LoopAnalysis>(Fn).getLoopsInPreorder())
    Headers.push_back(L->getHeader());
  SmallVector<Boxing, 0> All;
  for (BasicBlock *Header : Headers)
    if (std::optional<Wanted> W =
            prepare(*Analyses.getResult<LoopAnalysis>(Fn).getLoopFor(Header),
                    Analyses)) {
      All.push_back(wrap(std::move(*W), Analyses.getResult<AAManager>(Fn)));
      Analyses.invalidate(Fn, PreservedAnalyses::none());
    }
  return All;
}

bool isBoxing(const Loop &L) {
  const Instruction *Back =
      L.getLoopLatch() ? L.getLoopLatch()->getTerminator() : nullptr;
  return Back && Back->hasMetadata(BoxingMark) &&
         Back->getSuccessor(0) == L.getHeader();
}

void removeBoxing(const Boxing &Around) {
  BasicBlock *Top = Around.Size->getParent(),
             *Bottom = Around.Again->getParent();
  // A gang's fast version may take the new value too, and then still needs it.
  for (const auto &[New, Own] : Around.Originals)
    if (New && Own && New->hasOneUse())
      New->replaceAllUsesWith(
          isa<FreezeInst>(Own) ? cast<User>(Own)->getOperand(0) : &*Own);
  Value *Left = Around.Size->getOperand(0);
  Around.Size->replaceAllUsesWith(Left);
  Around.Size->eraseFromParent();
  Around.Again->setMetadata(BoxingMark, nullptr);
  SmallVector<WeakTrackingVH> Unused{Around.Again->getCondition()};
  Around.Again->setCondition(ConstantInt::getFalse(Top->getContext()));
  ConstantFoldTerminator(Bottom);
  for (Instruction &I : *Top)
    append_range(Unused, I.operand_values());
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
  SimplifyInstructionsInBlock(Top);
  for (BasicBlock *Empty : {Top, Bottom})
    if (Empty->size() == 1)
      TryToSimplifyUncondBranchFromEmptyBlock(Empty);
}

} // namespace facet
