// If-conversion, for branches that the model cannot describe as sets.
//
//   if (a[i] > 0) b[i] = x; else y = 1;   =>   p = a[i] > 0
//                                              b[i] = x when p
//                                              y = p ? y : 1
//
// The blocks between a branch and the point where its paths meet become one.
// What must not run on the other path gets a predicate, which the emitter turns
// into a mask.

#include "detect/Instructions.h"
#include "detect/Span.h"
#include "lift/Prepare.h"
#include "lift/Symbolic.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace facet {
namespace {

/// Control enters at Head, and runs through some of Arms to Join.
struct Diamond {
  BasicBlock *Head, *Join;
  /// In an order that has each block after its predecessors.
  std::vector<BasicBlock *> Arms;
};

using Numbering = DenseMap<BasicBlock *, unsigned>;

/// The smallest diamond around the block's branch, if one fits in a single
/// iteration of its loop and has no loop in it.
std::optional<Diamond> diamondAround(BasicBlock *Head, const Clone &C,
                                     const Numbering &Number) {
  Loop *L = C.Loops.getLoopFor(Head);
  std::map<unsigned, BasicBlock *> Open;
  Diamond D{Head};
  for (BasicBlock *Block = Head;;) {
    for (BasicBlock *Next : successors(Block)) {
      if (C.Loops.getLoopFor(Next) != L || C.Loops.isLoopHeader(Next) ||
          isSideExit(C, Next))
        return std::nullopt;
      Open[Number.lookup(Next)] = Next;
    }
    if (Open.empty())
      return std::nullopt;
    Block = Open.begin()->second;
    Open.erase(Open.begin());
    if (Open.empty()) {
      D.Join = Block;
      break;
    }
    D.Arms.push_back(Block);
  }
  for (BasicBlock *Arm : D.Arms)
    if (!C.Dominators.dominates(Head, Arm)) {
      BasicBlock *Higher = C.Dominators.findNearestCommonDominator(Head, Arm);
      if (C.Loops.getLoopFor(Higher) != L)
        return std::nullopt;
      std::optional<Diamond> Wider = diamondAround(Higher, C, Number);
      return Wider && is_contained(Wider->Arms, Head) ? Wider : std::nullopt;
    }
  return D;
}

void flatten(const Diamond &D, Predicates &When) {
  Instruction *End = D.Head->getTerminator();
  IRBuilder<> Builder(End);
  // Null stands for "always".
  DenseMap<BasicBlock *, Value *> Reached{{D.Head, nullptr}};
  auto Both = [&](Value *A, Value *B) {
    return A && B ? Builder.CreateLogicalAnd(A, B) : A ? A : B;
  };
  DenseMap<std::pair<BasicBlock *, BasicBlock *>, Value *> Edges;
  auto Taken = [&](BasicBlock *From, BasicBlock *To) {
    Value *&Edge = Edges[{From, To}];
    auto *Branch = cast<BranchInst>(From->getTerminator());
    if (!Edge && From->getUniqueSuccessor())
      Edge = Reached[From] ? Reached[From] : Builder.getTrue();
    else if (!Edge)
      Edge =
          Both(Reached[From], Branch->getSuccessor(0) == To
                                  ? Branch->getCondition()
                                  : Builder.CreateNot(Branch->getCondition()));
    return Edge;
  };
  auto Choose = [&](PHINode &Phi) {
    Value *Chosen = nullptr;
    for (auto [From, V] : zip(Phi.blocks(), Phi.incoming_values()))
      if (Reached.contains(From))
        Chosen =
            Chosen && Chosen != V
                ? Builder.CreateSelect(Taken(From, Phi.getParent()), V, Chosen)
                : V.get();
    return Chosen;
  };

  for (BasicBlock *Arm : D.Arms) {
    Value *Here = nullptr;
    for (BasicBlock *From : predecessors(Arm))
      Here = Here ? Builder.CreateLogicalOr(Here, Taken(From, Arm))
                  : Taken(From, Arm);
    for (Instruction &I : make_early_inc_range(*Arm)) {
      if (auto *Phi = dyn_cast<PHINode>(&I)) {
        Phi->replaceAllUsesWith(Choose(*Phi));
        Phi->eraseFromParent();
      } else if (!I.isTerminator()) {
        if (I.mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(&I))
          When[&I] = Both(Here, When.lookup(&I));
        else
          I.dropUBImplyingAttrsAndMetadata();
        I.setMetadata(ConditionalMark, MDNode::get(I.getContext(), {}));
        I.moveBefore(End->getIterator());
      }
    }
    Reached[Arm] = Here;
  }
  for (PHINode &Phi : D.Join->phis()) {
    Value *Chosen = Choose(Phi);
    Phi.removeIncomingValueIf(
        [&](unsigned N) { return Reached.contains(Phi.getIncomingBlock(N)); },
        false);
    Phi.addIncoming(Chosen, D.Head);
  }
  Builder.CreateBr(D.Join);
  End->eraseFromParent();
  for (BasicBlock *Arm : D.Arms)
    Arm->dropAllReferences();
  for (BasicBlock *Arm : D.Arms)
    Arm->eraseFromParent();
}

/// Flattens the first branch on data, if there is one.
bool flattenNext(Clone &C, Predicates &When) {
  Symbolic Values(C);
  ReversePostOrderTraversal<Function *> Order(&C.function());
  Numbering Number;
  std::optional<Refusal> Obstacle;
  for (BasicBlock *Block : Order)
    Number.try_emplace(Block, Number.size());
  for (BasicBlock *Block : Order) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch || Branch->isUnconditional() || C.inPreamble(Block) ||
        any_of(Branch->successors(),
               [&](BasicBlock *Next) { return isSideExit(C, Next); }))
      continue;
    // A division is cheaper as a predicate than as a set, and so is a flag.
    Value *Condition = Branch->getCondition();
    if (!C.isInvariant(Condition) && Values.isAffine(Condition, false))
      continue;
    if (std::optional<Diamond> D = diamondAround(Block, C, Number)) {
      if (Obstacle)
        continue;
      flatten(*D, When);
      return true;
    }
    Loop *L = C.Loops.getLoopFor(Block);
    // The test before a loop is no obstacle of its own if the loop's end is.
    bool EndsLoop = L && L->isLoopExiting(Block);
    if (!Values.isAffine(Condition, true) && (EndsLoop || !Obstacle))
      Obstacle = refusalAt(*Branch, EndsLoop ? Why::UnknownTripCount
                                             : Why::ConditionalLoop);
    if (Obstacle && Obstacle->Reason == Why::UnknownTripCount)
      break;
  }
  if (Obstacle)
    throw *Obstacle;
  return false;
}

} // namespace

Predicates flattenBranches(Clone &C) {
  Predicates When;
  while (flattenNext(C, When))
    C.refresh();
  Predicates Needed;
  for (BasicBlock &Block : C.function()) {
    // A load cannot fault if its address is touched in any case.
    DenseSet<std::pair<Value *, Type *>> Touched;
    auto PlaceOf = [](Instruction &I) {
      return std::pair(getLoadStorePointerOperand(&I), getLoadStoreType(&I));
    };
    for (Instruction &I : Block)
      if (isa<LoadInst, StoreInst>(I) && !When.contains(&I))
        Touched.insert(PlaceOf(I));
    for (Instruction &I : Block)
      if (Value *Condition = When.lookup(&I))
        if (!isa<LoadInst>(I) || !Touched.contains(PlaceOf(I)))
          Needed[&I] = Condition;
  }
  return Needed;
}

} // namespace facet
