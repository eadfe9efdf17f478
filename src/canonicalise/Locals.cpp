// Finds the arrays that live within one iteration of a loop: those declared in
// it, with a fixed or a variable length, and flang's temporaries.
//
//   for i: { t = alloca(n); ...; stackrestore }   =>   for i: { ...t... }
//
// Their storage goes, as normalise gives them a place of its own. Legal if
// nothing sees the address, and no access lies outside that iteration.

#include "canonicalise/Passes.h"
#include "detect/Aliases.h"
#include "detect/Callees.h"
#include "detect/Instructions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

/// The loads, stores and calls that use the address. Nothing if it is seen in
/// another way, or passed on to the loop's next iteration.
std::optional<SmallVector<Instruction *>> usersOf(Value &Address,
                                                  const Loop &L) {
  SmallSetVector<Value *, 16> Pointers;
  SmallVector<Instruction *> Users;
  Pointers.insert(&Address);
  for (unsigned N = 0; N < Pointers.size(); ++N)
    for (Use &U : Pointers[N]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst>(I) ||
          (isa<PHINode>(I) && L.contains(I) && I->getParent() != L.getHeader()))
        Pointers.insert(I);
      else if (isa<LoadInst, CallInst, ICmpInst>(I) ||
               (isa<StoreInst>(I) && U.getOperandNo() == 1))
        Users.push_back(I);
      else
        return std::nullopt;
    }
  return Users;
}

/// Whether, of these users, none is outside the loop or hands the address on.
bool stayWithin(ArrayRef<Instruction *> Users, const Loop &L,
                const TargetLibraryInfo &Libraries) {
  return all_of(Users, [&](Instruction *I) {
    return L.contains(I) && (!isa<CallInst>(I) || isa<MemIntrinsic>(I) ||
                             managesLocal(*I, Libraries));
  });
}

/// The stand-in of a small array has its size, which bounds the loops over it.
/// So has any of a gang's that has one, as data may pick its cells.
void addLocal(Value &Address, const Loop &L, Clone &C) {
  BasicBlock &Entry = C.function().getEntryBlock();
  IRBuilder<> B(&Entry, Entry.begin());
  Value *Source = C.originalOf(&Address);
  uint64_t Bytes = C.IsGang ? bytesOfLocal(Source) : bytesOfSmallLocal(Source);
  // LLVM takes accesses beyond a known size to touch nothing.
  Value *StandIn =
      B.CreateAlloca(B.getInt8Ty(),
                     Bytes ? static_cast<Value *>(B.getInt64(Bytes))
                           : UndefValue::get(B.getInt64Ty()),
                     Address.getName());
  Address.replaceAllUsesWith(StandIn);
  C.Locals[StandIn] = L.getHeader();
}

/// Whether what the variable holds at one of these blocks may yet be used.
bool isLiveAt(ArrayRef<BasicBlock *> Starts, ArrayRef<Instruction *> Users) {
  DenseMap<const BasicBlock *, Instruction *> First;
  for (Instruction *I : Users)
    if (Instruction *&Own = First[I->getParent()]; !Own || I->comesBefore(Own))
      Own = I;
  SmallSetVector<BasicBlock *, 16> Reached(from_range, Starts);
  for (unsigned N = 0; N < Reached.size(); ++N)
    if (Instruction *I = First.lookup(Reached[N]); !I)
      Reached.insert_range(successors(Reached[N]));
    else if (!I->isLifetimeStartOrEnd())
      return true;
  return false;
}

