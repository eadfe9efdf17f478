#include "convoy/Route.h"

#include "detect/Instructions.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

/// On all ways together.
constexpr unsigned MostStops = 240, MostMembers = 60;

/// An array, or the place that holds its address, which may be loaded anew for
/// each nest.
using Objects = SmallDenseSet<std::pair<const Value *, int64_t>, 16>;

Objects objectsOf(const Loop &L) {
  Objects Found;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      SmallVector<const Value *, 2> Bases;
      if (const Value *Address = getLoadStorePointerOperand(&I);
          Address && !L.isLoopInvariant(Address))
        getUnderlyingObjects(Address, Bases);
      for (const Value *Base : Bases) {
        int64_t Offset = -1;
        if (const auto *Load = dyn_cast<LoadInst>(Base))
          Base = GetPointerBaseWithConstantOffset(Load->getPointerOperand(),
                                                  Offset, I.getDataLayout());
        Found.insert({Base, Offset});
      }
    }
  return Found;
}

/// Whether it may come from a variable that has not been set.
bool mayBeUnset(const Value *V, unsigned Depth = 0) {
  const auto *I = dyn_cast<Instruction>(V);
  return isa<UndefValue>(V) ||
         (I && Depth < MaxAnalysisRecursionDepth && !I->mayReadFromMemory() &&
          any_of(
              I->operand_values(),
              [&](const Value *Operand) {
                return mayBeUnset(Operand, Depth + 1);
              }));
}

/// Whether it may run in each pass, or else be a member.
bool mayLieBetween(const Instruction &I) {
  // Freezing such a value may give another each time.
  if (screen(I) || I.isLifetimeStartOrEnd() ||
      (isa<FreezeInst>(I) && mayBeUnset(&I)))
    return false;
  // A function of the program's may take long, however pure it is.
  const auto *Call = dyn_cast<CallInst>(&I);
  return !Call || isa<IntrinsicInst>(I) || isComplexArithmetic(*Call) ||
         Call->getCalledOperand()->getName() == "__errno_location";
}

class Walk {
public:
  Walk(const LoopInfo &Loops, const Loop *Parent)
      : Loops(Loops), Parent(Parent) {}

  bool tryNest(Loop &L, function_ref<bool(Loop &)> Admits) {
    if (!hasRoomFor(1) || !L.getLoopPredecessor() || !exitOfMember(L) ||
        any_of(L.blocks(),
               [&](BasicBlock *Block) {
                 return any_of(*Block, [&](auto &I) { return usesResult(I); });
               }) ||
        !Admits(L))
      return false;
    Found.Nests.insert(&L);
    return true;
  }

  bool tryBlock(BasicBlock &Block) {
    for (PHINode &Phi : Block.phis())
      if (usesResult(Phi))
        Found.Results.insert(&Phi);
    auto Stores = to_vector(make_filter_range(
        make_pointer_range(Block), IsaPred<StoreInst, MemIntrinsic>));
    if (!hasRoomFor(Stores.size()) || any_of(Block, [&](Instruction &I) {
          return !isa<PHINode>(I) && (usesResult(I) || !mayLieBetween(I));
        }))
      return false;
    Found.Stores.insert_range(Stores);
    return true;
  }

  Route Found;

private:
  bool hasRoomFor(size_t More) const {
    return Found.Nests.size() + Found.Stores.size() + More <= MostMembers;
  }

  bool usesResult(const Instruction &I) const {
    return any_of(I.operand_values(), [&](const Value *V) {
      const auto *From = dyn_cast<Instruction>(V);
      Loop *L = From ? Loops.getLoopFor(From->getParent()) : nullptr;
      while (L && L->getParentLoop() != Parent)
        L = L->getParentLoop();
      return Found.Results.contains(V) || Found.Nests.contains(L);
    });
  }

  const LoopInfo &Loops;
  const Loop *Parent;
};

/// The stops that may come next.
SmallVector<BasicBlock *, 2> waysFrom(BasicBlock *Stop, const LoopInfo &Loops) {
  if (Loops.isLoopHeader(Stop))
    return {exitOfMember(*Loops.getLoopFor(Stop))};
  return {succ_begin(Stop), succ_end(Stop)};
}

} // namespace

BasicBlock *exitOfMember(const Loop &L) {
  BasicBlock *Latch = L.getLoopLatch();
  auto *Back = Latch ? dyn_cast<BranchInst>(Latch->getTerminator()) : nullptr;
  if (!Back || Back->isUnconditional())
    return nullptr;
  BasicBlock *Exit = Back->getSuccessor(Back->getSuccessor(0) == L.getHeader());
  return L.contains(Exit) ? nullptr : Exit;
}

Loop *rowsOfMember(const Loop &L) {
  Loop *Rows = hasSingleElement(L) ? *L.begin() : nullptr;
  if (!Rows || !takesTurns(*Rows) || !Rows->getLoopPredecessor() ||
      !exitOfMember(*Rows))
    return nullptr;
  // The rest of the member runs in each turn, also after half of the rows.
  SmallSetVector<Instruction *, 8> Unfinished;
  auto AddUsers = [&](Instruction &I) {
    for (User *U : I.users())
      if (auto *Next = cast<Instruction>(U);
          L.contains(Next) && !Rows->contains(Next) &&
          !(isa<PHINode>(Next) && Next->getParent() == L.getHeader()))
        Unfinished.insert(Next);
  };
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (Rows->contains(Block))
        AddUsers(I);
      else if (I.mayWriteToMemory())
        return nullptr;
  for (unsigned N = 0; N < Unfinished.size(); ++N)
    if (isa<PHINode>(Unfinished[N]))
      AddUsers(*Unfinished[N]);
    else
      return nullptr;
  return Rows;
}

Route routeFrom(ArrayRef<BasicBlock *> Order, const LoopInfo &Loops,
                function_ref<bool(Loop &)> Admits) {
  const Loop *Parent = Loops.getLoopFor(Order.front())->getParentLoop();
  Walk W(Loops, Parent);
  Route &Found = W.Found;
  SmallPtrSet<BasicBlock *, 8> Ahead{Order.front()}, Useful;
  Objects Seen;
  for (BasicBlock *Block : Order) {
    if (Ahead.empty() || Found.Stops.size() == MostStops)
      break;
    if (!Ahead.erase(Block))
      continue;
    Loop *L = Loops.getLoopFor(Block);
    bool IsNest = Loops.isLoopHeader(Block);
    if (IsNest ? L->getParentLoop() != Parent || !W.tryNest(*L, Admits)
               : L != Parent || !W.tryBlock(*Block))
      continue;
    Found.Stops.insert(Block);
    Ahead.insert_range(waysFrom(Block, Loops));
    if (IsNest && takesTurns(*L)) {
      Objects Own = objectsOf(*L);
      if (set_intersects(Own, Seen))
        Useful.insert(Block);
      set_union(Seen, Own);
    }
  }
  for (BasicBlock *Stop : reverse(Found.Stops))
    if (any_of(waysFrom(Stop, Loops),
               [&](BasicBlock *Next) { return Useful.contains(Next); }))
      Useful.insert(Stop);
  Found.Stops.remove_if([&](BasicBlock *B) { return !Useful.contains(B); });
  Found.Nests.remove_if(
      [&](Loop *L) { return !Useful.contains(L->getHeader()); });
  Found.Stores.remove_if(
      [&](Instruction *I) { return !Useful.contains(I->getParent()); });
  return std::move(Found);
}

} // namespace facet
