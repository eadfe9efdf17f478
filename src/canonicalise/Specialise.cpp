// Specialises a clone on what its preamble can check.
//
//   for i < m->rows:  m->data[i] = ...   =>   rows = m->rows; data = m->data
//                                             for i < rows:  data[i] = ...
//
// A load moves to the preamble if its address is known to be readable, or if
// the source is sure to load from that address too. To be sure, the preamble
// retraces the source's first steps, and fails where the source would turn
// away. The guard later checks that the nest does not overwrite what has been
// loaded. That check comes after all the loads, so a value that some store may
// have changed before the source reads it must not lead to any further address.

#include "canonicalise/Passes.h"

#include "canonicalise/Descriptors.h"
#include "canonicalise/Hoister.h"
#include "canonicalise/Lengths.h"
#include "detect/Aliases.h"
#include "detect/Uses.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ValueMap.h"

using namespace llvm;

namespace facet {
namespace {

/// An inner loop of a triangle may first run in the outer's third iteration.
constexpr unsigned MostIterations = 3;
constexpr unsigned MostSteps = 1000;

class Tracer {
public:
  Tracer(Clone &C, const Spans &Body, Hoister &Mover)
      : C(C), Body(Body), Mover(Mover) {
    for (BasicBlock *Block : Body.Blocks)
      for (Instruction &I : *Block)
        if (LoadInst *Start = Mover.steers(I) ? startOfRow(I) : nullptr)
          RowStarts[&I] = Start;
        else if (C.MayReshape && Mover.steers(I) && isDescriptorField(I) &&
                 none_of(I.users(), [&](User *U) {
                   return is_contained(C.MustBeZero, U);
                 }))
          RowStarts[&I] = nullptr;
  }

  /// Whether some store of the body may change what has been loaded, or a
  /// length is only assumed.
  bool mayBeStale() {
    passOver(Body.Blocks);
    return !IsCertain || !C.MustBeZero.empty();
  }

  /// Follows the source along an edge, and on until it reaches the end.
  void follow(BasicBlock *From, BasicBlock *Block, BasicBlock *End) {
    while (Block && Block != End && IsCertain && ++Steps < MostSteps) {
      Mover.settle();
      if (!hasPending(Body.Blocks))
        return;
      enter(From, *Block);
      for (Instruction &I : make_early_inc_range(*Block)) {
        bool IsAccess = I.mayReadOrWriteMemory();
        measureRow(I);
        Mover.tryHoist(I, IsCertain ? std::optional(Here) : std::nullopt);
        if (IsAccess)
          note(I);
      }
      Mover.settle();
      From = Block;
      Block = next(From);
    }
    IsCertain &= Block == End;
  }

private:
  bool hasPending(ArrayRef<BasicBlock *> Blocks) const {
    return any_of(Blocks, [&](BasicBlock *Block) {
      return any_of(*Block, [&](Instruction &I) {
        return Mover.isPending(I) ||
               (RowStarts.contains(&I) && !Mover.isReplaced(I));
      });
    });
  }

  void note(Instruction &I) {
    if (I.mayWriteToMemory())
      Stores.insert(&I);
    if (Mover.isReplaced(I))
      IsCertain &= isIntact(I);
  }

  /// Whether no store so far can have changed what the load reads.
  bool isIntact(Instruction &Load) const {
    return all_of(Stores, [&](Instruction *Store) {
      auto *Fill = dyn_cast<MemIntrinsic>(Store);
      if (isa<CallInst>(Store) && !Fill)
        return !Load.getType()->isIntegerTy(32); // It may be errno.
      return areApartByType(C, Load, *Store) ||
             areDistinctObjects(C, getLoadStorePointerOperand(&Load),
                                Fill ? Fill->getRawDest()
                                     : getLoadStorePointerOperand(Store));
    });
  }

  /// Loads, in the preamble, what the source loads at this step; null if its
  /// address is unknown.
  Value *loadNow(Instruction &Load) {
    Value *Address = current(Load.getOperand(0));
    if (!Address)
      return nullptr;
    IRBuilder<> B(C.preambleEnd());
    if (Here.When)
      Address = B.CreateSelect(Here.When, Address, C.harmlessAddress());
    return B.CreateAlignedLoad(Load.getType(), Address, Align(1));
  }

