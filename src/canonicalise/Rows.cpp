// LLVM keeps a row's pointer for the next iteration, rather than load it again.
// Carrying the address of its entry instead shows which row it is:
//
//   r = a[0]; for i: { use(r); r = a[i + 1] }
//   e = &a[0]; for i: { use(*e); e = &a[i + 1] }
//
// Legal because the nest is refused, or its guard fails, if it stores to a
// table.

#include "canonicalise/Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostPhisInWeb = 16;

/// The PHIs that feed this one, if all else that does is a loaded pointer.
SmallSetVector<PHINode *, 8> webOf(PHINode &Phi, const Clone &C) {
  SmallSetVector<PHINode *, 8> Web;
  Web.insert(&Phi);
  bool Varies = false;
  for (unsigned N = 0; N < Web.size(); ++N)
    for (Value *V : Web[N]->incoming_values()) {
      if (auto *Other = dyn_cast<PHINode>(V); Other && N < MostPhisInWeb)
        Web.insert(Other);
      else if (C.entryOf(V))
        Varies |= !C.isInvariant(V);
      else
        return {};
    }
  return Varies ? Web : decltype(Web)();
}

/// Only then is what it was loaded from a table.
bool leadsToAccess(Value &Pointer) {
  return any_of(Pointer.users(), [&](User *U) {
    return isa<GetElementPtrInst>(U)
               ? leadsToAccess(*U)
               : isa<MemIntrinsic>(U) ||
                     getLoadStorePointerOperand(U) == &Pointer;
  });
}

/// Entries at one place in different tables, as &a[0][j] and &a[i][j] are,
/// become that place in a carried table.
bool carryTable(PHINode &Entry, const Clone &C) {
  auto *First = dyn_cast<GetElementPtrInst>(Entry.getIncomingValue(0));
  bool Differs = false;
  for (Value *V : Entry.incoming_values()) {
    auto *Step = dyn_cast<GetElementPtrInst>(V);
    if (!First || !Step ||
        Step->getSourceElementType() != First->getSourceElementType() ||
        !equal(Step->indices(), First->indices(),
               [](const Use &X, const Use &Y) { return X.get() == Y.get(); }) ||
        !C.entryOf(Step->getPointerOperand()))
      return false;
    Differs |= Step->getPointerOperand() != First->getPointerOperand();
  }
  if (!Differs || any_of(First->indices(), [&](Value *Index) {
        return !C.Dominators.dominates(Index, &Entry);
      }))
    return false;
  PHINode *Table = PHINode::Create(Entry.getType(), 2, "", Entry.getIterator());
  for (auto [From, V] : zip(Entry.blocks(), Entry.incoming_values()))
    Table->addIncoming(cast<GetElementPtrInst>(V)->getPointerOperand(), From);
  IRBuilder<> B(Entry.getParent(), Entry.getParent()->getFirstInsertionPt());
  Entry.replaceAllUsesWith(B.CreateGEP(First->getSourceElementType(), Table,
                                       SmallVector<Value *>(First->indices())));
  Entry.eraseFromParent();
  return true;
}

} // namespace

void reloadRows(Clone &C) {
  DenseMap<PHINode *, PHINode *> Entries;
  SmallVector<PHINode *> Rows, All;
  for (BasicBlock &Block : C.function())
    for (PHINode &Phi : Block.phis())
      if (Phi.getType()->isPointerTy() && leadsToAccess(Phi))
        Rows.push_back(&Phi);
  erase_if(Rows, [&](PHINode *Phi) {
    SmallSetVector<PHINode *, 8> Web = webOf(*Phi, C);
    for (PHINode *Member : Web)
      if (PHINode *&Entry = Entries[Member]; !Entry) {
        Entry =
            PHINode::Create(Member->getType(), 2, "", Member->getIterator());
        All.push_back(Member);
      }
    return Web.empty();
  });
  for (PHINode *Phi : All)
    for (auto [From, V] : zip(Phi->blocks(), Phi->incoming_values())) {
      auto *Other = dyn_cast<PHINode>(V);
      Entries[Phi]->addIncoming(Other ? Entries[Other] : C.entryOf(V), From);
      if (!Other && C.Preloaded.contains(V))
        C.Reloaded.insert(V);
    }
  for (PHINode *Phi : Rows) {
    IRBuilder<> B(Phi->getParent(), Phi->getParent()->getFirstInsertionPt());
    Phi->replaceAllUsesWith(
        B.CreateAlignedLoad(Phi->getType(), Entries[Phi], Align(1)));
  }
  bool HasTables = false;
  for (PHINode *Phi : All)
    HasTables |= C.MayReshape && carryTable(*Entries[Phi], C);
  if (HasTables)
    reloadRows(C);
}

} // namespace facet
