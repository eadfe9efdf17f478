// Two containers that are passed by reference might be one, so LLVM leaves
// their pointers in memory while a loop swaps them. Here they move into
// registers, where Periods finds them:
//
//   for t: { step(a.data, b.data); swap(a.data, b.data) }
//     =>   if (&a is near &b) fail
//          p = a.data; q = b.data
//          for t: { step(p, q); swap(p, q) }
//          a.data = p; b.data = q
//
// Legal if nothing else reaches those fields. Types rule out the other stores.
// The last two stores are the model's, so the guard rules out the other loads.

#include "canonicalise/Passes.h"
#include "detect/Aliases.h"
#include "detect/Span.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostFields = 12;

/// An object, and an offset in it.
using Place = std::pair<Value *, int64_t>;

struct Field {
  StoreInst *Sample;
  SmallVector<Instruction *> Accesses;
};
using Fields = MapVector<Place, Field>;

Place placeOf(Value *Address, const Clone &C) {
  int64_t Offset = 0;
  Value *Base = GetPointerBaseWithConstantOffset(Address, Offset,
                                                 C.function().getDataLayout());
  return {Base, Offset};
}

/// Lists the access with its field, if it has one. False if it may reach a
/// field in another way that the guard would not see.
bool assign(Instruction &I, Fields &All, const Clone &C) {
  const DataLayout &Layout = I.getDataLayout();
  Value *Address = getLoadStorePointerOperand(&I);
  if (!Address)
    return !isa<MemIntrinsic>(I);
  Place Own = placeOf(Address, C);
  Type *Content = getLoadStoreType(&I);
  if (auto *It = All.find(Own); It != All.end()) {
    It->second.Accesses.push_back(&I);
    return Content->isPointerTy();
  }
  int64_t Bytes = Layout.getTypeStoreSize(Content);
  return all_of(All, [&](const auto &Entry) {
    auto [Object, Offset] = Entry.first;
    if (getUnderlyingObject(Address, 0) == Object)
      return Own.first == Object &&
             (Own.second + Bytes <= Offset ||
              Own.second >= Offset + Layout.getPointerSize());
    return isa<LoadInst>(I) || areApartByType(C, I, *Entry.second.Sample);
  });
}

/// The pointers at fixed places that every run stores to, unless something
/// stands in the way.
Fields findFields(Clone &C, BasicBlock *Done) {
  Fields All;
  std::vector<BasicBlock *> Body = Spans(C).Blocks;
  for (BasicBlock *Block : Body)
    for (Instruction &I : *Block)
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && getLoadStoreType(Store)->isPointerTy() &&
          C.Loops.getLoopDepth(Block) == 1 &&
          C.Dominators.dominates(Block, Done) && isAlwaysReadable(C, I))
        All.insert({placeOf(Store->getPointerOperand(), C), {Store}});
  if (All.empty() || All.size() > MostFields)
    return {};
  for (BasicBlock *Block : Body)
    for (Instruction &I : *Block)
      if (!assign(I, All, C))
        return {};
  return All;
}

Value *addressOf(const Place &P, IRBuilder<> &B) {
  return B.CreateConstGEP1_64(B.getInt8Ty(), P.first, P.second);
}

void requireApart(const Fields &All, Clone &C) {
  IRBuilder<> B(C.preambleEnd());
  const DataLayout &Layout = C.function().getDataLayout();
  Type *Word = B.getIntPtrTy(Layout);
  // Whole pointers are equal or apart.
  Value *AreApart = B.getTrue();
  for (auto [N, One] : enumerate(make_first_range(All)))
    for (const Place &Other : drop_begin(make_first_range(All), N + 1))
      if (One.first != Other.first)
        AreApart = B.CreateAnd(
            AreApart,
            B.CreateICmpNE(B.CreatePtrToInt(addressOf(One, B), Word),
                           B.CreatePtrToInt(addressOf(Other, B), Word)));
  C.require(AreApart, true);
}

Value *contentOf(const Place &P, Clone &C, IRBuilder<> &B) {
  for (auto &[Content, Address] : C.Preloaded)
    if (Address && Content->getType()->isPointerTy() &&
        placeOf(Address, C) == P)
      return Content;
  return B.CreateLoad(B.getPtrTy(), addressOf(P, B));
}

} // namespace

void promoteSwaps(Clone &C) {
  auto Done = find_if(C.function(), [&](BasicBlock &Block) {
    return isa<ReturnInst>(Block.getTerminator()) && &Block != C.fail();
  });
  Fields All = Done == C.function().end() ? Fields() : findFields(C, &*Done);
  if (All.empty() || any_of(make_second_range(All), [](const Field &F) {
        return F.Sample->getAlign() <
               F.Sample->getDataLayout().getPointerSize();
      }))
    return;
  requireApart(All, C);
  SmallVector<AllocaInst *> Variables;
  for (auto &[Where, F] : All) {
    IRBuilder<> B(&*C.function().getEntryBlock().begin());
    AllocaInst *Variable = Variables.emplace_back(B.CreateAlloca(B.getPtrTy()));
    B.SetInsertPoint(C.preambleEnd());
    B.CreateStore(contentOf(Where, C, B), Variable);
    Instruction *Last = F.Sample->clone();
    Last->setOperand(1, addressOf(Where, B));
    B.SetInsertPoint(Done->getTerminator());
    Last->setOperand(0, B.CreateLoad(B.getPtrTy(), Variable));
    B.Insert(Last);
    for (Instruction *Access : F.Accesses)
      Access->setOperand(isa<StoreInst>(Access), Variable);
  }
  // What the caller has loaded from a field no longer lies there.
  C.Preloaded.remove_if([&](auto &Entry) {
    return Entry.second && All.contains(placeOf(Entry.second, C));
  });
  C.refresh();
  PromoteMemToReg(Variables, C.Dominators);
  C.refresh();
}

} // namespace facet