  /// The bytes in the row at this step or, without a start, a descriptor's
  /// field.
  Value *measureNow(Instruction &End, LoadInst *Start) {
    Value *Last = loadNow(End), *First = Start ? loadNow(*Start) : nullptr;
    if (!Start || !First || !Last)
      return Start ? nullptr : Last;
    IRBuilder<> B(C.preambleEnd());
    Type *Word = End.getDataLayout().getIntPtrType(End.getType());
    return B.CreateSub(B.CreatePtrToInt(Last, Word),
                       B.CreatePtrToInt(First, Word));
  }

  void requireHere(Value *Test, bool Truth = true) {
    IRBuilder<> B(C.preambleEnd());
    C.require(Here.When ? B.CreateSelect(Here.When, Test, B.getInt1(Truth))
                        : Test,
              Truth);
  }

  /// Whether an address or a branch after the load's loop depends on it.
  bool steersLater(Instruction &Load) const {
    Loop *L = C.Loops.getLoopFor(Load.getParent());
    auto Steers = [&](User *U) { return Mover.steers(*cast<Instruction>(U)); };
    return L && any_of(computedFrom(Load, Steers), [&](Value *V) {
             return !L->contains(cast<Instruction>(V));
           });
  }

  /// Takes the length of the first row, or a field of the first descriptor, for
  /// that of all.
  void measureRow(Instruction &End) {
    // The guard checks the others only after the preamble's loads.
    if (auto It = Measured.find(&End); It != Measured.end() && IsCertain) {
      Value *Now = isIntact(End) ? measureNow(End, It->second.Start) : nullptr;
      if (Now)
        requireHere(
            IRBuilder<>(C.preambleEnd()).CreateICmpEQ(Now, It->second.First));
      IsCertain = Now;
    }
    LoadInst *Start = RowStarts.lookup(&End);
    if (!RowStarts.erase(&End) || !IsCertain ||
        C.isInvariant(End.getOperand(0)) || !isIntact(End) ||
        (!Start && Here.When))
      return;
    Value *First = measureNow(End, Start);
    if (!First)
      return;
    Measured[&End] = {Start, First, steersLater(End)};
    if (Start) {
      requireHere(IRBuilder<>(C.preambleEnd()).CreateIsNotNull(First));
      return assumeLength(C, *Start, cast<LoadInst>(End), First);
    }
    End.replaceAllUsesWith(First);
    C.MustBeZero.emplace_back(
        IRBuilder<>(End.getNextNode()).CreateSub(&End, First));
  }

  /// The source runs some of these blocks, in some order.
  void passOver(ArrayRef<BasicBlock *> Blocks) {
    for (bool ForStores : {true, false})
      for (BasicBlock *Block : Blocks)
        for (Instruction &I : *Block)
          if (I.mayWriteToMemory() == ForStores)
            note(I);
    for (const auto &[End, Measure] : Measured)
      IsCertain &=
          !Measure.SteersLater || !is_contained(Blocks, End->getParent());
    for (BasicBlock *Block : Blocks)
      for (PHINode &Phi : Block->phis())
        Phis.erase(&Phi);
  }

  /// Gives the block's PHIs their values, if the edge into it is known.
  void enter(BasicBlock *From, BasicBlock &Block) {
    SmallVector<Value *> Values;
    for (PHINode &Phi : Block.phis())
      Values.push_back(From && Phi.getType()->isIntOrPtrTy()
                           ? current(Phi.getIncomingValueForBlock(From))
                           : nullptr);
    for (auto [Phi, V] : zip(Block.phis(), Values))
      Phis[&Phi] = V;
    if (Loop *L = C.Loops.getLoopFor(&Block); L && L->getHeader() == &Block)
      Iterations[L] = From && L->contains(From) ? Iterations[L] + 1 : 1;
  }

  /// Computes in the preamble what V is at this step; null if that is unknown.
  Value *current(Value *V) {
    DenseMap<Value *, Value *> Done;
    auto Compute = [&](auto &Self, Value *X) -> Value * {
      if (C.isInvariant(X))
        return X;
      auto *I = cast<Instruction>(X);
      if (isa<PHINode>(I))
        return Phis.lookup(I);
      if (auto It = Done.find(I); It != Done.end())
        return It->second;
      if (I->mayReadFromMemory() || !isSafeToSpeculativelyExecute(I))
        return nullptr;
      SmallVector<Value *> Operands;
      for (Value *Operand : I->operand_values())
        if (!Operands.emplace_back(Self(Self, Operand)))
          return Done[I] = nullptr;
      if (Value *Known =
              simplifyInstructionWithOperands(I, Operands, I->getDataLayout());
          Known && isa<ConstantInt>(Known))
        return Done[I] = Known;
      Instruction *Copy = I->clone();
      for (auto [N, Operand] : enumerate(Operands))
        Copy->setOperand(N, Operand);
      Copy->insertBefore(C.preambleEnd()->getIterator());
      return Done[I] = Copy;
    };
    return Compute(Compute, V);
  }

