#include "detect/Runs.h"

#include "detect/Instructions.h"
#include "detect/Sizes.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

#include <deque>

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostLoopsInRun = 8;
constexpr unsigned MostBlocksBetweenLoops = 12;

using Values = SmallPtrSet<const Value *, 8>;

Values objectsOf(ArrayRef<BasicBlock *> Blocks) {
  Values Objects;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (Value *Address = getLoadStorePointerOperand(&I))
        Objects.insert(getUnderlyingObject(Address));
      else if (auto *Copy = dyn_cast<MemTransferInst>(&I))
        Objects.insert({getUnderlyingObject(Copy->getRawSource()),
                        getUnderlyingObject(Copy->getRawDest())});
  return Objects;
}

bool isQuiet(const BasicBlock &Block) {
  return all_of(Block, [&](const Instruction &I) {
    return !screen(I) && !I.mayWriteToMemory();
  });
}

/// Whether every test on the way into the region's last loop, other than those
/// that also lead to its first, is one of the loops' own sizes or a check.
bool turnsOnlyOnSizes(const Region &R, const LoopInfo &Loops,
                      const DominatorTree &Dominators) {
  const Loop *Parent = R.Loops.front()->getParentLoop();
  LoopSizes Sizes(R.Blocks.getArrayRef(), Loops, Parent);
  SmallVector<BasicBlock *> Forks;
  copy_if(R.Blocks, std::back_inserter(Forks),
          [&](BasicBlock *Block) { return Loops.getLoopFor(Block) == Parent; });
  for (auto *Node = Dominators[R.entry()];
       !Dominators.dominates(Node->getBlock(), R.Loops.back()->getHeader());) {
    Node = Node->getIDom();
    Forks.push_back(Node->getBlock());
  }
  return all_of(Forks, [&](BasicBlock *Fork) {
    Instruction *End = Fork->getTerminator();
    if (Loop *L = Loops.getLoopFor(Fork);
        Fork->getUniqueSuccessor() || (L && !L->contains(R.entry())) ||
        any_of(successors(Fork), [](BasicBlock *To) {
          return isa<UnreachableInst>(To->getTerminator());
        }))
      return true;
    return isa<BranchInst>(End) && Sizes.decide(End->getOperand(0));
  });
}

} // namespace

bool RunFinder::extend(Region &R, bool OnlySure) const {
  Loop *Parent = R.Loops.front()->getParentLoop();
  SmallVector<Loop *> Ahead;
  BasicBlock *First = R.exit();
  DenseMap<BasicBlock *, BasicBlock *> CameFrom{{First, nullptr}};
  std::deque<BasicBlock *> Queue{First};
  for (; !Queue.empty() && CameFrom.size() <= MostBlocksBetweenLoops;
       Queue.pop_front()) {
    BasicBlock *Block = Queue.front();
    Loop *L = Loops.getLoopFor(Block);
    if (R.Blocks.contains(Block))
      continue;
    if (Loops.isLoopHeader(Block)) {
      if (L != Parent && L->getParentLoop() == Parent)
        Ahead.push_back(L);
    } else if (L == Parent && isQuiet(*Block)) {
      for (BasicBlock *Next : successors(Block))
        if (CameFrom.try_emplace(Next, Block).second)
          Queue.push_back(Next);
    }
  }
  // The way to a later loop is taken only if the one before it is empty.
  SmallPtrSet<BasicBlock *, 1> NextRound;
  if (Parent)
    NextRound.insert(Parent->getHeader());
  if (OnlySure)
    erase_if(Ahead, [&, All = Ahead](Loop *Later) {
      return any_of(All, [&](Loop *L) {
        return L != Later &&
               isPotentiallyReachable(L->getHeader(), Later->getHeader(),
                                      &NextRound, &Dominators);
      });
    });
  if (Ahead.empty())
    return false;
  // Unswitching leaves several versions of the next loop. The one that does the
  // real work is the largest.
  Loop *Best = *std::ranges::max_element(Ahead, {}, [](const Loop *L) {
    return std::pair(heightOf(*L), L->getNumBlocks());
  });
  Values Mine = objectsOf(R.Blocks.getArrayRef());
  if (none_of(objectsOf(Best->getBlocks()),
              [&](const Value *Object) { return Mine.contains(Object); }))
    return false;
  try {
    Region Next = regionOf(*Best, Libraries);
    for (BasicBlock *Block = Best->getHeader(); (Block = CameFrom[Block]);)
      R.Blocks.insert(Block);
    R.Blocks.insert_range(Next.Blocks);
    R.Loops.push_back(Best);
    R.Exiting = Next.Exiting;
    R.ExitSuccessor = Next.ExitSuccessor;
  } catch (const Refusal &) {
    return false;
  }
  return !OnlySure || turnsOnlyOnSizes(R, Loops, Dominators);
}

Region RunFinder::grow(Region R, bool OnlySure) const {
  for (Region Longer = R; R.Loops.size() < MostLoopsInRun &&
                          extend(Longer, OnlySure) && Admits(Longer);)
    R = Longer;
  return R;
}

} // namespace facet
