#include "detect/Lifetimes.h"

#include "detect/Uses.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

constexpr auto IsAddress = IsaPred<GetElementPtrInst, PHINode, SelectInst>;

/// Whether the use neither reads the memory nor lets anything else do so.
bool isBlind(const Use &U, const Instruction &Storage,
             const TargetLibraryInfo &Libraries) {
  auto *I = cast<Instruction>(U.getUser());
  auto IsInside = [&](Value *Number) {
    SmallVector<const Value *> Objects;
    if (auto *Cast = dyn_cast<PtrToIntInst>(Number))
      getUnderlyingObjects(Cast->getPointerOperand(), Objects);
    return is_contained(Objects, &Storage) &&
           all_of(Objects, [&](const Value *Object) {
             return Object == &Storage || isa<ConstantPointerNull>(Object);
           });
  };
  // A container measures itself. A distance from elsewhere is an address.
  if (isa<PtrToIntInst>(I))
    return all_of(I->users(), [&](User *Length) {
      return isa<SubOperator>(Length) &&
             all_of(Length->operand_values(), IsInside);
    });
  auto *Call = dyn_cast<CallBase>(I);
  return IsAddress(I) || isa<ICmpInst>(I) || I->isLifetimeStartOrEnd() ||
         (!I->isVolatile() && U.getOperandNo() == (isa<StoreInst>(I) ? 1 : 0) &&
          isa<StoreInst, MemIntrinsic>(I)) ||
         (Call && getFreedOperand(Call, &Libraries) == U.get());
}

bool isDeadAfter(Instruction &Storage, const Clone &C) {
  const auto &Libraries =
      C.analyses().getResult<TargetLibraryAnalysis>(C.original());
  const auto &Dominators =
      C.analyses().getResult<DominatorTreeAnalysis>(C.original());
  if (!isa<AllocaInst>(Storage) &&
      !(isNoAliasCall(&Storage) && isAllocLikeFn(&Storage, &Libraries)))
    return false;
  // Past the allocation, the same names mean new storage.
  df_iterator_default_set<BasicBlock *> Later;
  Later.insert(Storage.getParent());
  for ([[maybe_unused]] BasicBlock *Block : depth_first_ext(C.Exit, Later))
    ;
  Later.erase(Storage.getParent());
  return all_of(computedFrom(Storage, IsAddress), [&](Value *Address) {
    // Unless a loop hands the old on.
    if (auto *Phi = dyn_cast<PHINode>(Address);
        Phi && Dominators.dominates(Phi->getParent(), Storage.getParent()))
      return false;
    return all_of(Address->uses(), [&](const Use &U) {
      auto *I = cast<Instruction>(U.getUser());
      return isBlind(U, Storage, Libraries) ||
             (isa<LoadInst, MemTransferInst>(I) &&
              !Later.contains(I->getParent()));
    });
  });
}

} // namespace

bool isDeadAfter(const Clone &C, Value *Pointer) {
  Value *Original = C.originalOf(getUnderlyingObject(Pointer));
  SmallVector<const Value *> Objects;
  if (Original)
    getUnderlyingObjects(Original, Objects);
  return Original && all_of(Objects, [&](const Value *Object) {
           auto *Storage = dyn_cast<Instruction>(const_cast<Value *>(Object));
           return isa<ConstantPointerNull>(Object) ||
                  (Storage && isDeadAfter(*Storage, C));
         });
}

} // namespace facet
