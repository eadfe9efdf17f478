// Specialises a clone on what its preamble can check.
//
//   for i < m->rows:  m->data[i] = ...   =>   rows = m->rows; data = m->data
//                                             for i < rows:  data[i] = ...
//
// A load moves to the preamble if its address is known to be readable, or if
// the source is sure to load from that address too. The guard later checks that
// the nest does not overwrite it. That check comes after all the loads, so a
// value that some store may have changed before the source reads it must not
// lead the preamble to any further address.

#include "detect/Specialise.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"

using namespace llvm;

namespace facet {
namespace {

class Specialiser {
public:
  explicit Specialiser(Clone &C) : C(C), Layout(C.function().getDataLayout()) {}

  void run() {
    findSteeringLoads();
    walkFirstIteration();
    ReversePostOrderTraversal<Function *> Order(&C.function());
    for (BasicBlock *Block : Order)
      if (!C.inPreamble(Block)) {
        IsCertain = false;
        hoistFrom(*Block);
        foldSideExit(*Block);
      }
  }

private:
  /// Loads whose value reaches a loop's exit test or an address.
  void findSteeringLoads() {
    SmallVector<Value *> Work;
    for (BasicBlock &Block : C.function())
      for (Instruction &I : Block) {
        if (Value *Address = getLoadStorePointerOperand(&I))
          Work.push_back(Address);
        Loop *L = C.Loops.getLoopFor(&Block);
        if (isa<MemIntrinsic>(I) ||
            (I.isTerminator() && (!L || L->isLoopExiting(&Block))))
          append_range(Work, I.operand_values());
      }
    while (!Work.empty())
      if (auto *I = dyn_cast<Instruction>(Work.pop_back_val());
          I && !I->getType()->isFloatingPointTy() && Steering.insert(I).second)
        append_range(Work, I->operand_values());
  }

  /// Follows the path that the source is sure to take from the region's entry.
  void walkFirstIteration() {
    SmallPtrSet<BasicBlock *, 16> Seen;
    for (BasicBlock *Block = C.body(); Block && Seen.insert(Block).second;) {
      hoistFrom(*Block);
      foldSideExit(*Block);
      Block = nextOnPath(*Block);
    }
  }

  BasicBlock *nextOnPath(BasicBlock &Block) {
    if (BasicBlock *Only = Block.getSingleSuccessor())
      return Only;
    auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    if (!Branch)
      return nullptr;
    // A test for an empty loop: assume the loop runs, if its bounds need it.
    if (C.isInvariant(Branch->getCondition()))
      for (unsigned Side : {0, 1})
        if (opensLoop(Branch->getSuccessor(Side)) &&
            !opensLoop(Branch->getSuccessor(1 - Side)) &&
            hasLoadsToHoist(Branch->getSuccessor(Side))) {
          assumeTaken(*Branch, Side);
          return Block.getSingleSuccessor();
        }
    // The end of a loop is reached after all of its iterations.
    Loop *L = C.Loops.getLoopFor(&Block);
    if (!L || L->getExitingBlock() != &Block || !L->isLoopLatch(&Block))
      return nullptr;
    return L->getExitBlock();
  }

  bool opensLoop(BasicBlock *Block) const {
    BasicBlock *Next = Block->getSingleSuccessor();
    return Next && C.Loops.isLoopHeader(Next) &&
           !C.Loops.getLoopFor(Next)->contains(Block);
  }

  bool hasLoadsToHoist(BasicBlock *Preheader) const {
    SmallVector<BasicBlock *> Blocks{Preheader};
    append_range(Blocks,
                 C.Loops.getLoopFor(Preheader->getSingleSuccessor())->blocks());
    return any_of(Blocks, [&](BasicBlock *Block) {
      return any_of(*Block, [&](Instruction &I) {
        auto *Load = dyn_cast<LoadInst>(&I);
        return Load && Steering.contains(Load) &&
               C.isInvariant(
                   Load->getPointerOperand()->stripInBoundsConstantOffsets());
      });
    });
  }

  void hoistFrom(BasicBlock &Block) {
    for (Instruction &I : make_early_inc_range(Block)) {
      if (I.mayWriteToMemory())
        Stores.push_back(&I);
      if (auto *Phi = dyn_cast<PHINode>(&I)) {
        if (Value *Same = Phi->hasConstantValue(); Same && C.isInvariant(Same))
          replace(I, Same);
        continue;
      }
      if (!all_of(I.operand_values(),
                  [&](Value *V) { return C.isInvariant(V); }))
        continue;
      if (auto *Load = dyn_cast<LoadInst>(&I))
        hoistLoad(*Load);
      else if (isSafeToSpeculativelyExecute(&I) ||
               (IsCertain && I.isIntDivRem()))
        hoist(I);
    }
  }