  /// Makes the preamble fail unless the source takes this side now.
  BasicBlock *take(BranchInst &Branch, unsigned Side) {
    BasicBlock *To = Branch.getSuccessor(Side);
    Value *Test = current(Branch.getCondition());
    if (!Test)
      return nullptr;
    if (auto *Known = dyn_cast<ConstantInt>(Test))
      return Known->isOne() == (Side == 0) ? To : nullptr;
    if (!Here.When && C.isInvariant(Branch.getCondition()))
      Mover.assumeTaken(Branch, Side);
    else
      requireHere(Test, Side == 0);
    return To;
  }

  /// The next block on the path. From becomes null if the edge is unknown.
  BasicBlock *next(BasicBlock *&From) {
    auto *Branch = dyn_cast<BranchInst>(From->getTerminator());
    if (!Branch || Branch->isUnconditional())
      return From->getSingleSuccessor();
    Loop *L = C.Loops.getLoopFor(From);
    for (unsigned Side : {0, 1})
      if (isSideExit(C, Branch->getSuccessor(1 - Side)))
        return take(*Branch, Side);
    for (unsigned Side : {0, 1})
      if (L && !L->contains(Branch->getSuccessor(1 - Side)))
        return stayOrLeave(*Branch, Side, *L, From);

    // A test for an empty loop: assume the loop runs, if its loads need it.
    for (unsigned Side : {0, 1}) {
      BasicBlock *To = Branch->getSuccessor(Side);
      Loop *Inner = loopOpenedBy(To);
      if (!Inner || loopOpenedBy(Branch->getSuccessor(1 - Side)))
        continue;
      if (C.MayReshape && hasPending(Inner->getBlocks()) &&
          mayTestRange(Branch->getCondition()))
        Mover.tryNearby(Inner->getBlocks());
      if (!hasPending(To) && !hasPending(Inner->getBlocks()))
        continue;
      if (take(*Branch, Side))
        return To;
      if (BasicBlock *Around = take(*Branch, 1 - Side)) {
        MustRepeat.insert(L);
        return Around;
      }
    }
    std::optional<Span> S = Body.around(From);
    if (BasicBlock *To = S ? towardsBase(*Branch, *S) : nullptr)
      return To;
    if (!S || S->Head != From)
      return nullptr;
    if (C.isInvariant(Branch->getCondition()) &&
        hasPending(S->Arms.getArrayRef()))
      followArms(*Branch, S->Join);
    passOver(S->Arms.getArrayRef());
    From = nullptr;
    return S->Join;
  }

  /// A test that a row lies within a grid mostly fails in the first iteration.
  bool mayTestRange(Value *Test) {
    auto *Compare = dyn_cast<ICmpInst>(Test);
    return !C.isInvariant(Test) && (!Compare || Compare->isUnsigned()) &&
           !isa_and_present<Constant>(current(Test));
  }

  /// An array's address may be loaded only behind tests of the edges. Those
  /// that the first steps do not decide are assumed to pass.
  BasicBlock *towardsBase(BranchInst &Branch, const Span &S) {
    auto HasBase = [&](BasicBlock *Block) {
      return any_of(*Block, [&](Instruction &I) {
        return I.getType()->isPointerTy() && Mover.isPending(I);
      });
    };
    // A gang may load it in the zones that pass.
    if (C.IsGang && C.Loops.getLoopDepth(Branch.getParent()) == 1)
      return nullptr;
    if (!C.MayReshape || Here.When || S.Height > 0 ||
        C.isInvariant(Branch.getCondition()) || none_of(S.Arms, HasBase))
      return nullptr;
    Value *Test = current(Branch.getCondition());
    if (auto *Known = dyn_cast_or_null<ConstantInt>(Test))
      return Branch.getSuccessor(Known->isZero());
    Mover.tryNearby(S.Arms.getArrayRef());
    if (none_of(S.Arms, HasBase))
      return nullptr;
    for (unsigned Side : {0, 1})
      if (Test && (HasBase(Branch.getSuccessor(Side)) ||
                   Branch.getSuccessor(1 - Side) == S.Join))
        return take(Branch, Side);
    return nullptr;
  }

