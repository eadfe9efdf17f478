// The arms of a branch on data often store to one cell, each its own value. In
// vectors each of those stores needs a mask, which some CPUs are slow at:
//
//   if (s > 0) f[i] = l; else if (t < 0) f[i] = r; else f[i] = m
//     =>   f[i] = s > 0 ? l : t < 0 ? r : m
//
// Each store moves down to where its arm joins the others. Legal if it passes
// nothing that may touch its cell, or only arrays that the guard keeps apart.

#include "canonicalise/Passes.h"
#include "canonicalise/Twins.h"
#include "detect/Aliases.h"
#include "detect/Instructions.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace facet {
namespace {

/// Beyond these, a join or an arm is not searched.
constexpr unsigned MostArms = 16, MostStores = 16;

/// Whether a branch on a real, or on a cell that varies, lies on the way to the
/// block. Other arms need no masks.
bool followsData(BasicBlock &Join, const Clone &C) {
  BasicBlock *Head = C.Dominators[&Join]->getIDom()->getBlock();
  SmallSetVector<Value *, 32> Causes(pred_begin(&Join), pred_end(&Join));
  for (unsigned N = 0; N < Causes.size(); ++N)
    if (auto *Block = dyn_cast<BasicBlock>(Causes[N])) {
      if (auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
          Branch && Branch->isConditional())
        Causes.insert(Branch->getCondition());
      if (Block != Head)
        Causes.insert_range(predecessors(Block));
    } else if (auto *Load = dyn_cast<LoadInst>(Causes[N])) {
      if (!C.isInvariant(Load->getPointerOperand()))
        return true;
    } else if (!C.isInvariant(Causes[N]) && !isa<PHINode>(Causes[N])) {
      Causes.insert_range(cast<User>(Causes[N])->operand_values());
    } else if (!C.isInvariant(Causes[N]) &&
               Causes[N]->getType()->isFloatingPointTy()) {
      return true;
    }
  return false;
}

enum class Way { Blocked, Guarded, Free };

/// Whether the store can move to the end of its block.
Way wayDown(StoreInst &Store, const Clone &C) {
  Way Found = Way::Free;
  for (Instruction *I = Store.getNextNode(); I; I = I->getNextNode()) {
    if (!I->mayReadOrWriteMemory())
      continue;
    if (!isa<LoadInst, StoreInst>(I))
      return Way::Blocked;
    Value *Own = objectOf(Store), *Other = objectOf(*I);
    if (areApartByType(C, Store, *I) || areDistinctObjects(C, Own, Other))
      continue;
    if (!Own || !Other || Own == Other || !isa<Argument>(Own) ||
        !isa<Argument>(Other))
      return Way::Blocked;
    Found = Way::Guarded;
  }
  return Found;
}

/// The stores that can move out of the block's only edge, the last first.
SmallVector<StoreInst *> lastStoresOf(BasicBlock &Arm, const Clone &C) {
  SmallVector<StoreInst *> Stores;
  unsigned Seen = 0;
  for (Instruction &I : reverse(Arm))
    if (auto *Store = dyn_cast<StoreInst>(&I);
        Store && Arm.getSingleSuccessor() && ++Seen <= MostStores &&
        Store->isSimple() && wayDown(*Store, C) != Way::Blocked)
      Stores.push_back(Store);
  return Stores;
}

SmallVector<Value *, 4> addressesOf(ArrayRef<StoreInst *> Stores) {
  return map_to_vector<4>(
      Stores, [](StoreInst *Store) { return Store->getPointerOperand(); });
}

/// Stores to one cell, each of another arm: as many as there are.
SmallVector<StoreInst *> findSisters(BasicBlock &Join, const Clone &C) {
  auto Arms = map_to_vector(predecessors(&Join), [&](BasicBlock *Arm) {
    return lastStoresOf(*Arm, C);
  });
  SmallVector<StoreInst *> Best;
  for (auto [N, Arm] : enumerate(Arms))
    for (StoreInst *First : Arm) {
      SmallVector<StoreInst *> Own{First};
      for (ArrayRef<StoreInst *> Others : drop_begin(Arms, N + 1))
        for (StoreInst *Other : Others) {
          Own.push_back(Other);
          if (getLoadStoreType(Other) == getLoadStoreType(First) &&
              areTwins(addressesOf(Own), C))
            break;
          Own.pop_back();
        }
      if (Own.size() > Best.size())
        Best = Own;
    }
  return Best;
}

void sink(ArrayRef<StoreInst *> Sisters, BasicBlock &Join, Clone &C) {
  auto *Merged = cast<StoreInst>(Sisters[0]->clone());
  PHINode *Content = PHINode::Create(getLoadStoreType(Merged), Sisters.size(),
                                     "", Join.begin());
  Merged->insertBefore(Join.getFirstInsertionPt());
  Merged->setOperand(0, Content);
  Merged->setOperand(1, joinTwins(addressesOf(Sisters), Merged->getIterator()));
  for (StoreInst *Store : Sisters) {
    if (wayDown(*Store, C) == Way::Guarded)
      C.OwnArrays.insert(objectOf(*Store));
    Content->addIncoming(Store->getValueOperand(), Store->getParent());
    Merged->setAlignment(std::min(Merged->getAlign(), Store->getAlign()));
    Merged->setAAMetadata(
        Merged->getAAMetadata().merge(Store->getAAMetadata()));
    Store->eraseFromParent();
  }
}

void sinkInto(BasicBlock &Join, Clone &C) {
  while (true) {
    SmallVector<StoreInst *> Sisters = findSisters(Join, C);
    if (Sisters.size() < 2)
      return;
    if (Join.hasNPredecessors(Sisters.size())) {
      sink(Sisters, Join, C);
      continue;
    }
    // These arms get a join of their own.
    DomTreeUpdater Updater(C.Dominators, DomTreeUpdater::UpdateStrategy::Eager);
    sinkInto(
        *SplitBlockPredecessors(
            &Join,
            map_to_vector(Sisters, [](StoreInst *S) { return S->getParent(); }),
            "", &Updater, &C.Loops),
        C);
  }
}

} // namespace

void mergeArms(Clone &C) {
  for (BasicBlock *Join : ReversePostOrderTraversal<Function *>(&C.function()))
    if (const Loop *L = C.Loops.getLoopFor(Join);
        L && L->isInnermost() && L->getHeader() != Join &&
        Join->hasNPredecessorsOrMore(2) && pred_size(Join) <= MostArms &&
        followsData(*Join, C))
      sinkInto(*Join, C);
}

} // namespace facet