  void hoistLoad(LoadInst &Load) {
    if (!Steering.contains(&Load) || isStoredTo(Load.getPointerOperand()))
      return;
    bool MayBeStale = any_of(Stores, [&](Instruction *Store) {
      return !areApartByType(C, Load, *Store);
    });
    auto Known = find_if(C.HoistedLoads, [&](LoadInst *Other) {
      return Other->getType() == Load.getType() &&
             placeOf(Other->getPointerOperand()) ==
                 placeOf(Load.getPointerOperand());
    });
    if (Known != C.HoistedLoads.end()) {
      if (Load.getAAMetadata() != (*Known)->getAAMetadata())
        (*Known)->setAAMetadata(AAMDNodes());
      replace(Load, *Known);
    } else if (IsCertain || isReadable(Load)) {
      hoist(Load);
      C.HoistedLoads.push_back(&Load);
    } else {
      return;
    }
    IsCertain &= !MayBeStale;
  }

  std::pair<Value *, int64_t> placeOf(Value *Address) const {
    int64_t Offset = 0;
    Value *Base = GetPointerBaseWithConstantOffset(Address, Offset, Layout);
    return {Base, Offset};
  }

  bool isStoredTo(Value *Address) const {
    for (BasicBlock &Block : C.function())
      for (Instruction &I : Block)
        if (auto *Store = dyn_cast<StoreInst>(&I))
          if (placeOf(Store->getPointerOperand()) == placeOf(Address))
            return true;
    return false;
  }

  /// Globals and stack slots stay readable for as long as the function runs.
  bool isReadable(LoadInst &Load) const {
    auto [Base, Offset] = placeOf(Load.getPointerOperand());
    Value *Object = C.originalOf(Base);
    if (!Object || Offset < 0 || !isa<GlobalVariable, AllocaInst>(Object))
      return false;
    APInt End(Layout.getIndexTypeSizeInBits(Base->getType()),
              Offset + Layout.getTypeStoreSize(Load.getType()), false, true);
    return isDereferenceableAndAlignedPointer(Object, Align(1), End, Layout);
  }

  /// The first version of each value is kept, so that it is one parameter.
  void hoist(Instruction &I) {
    for (Instruction *Earlier : Hoisted)
      if (!isa<LoadInst>(I) && Earlier->isIdenticalTo(&I))
        return replace(I, Earlier);
    I.dropUBImplyingAttrsAndUnknownMetadata({LLVMContext::MD_tbaa});
    I.moveBefore(C.preambleEnd()->getIterator());
    Hoisted.push_back(&I);
  }

  static void replace(Instruction &I, Value *With) {
    I.replaceAllUsesWith(With);
    I.eraseFromParent();
  }

  void foldSideExit(BasicBlock &Block) {
    auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    if (!Branch || Branch->isUnconditional() ||
        !C.isInvariant(Branch->getCondition()))
      return;
    for (unsigned Side : {0, 1})
      if (isSideExit(C, Branch->getSuccessor(1 - Side)))
        return assumeTaken(*Branch, Side);
  }

  void assumeTaken(BranchInst &Branch, unsigned Side) {
    C.require(Branch.getCondition(), Side == 0);
    Branch.getSuccessor(1 - Side)->removePredecessor(Branch.getParent(), true);
    BranchInst::Create(Branch.getSuccessor(Side), Branch.getIterator())
        ->setDebugLoc(Branch.getDebugLoc());
    Branch.eraseFromParent();
  }

  Clone &C;
  const DataLayout &Layout;
  SmallPtrSet<Instruction *, 32> Steering;
  std::vector<Instruction *> Hoisted;
  /// The stores on the path so far.
  std::vector<Instruction *> Stores;
  /// Whether the source surely gets here, with the values that we have.
  bool IsCertain = true;
};

} // namespace

bool isSideExit(const Clone &C, const BasicBlock *Block) {
  // Loop simplification puts an empty block on the way for each loop left.
  for (unsigned Steps = 0; Block && Block != C.fail() && Steps < 16; ++Steps)
    Block = Block->size() == 1 ? Block->getSingleSuccessor() : nullptr;
  return Block == C.fail();
}

bool areApartByType(const Clone &C, const Instruction &A,
                    const Instruction &B) {
  if (!isa<LoadInst, StoreInst>(A) || !isa<LoadInst, StoreInst>(B))
    return false;
  SimpleAAQueryInfo Query(C.analyses().getResult<AAManager>(C.original()));
  return TypeBasedAAResult(false).alias(MemoryLocation::get(&A),
                                        MemoryLocation::get(&B), Query,
                                        nullptr) == AliasResult::NoAlias;
}

void specialise(Clone &C) {
  Function &Fn = C.function();
  if (any_of(Fn, [](BasicBlock &B) {
        return isa<SwitchInst>(B.getTerminator());
      })) {
    LowerSwitchPass().run(Fn, C.analyses());
    C.analyses().clear(Fn, Fn.getName());
  }
  C.refresh();
  Specialiser(C).run();
  C.refresh();
}

} // namespace facet