/// The clone's loop in each iteration of which the variable starts afresh. It
/// has a start in each copy that LLVM has made of its scope.
Loop *scopeOf(AllocaInst &Variable, const Clone &C) {
  const auto &Loops = C.analyses().getResult<LoopAnalysis>(C.original());
  SmallVector<BasicBlock *> Starts;
  for (User *U : Variable.users())
    if (auto *Call = dyn_cast<IntrinsicInst>(U);
        Call && Call->getIntrinsicID() == Intrinsic::lifetime_start &&
        C.copyOf(Call->getParent()))
      Starts.push_back(Call->getParent());
  // A plan may want a whole grid for each step of a tile, which scratch memory
  // cannot hold. The nests inside are then the safer gain.
  constexpr uint64_t LargestCopied = 64 << 10;
  if (Starts.size() > 1 && !C.IsGang && bytesOfLocal(&Variable) > LargestCopied)
    return nullptr;
  Loop *L = Starts.empty() ? nullptr : Loops.getLoopFor(Starts[0]);
  while (L &&
         !all_of(Starts, [&](BasicBlock *Block) { return L->contains(Block); }))
    L = L->getParentLoop();
  auto *Header =
      cast_or_null<BasicBlock>(L ? C.copyOf(L->getHeader()) : nullptr);
  auto Users = Header ? usersOf(Variable, *L) : std::nullopt;
  if (!Users)
    return nullptr;
  SmallVector<BasicBlock *> Edges{L->getHeader()};
  L->getExitBlocks(Edges);
  if (isLiveAt(Edges, *Users))
    return nullptr;
  // The clone must see that all its addresses in the variable are related.
  for (const Clone::Argument &A : C.arguments())
    if (A.Original != &Variable && A.Original->getType()->isPointerTy() &&
        getUnderlyingObject(A.Original, 0) == &Variable)
      return nullptr;
  return C.Loops.isLoopHeader(Header) ? C.Loops.getLoopFor(Header) : nullptr;
}

} // namespace

void findLocals(Clone &C) {
  const auto &Libraries =
      C.analyses().getResult<TargetLibraryAnalysis>(C.original());
  auto TryAdd = [&](Value &Address, const Loop *L) {
    auto Users = L ? usersOf(Address, *L) : std::nullopt;
    if (!Users || !stayWithin(*Users, *L, Libraries))
      return false;
    // LLVM has made one call of an allocation and the fill that followed.
    if (auto *Call = dyn_cast<CallInst>(&Address);
        Call && libraryFunctionOf(*Call, Libraries) == LibFunc_calloc) {
      IRBuilder<> B(Call->getNextNode());
      B.CreateMemSet(
          Call, B.getInt8(0),
          B.CreateMul(Call->getArgOperand(0), Call->getArgOperand(1)),
          Align(8));
    }
    addLocal(Address, *L, C);
    return true;
  };
  for (AllocaInst *Variable : C.Scoped)
    if (Value *Passed = C.copyOf(Variable))
      TryAdd(*Passed, scopeOf(*Variable, C));

  SmallVector<Instruction *> Managers;
  for (Instruction &I : instructions(C.function()))
    if (!C.isInvariant(&I) && managesLocal(I, Libraries))
      Managers.push_back(&I);
  auto Refuse = [&](Instruction &I) { throw screen(I).value(); };
  for (Instruction *I : Managers)
    if (I->getType()->isPointerTy() && !isa<IntrinsicInst>(I) &&
        !TryAdd(*I, C.Loops.getLoopFor(I->getParent())))
      Refuse(*I);
  // What frees or restores must undo something of the nest's own, and nothing
  // after the nest may need a saved state of the stack.
  for (Instruction *I : Managers) {
    if (any_of(I->users(), [&](User *U) { return !is_contained(Managers, U); }))
      Refuse(*I);
    SmallVector<const Value *> Undone;
    if (I->getType()->isVoidTy())
      getUnderlyingObjects(I->getOperand(0), Undone);
    for (const Value *V : Undone)
      if (!C.Locals.contains(const_cast<Value *>(V)) &&
          !is_contained(Managers, V))
        Refuse(*I);
  }
  for (Instruction *I : Managers) {
    I->replaceAllUsesWith(PoisonValue::get(I->getType()));
    I->eraseFromParent();
  }
}

} // namespace facet