  BasicBlock *stayOrLeave(BranchInst &Branch, unsigned Stay, Loop &L,
                          BasicBlock *&From) {
    bool IsWanted =
        hasPending(L.getBlocks()) &&
        Iterations[&L] + L.isLoopLatch(From) <= MostIterations &&
        (L.isLoopLatch(From) ? MustRepeat.erase(&L)
                             : Iterations[&L] == 1 || MustRepeat.erase(&L));
    if (BasicBlock *Inside = IsWanted ? take(Branch, Stay) : nullptr)
      return Inside;
    if (hasPending(L.getBlocks()) && Iterations[&L] > 1)
      MustRepeat.insert(L.getParentLoop());
    // The end of a loop is reached after all of its iterations.
    passOver(L.getBlocks());
    From = nullptr;
    return L.getUniqueExitBlock();
  }

  /// The loads in each arm move under that arm's condition.
  void followArms(BranchInst &Branch, BasicBlock *Join) {
    Hoister::Scope Outer = Here;
    BasicBlock *From = Branch.getParent();
    BasicBlock *Arms[] = {Branch.getSuccessor(0), Branch.getSuccessor(1)};
    Value *Test =
        IRBuilder<>(C.preambleEnd()).CreateFreeze(Branch.getCondition());
    for (unsigned Side : {0, 1}) {
      if (Arms[Side] == Join || !Arms[Side]->getSinglePredecessor())
        continue;
      IRBuilder<> B(C.preambleEnd());
      Value *When = Side ? B.CreateNot(Test) : Test;
      Here = {Arms[Side], Outer.When ? B.CreateAnd(Outer.When, When) : When};
      bool WasCertain = IsCertain;
      follow(From, Arms[Side], Join);
      IsCertain = WasCertain;
    }
    Here = Outer;
  }

  Loop *loopOpenedBy(BasicBlock *Block) const {
    BasicBlock *Next = Block->getSingleSuccessor();
    Loop *L =
        Next && C.Loops.isLoopHeader(Next) ? C.Loops.getLoopFor(Next) : nullptr;
    return L && !L->contains(Block) ? L : nullptr;
  }

  Clone &C;
  const Spans &Body;
  Hoister &Mover;
  Hoister::Scope Here;
  /// The loads of the ends of rows that have not been met yet, with their
  /// starts; and those of the fields of descriptors.
  DenseMap<Instruction *, LoadInst *> RowStarts;
  /// Those that have been met.
  struct Measure {
    LoadInst *Start;
    Value *First;
    bool SteersLater;
  };
  DenseMap<Instruction *, Measure> Measured;
  /// The values of the PHIs at this step.
  ValueMap<Value *, Value *> Phis;
  DenseMap<Loop *, unsigned> Iterations;
  /// Loops whose current iteration has gone round an inner loop that matters.
  SmallPtrSet<Loop *, 4> MustRepeat;
  /// The stores that the source may have made so far.
  SmallSetVector<Instruction *, 16> Stores;
  unsigned Steps = 0;
  /// Whether the source surely gets here, with the values that we have.
  bool IsCertain = true;
};

} // namespace

void specialise(Clone &C, const Options &Opts, ArrayRef<Value *> Fixed) {
  {
    Spans Body(C);
    Hoister Mover(C, Body, Opts, Fixed);
    if (C.Purpose == ToOptimise && !C.MayHaveStaleLoads)
      Tracer(C, Body, Mover).follow(nullptr, C.body(), nullptr);
    Mover.settle();
    if (C.MayReshape) {
      Mover.settleNearby();
      if (guessOf(C.Case) == Guess::ReadableFields)
        Mover.settleProbed();
      C.HasUnsureFields = any_of(Body.Blocks, [&](BasicBlock *Block) {
        return any_of(*Block,
                      [&](Instruction &I) { return Mover.isPending(I); });
      });
      C.MayHaveStaleLoads |= Tracer(C, Body, Mover).mayBeStale();
    }
  }
  C.refresh();
}

} // namespace facet
