// Where a store might overwrite a bound, LLVM loads it again after the store
// and carries it in a PHI. Taking each load for the first from its address
// undoes that, and the guard checks that the nest stores to none of those
// addresses.
//
//   n0 = m->n; for (n = n0; i < n; n = m->n)   =>   for (; i < n0;)

#include "canonicalise/Hoister.h"

#include "canonicalise/Passes.h"
#include "detect/Aliases.h"
#include "detect/Instructions.h"
#include "detect/Maths.h"
#include "detect/Operations.h"
#include "detect/Sizes.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// Each round sees through the PHIs of one more level of loops.
constexpr unsigned MostRounds = 10;
constexpr unsigned MostPhisInWeb = 32, MostProbes = 8;
/// Fields further apart would too often lie on either side of a page's end.
constexpr int64_t SmallestPage = 4096, FurthestField = 512;

/// Whether the invariant multiplies something that varies, to give an address,
/// and bounds no loop, as the length of a row would.
bool isStride(const Clone &C, Value *V) {
  SmallVector<std::pair<Value *, bool>> Work{{V, false}};
  SmallPtrSet<Value *, 16> Seen;
  bool GivesAddress = false;
  while (!Work.empty()) {
    auto [From, IsScaled] = Work.pop_back_val();
    for (User *U : From->users()) {
      bool Varies = !C.isInvariant(U);
      if (!IsScaled && Varies && isa<ICmpInst>(U))
        return false;
      GivesAddress |= IsScaled && isa<GetElementPtrInst>(U);
      bool Scales = Varies && match(U, m_Mul(m_Value(), m_Value()));
      if ((Scales || isa<CastInst>(U) ||
           (isa<BinaryOperator>(U) && (IsScaled || !Varies))) &&
          Seen.insert(U).second)
        Work.emplace_back(U, IsScaled || Scales);
    }
  }
  return GivesAddress;
}

/// Whether the test has this outcome just if some strides are given constants.
/// That is how flang, and library code, picks a version for contiguous arrays.
bool fixesStrides(const Clone &C, Value *Test, bool Outcome,
                  unsigned Depth = 0) {
  Value *X = nullptr, *Y = nullptr;
  if (Outcome ? match(Test, m_LogicalAnd(m_Value(X), m_Value(Y)))
              : match(Test, m_LogicalOr(m_Value(X), m_Value(Y))))
    return Depth < MaxAnalysisRecursionDepth &&
           fixesStrides(C, X, Outcome, Depth + 1) &&
           fixesStrides(C, Y, Outcome, Depth + 1);
  return match(Test,
               m_SpecificICmp(Outcome ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE,
                              m_Value(X), m_StrictlyPositive())) &&
         isa<Instruction, Argument>(X) && isStride(C, X);
}

/// Whether the other side only skips loops that are empty. The model leaves
/// such sizes to the original anyway, and without the test, each address that
/// two loops load has one value.
bool runsMoreLoops(BranchInst &Branch, unsigned Side, const Spans &Body,
                   const Clone &C) {
  if (!C.MayReshape || C.Purpose != ToOptimise || C.IsGang)
    return false;
  auto More = loopsAfter(Branch, Side, C),
       Fewer = loopsAfter(Branch, 1 - Side, C);
  return Fewer.size() < More.size() && set_is_subset(Fewer, More) &&
         LoopSizes(Body.Blocks, C.Loops).decide(Branch.getCondition());
}

Value *withoutShifts(Value *V) {
  for (Value *X = nullptr; match(V, m_ZExtOrSExt(m_Value(X))) ||
                           match(V, m_Trunc(m_Value(X))) ||
                           match(V, m_Add(m_Value(X), m_ConstantInt()));)
    V = X;
  return V;
}

/// The size that a test compares a counter with, if it is loaded from a place
/// which the function only reads: a store of bytes makes LLVM load it again.
LoadInst *edgeTestedBy(ICmpInst &Test, const Clone &C) {
  for (unsigned Side : {0, 1}) {
    auto *Counter = dyn_cast<PHINode>(withoutShifts(Test.getOperand(Side)));
    auto *Size = dyn_cast<LoadInst>(withoutShifts(Test.getOperand(1 - Side)));
    if (Counter && Size && C.Loops.isLoopHeader(Counter->getParent()) &&
        none_of(Counter->incoming_values(), IsaPred<SelectInst, LoadInst>) &&
        C.isInvariant(
            Size->getPointerOperand()->stripInBoundsConstantOffsets()) &&
        none_of(instructions(C.function()), [&](Instruction &I) {
          return isa<StoreInst>(I) &&
                 getUnderlyingObject(I.getOperand(1)) ==
                     getUnderlyingObject(Size->getPointerOperand());
        }))
      return Size;
  }
  return nullptr;
}

/// Past a test of `n == 0`, LLVM hands on 0 in place of n. This returns n.
Value *beforeFolding(Use &Incoming, const Clone &C) {
  constexpr unsigned MostBlocksUp = 8;
  auto *Phi = cast<PHINode>(Incoming.getUser());
  const DomTreeNode *Node = C.Dominators[Phi->getIncomingBlock(Incoming)];
  for (unsigned N = 0; isa<ConstantInt>(Incoming) && Node && N < MostBlocksUp;
       ++N, Node = Node->getIDom()) {
    CmpPredicate Test;
    Value *Tested = nullptr;
    BasicBlock *IfTrue = nullptr, *IfFalse = nullptr;
    if (match(Node->getBlock()->getTerminator(),
              m_Br(m_ICmp(Test, m_Value(Tested), m_Specific(Incoming.get())),
                   IfTrue, IfFalse)) &&
        isa<PHINode>(Tested) && ICmpInst::isEquality(Test) &&
        IfTrue != IfFalse &&
        C.Dominators.dominates(
            BasicBlockEdge(Node->getBlock(),
                           Test == CmpInst::ICMP_EQ ? IfTrue : IfFalse),
            Incoming))
      return Tested;
  }
  return Incoming;
}

/// Whether one of these blocks tests an invariant for zero on the way to it.
bool isBehindFlag(const BasicBlock &Block, ArrayRef<BasicBlock *> Others,
                  const Clone &C) {
  return any_of(Others, [&](BasicBlock *Other) {
    auto *Branch = dyn_cast<BranchInst>(Other->getTerminator());
    Value *Tested = nullptr;
    return Branch && Branch->isConditional() &&
           match(Branch->getCondition(), m_ICmp(m_Value(Tested), m_Zero())) &&
           cast<ICmpInst>(Branch->getCondition())->isEquality() &&
           C.isInvariant(Tested) &&
           C.Dominators.properlyDominates(Other, &Block);
  });
}

} // namespace

Hoister::Hoister(Clone &C, const Spans &Body, const Options &Opts,
                 ArrayRef<Value *> Fixed)
    : C(C), Body(Body), MayProbe(Opts.ScratchLimit > 0) {
  if (Opts.InvariantLoadHoisting)
    findSteeringLoads();
  for (Value *Load : Fixed)
    Steering.erase(Load);
  while (mergeInputs())
    Twins.clear(), Known.clear();
}

/// Returns whether the caller has loaded one place twice, which may make more
/// of the preamble alike.
bool Hoister::mergeInputs() {
  for (Instruction &I : make_early_inc_range(C.function().getEntryBlock()))
    if (Instruction *Twin = I.isTerminator() ? nullptr : twinOf(I)) {
      I.replaceAllUsesWith(Twin);
      I.eraseFromParent();
    }
  bool HasMerged = false;
  for (auto &[Content, Address] : C.Preloaded) {
    Value *First =
        Known.try_emplace({placeOf(Address), Content->getType()}, Content)
            .first->second.Content;
    if (C.MayReshape && First != Content && !Content->use_empty()) {
      Content->replaceAllUsesWith(First);
      HasMerged = true;
    }
  }
  return HasMerged;
}

Hoister::~Hoister() {
  // A description lists them with the iterations in which they run.
  if (C.Purpose == ToOptimise)
    for (Instruction *Load : Replaced)
      Load->eraseFromParent();
}

/// Loads whose value reaches an address, or a test of a loop's end or edge. A
/// description and a gang follow those that decide any branch.
void Hoister::findSteeringLoads() {
  SmallVector<Value *> Work, Divisors;
  for (BasicBlock *Block : Body.Blocks)
    for (Instruction &I : *Block) {
      if (isCheckedRemainder(I))
        Divisors.push_back(I.getOperand(1));
      if (Value *Address = getLoadStorePointerOperand(&I))
        Work.push_back(Address);
      if (auto *Test = dyn_cast<ICmpInst>(&I); Test && C.MayReshape)
        if (LoadInst *Size = edgeTestedBy(*Test, C))
          Work.push_back(Size);
      Loop *L = C.Loops.getLoopFor(Block);
      if (isa<MemIntrinsic>(I) ||
          (I.isTerminator() &&
           (!L || !L->isInnermost() || L->isLoopExiting(Block) ||
            C.Purpose == ToDescribe || C.IsGang || turnsOnCheck(C, *Block))))
        append_range(Work, I.operand_values());
    }
  for (const auto &[One, Other] : C.Alike)
    if (One && Other)
      Work.append({One, Other});
  while (!Work.empty())
    if (auto *I = dyn_cast<Instruction>(Work.pop_back_val());
        I && !I->getType()->isFloatingPointTy() && Steering.insert(I).second)
      append_range(Work, I->operand_values());
  // These are the only reals that the guard tests.
  while (!Divisors.empty())
    if (auto *I = dyn_cast<Instruction>(Divisors.pop_back_val());
        I && Steering.insert(I).second)
      append_range(Divisors, I->operand_values());
}

void Hoister::settle() {
  // Nothing that is only described can trap.
  std::optional<Scope> Certain;
  if (C.Purpose == ToDescribe)
    Certain.emplace();
  for (unsigned Round = 0; Round < MostRounds && !IsSettled; ++Round) {
    IsSettled = true;
    for (BasicBlock *Block : Body.Blocks)
      for (Instruction &I : *Block)
        if (auto *Store = dyn_cast<StoreInst>(&I);
            Store && C.isInvariant(placeOf(Store->getPointerOperand()).first))
          StoredTo.insert(placeOf(Store->getPointerOperand()));
    for (BasicBlock *Block : Body.Blocks) {
      for (Instruction &I : make_early_inc_range(*Block))
        tryHoist(I, Certain);
      if (!Certain)
        foldBranch(*Block);
    }
  }
}

void Hoister::settleNearby() {
  SaveAndRestore Near(TakesNearby, true);
  IsSettled = false;
  settle();
}

void Hoister::settleProbed() {
  SaveAndRestore Probing(Probes, MayProbe);
  settleNearby();
}

void Hoister::tryNearby(ArrayRef<BasicBlock *> Blocks) {
  SaveAndRestore Near(TakesNearby, true);
  for (BasicBlock *Block : Blocks) {
    // A flag may well be there to say that a pointer is null.
    SaveAndRestore Probing(Probes,
                           MayProbe && !isBehindFlag(*Block, Blocks, C));
    for (Instruction &I : *Block)
      if (auto *Load = dyn_cast<LoadInst>(&I))
        hoistLoad(*Load, std::nullopt);
  }
}

void Hoister::tryHoist(Instruction &I, std::optional<Scope> Certain) {
  if (auto *Phi = dyn_cast<PHINode>(&I))
    return collapse(*Phi);
  if (!all_of(I.operand_values(), [&](Value *V) { return C.isInvariant(V); }))
    return;
  if (auto *Load = dyn_cast<LoadInst>(&I))
    return hoistLoad(*Load, Certain);
  // In a description, reals are computed and tested where the source does so.
  if (C.Purpose == ToDescribe && isa<FCmpInst>(I))
    return;
  // These may trap too, where the program has asked for that.
  bool MayTrap = C.Purpose == ToOptimise && I.getType()->isFloatingPointTy() &&
                 (isa<CallInst>(I) || I.getOpcode() == Instruction::FDiv);
  bool IsSure = Certain && !Certain->When;
  if (isSafeToSpeculativelyExecute(&I) ? MayTrap && !IsSure
                                       : !IsSure || !I.isIntDivRem())
    return;
  IsSettled = false;
  if (Instruction *Twin = twinOf(I)) {
    I.replaceAllUsesWith(Twin);
    Steering.erase(&I);
    I.eraseFromParent();
    return;
  }
  I.dropUBImplyingAttrsAndUnknownMetadata();
  I.moveBefore(C.preambleEnd()->getIterator());
}

/// The first version of each value is kept, so that it is one parameter.
Instruction *Hoister::twinOf(Instruction &I) {
  // Each local array has a stand-in of its own, and each load is watched.
  if (isa<AllocaInst, LoadInst>(I))
    return nullptr;
  std::vector<Instruction *> &Alike =
      Twins[{I.value_op_begin(), I.value_op_end()}];
  for (Instruction *Earlier : Alike)
    if (Earlier->isIdenticalToWhenDefined(&I)) {
      Earlier->andIRFlags(&I);
      return Earlier;
    }
  Alike.push_back(&I);
  return nullptr;
}

/// Replaces a PHI that, through other PHIs, only ever gets one invariant.
void Hoister::collapse(PHINode &Phi) {
  SmallSetVector<PHINode *, 8> Web;
  Web.insert(&Phi);
  Value *Only = nullptr;
  for (unsigned N = 0; N < Web.size(); ++N)
    for (Use &Incoming : Web[N]->incoming_values()) {
      Value *V = C.MayReshape ? beforeFolding(Incoming, C) : Incoming.get();
      if (auto *Other = dyn_cast<PHINode>(V); Other && N < MostPhisInWeb)
        Web.insert(Other);
      else if (!C.isInvariant(V) || (Only && Only != V))
        return;
      else
        Only = V;
    }
  if (!Only)
    return;
  IsSettled = false;
  Phi.replaceAllUsesWith(Only);
  Steering.erase(&Phi);
  Phi.eraseFromParent();
}

bool Hoister::isPending(Instruction &I) const {
  auto *Load = dyn_cast<LoadInst>(&I);
  return Load && Steering.contains(Load) && !isReplaced(I) &&
         C.isInvariant(Load->getPointerOperand()) &&
         !StoredTo.contains(placeOf(Load->getPointerOperand())) &&
         !(C.IsGang && isa_and_present<AllocaInst>(objectOf(*Load)));
}

void Hoister::hoistLoad(LoadInst &Load, std::optional<Scope> Certain) {
  if (!isPending(Load))
    return;
  std::pair Key(placeOf(Load.getPointerOperand()), Load.getType());
  auto It = Known.find(Key);
  Loaded Found{};
  if (It != Known.end() &&
      (!It->second.Within ||
       C.Dominators.dominates(It->second.Within, Load.getParent()))) {
    if (!It->second.Load)
      It->second.Load = copyToPreamble(Load);
    Found = It->second;
    if (Load.getAAMetadata() != Found.Load->getAAMetadata())
      Found.Load->setAAMetadata(AAMDNodes());
  } else if (bool IsReadable = isAlwaysReadable(C, Load) ||
                               requireNearby(Load) || requireProbed(Load);
             IsReadable ||
             (Certain &&
              (!Certain->First ||
               C.Dominators.dominates(Certain->First, Load.getParent())))) {
    Found.Content = Found.Load = copyToPreamble(Load);
    if (!IsReadable && Certain->When) {
      Found.Within = Certain->First;
      Found.Load->setAlignment(std::min(Load.getAlign(), Align(8)));
      Found.Load->setOperand(0, IRBuilder<>(Found.Load)
                                    .CreateSelect(Certain->When,
                                                  Load.getPointerOperand(),
                                                  C.harmlessAddress()));
    }
    Known[Key] = Found;
  } else {
    return;
  }
  IsSettled = false;
  Load.replaceAllUsesWith(Found.Content);
  Replaced.insert(&Load);
}

/// Another field of the same structure may have been loaded. If the two share a
/// page, this one can be read too, whether or not the source does so. Only a
/// structure that lies across a page's end needs the kernel's word.
bool Hoister::requireNearby(LoadInst &Load) {
  if (!TakesNearby)
    return false;
  Place Own = placeOf(Load.getPointerOperand());
  Value *Anchor = nullptr;
  int64_t Gap = FurthestField;
  auto Consider = [&](Value *Address) {
    if (Place Its = placeOf(Address);
        Its.first == Own.first &&
        std::abs(Own.second - Its.second) < std::abs(Gap)) {
      Anchor = Address;
      Gap = Own.second - Its.second;
    }
  };
  for (LoadInst *Other : C.HoistedLoads)
    Consider(Other->getPointerOperand());
  for (auto &[Content, Address] : C.Preloaded)
    Consider(Address);
  if (!Anchor)
    return false;
  IRBuilder<> B(C.preambleEnd());
  Value *Sure = B.CreatePtrToInt(Anchor, B.getInt64Ty()),
        *First = B.CreateAdd(Sure, B.getInt64(Gap)),
        *Last = B.CreateAdd(First, B.getInt64(bytesOf(Load) - 1));
  Value *SharesPage = B.CreateICmpULT(
      B.CreateOr(B.CreateXor(Sure, First), B.CreateXor(Sure, Last)),
      B.getInt64(SmallestPage));
  C.require(MayProbe ? probe(Load, B.CreateFreeze(SharesPage)) : SharesPage,
            true);
  return true;
}

bool Hoister::requireProbed(LoadInst &Load) {
  if (!Probes || C.IsGang || ProbesMade == MostProbes)
    return false;
  ++ProbesMade;
  C.require(probe(Load, ConstantInt::getFalse(Load.getContext())), true);
  return true;
}

Value *Hoister::probe(LoadInst &Load, Value *IsKnown) {
  IRBuilder<> B(C.preambleEnd());
  FunctionCallee Probe = C.function().getParent()->getOrInsertFunction(
      ProbeName, B.getInt1Ty(), B.getPtrTy(), B.getInt64Ty(), B.getInt1Ty());
  CallInst *IsReadable =
      B.CreateCall(Probe, {B.CreateFreeze(Load.getPointerOperand()),
                           B.getInt64(bytesOf(Load) - 1), IsKnown});
  IsReadable->setDoesNotThrow();
  return IsReadable;
}

LoadInst *Hoister::copyToPreamble(LoadInst &Load) {
  auto *Copy = cast<LoadInst>(Load.clone());
  Copy->insertBefore(C.preambleEnd()->getIterator());
  return C.HoistedLoads.emplace_back(Copy);
}

Hoister::Place Hoister::placeOf(Value *Address) const {
  int64_t Offset = 0;
  Value *Base = GetPointerBaseWithConstantOffset(Address, Offset,
                                                 C.function().getDataLayout());
  return {Base, Offset};
}

/// Keeps the side of a branch on an invariant that is worth optimising.
void Hoister::foldBranch(BasicBlock &Block) {
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (!Branch || Branch->isUnconditional() ||
      !C.isInvariant(Branch->getCondition()))
    return;
  // A gang's guard tries a check only where flags let the source make it.
  const Loop *L = C.Loops.getLoopFor(&Block);
  bool IsTriedLater =
      C.IsGang && L && !C.Dominators.dominates(&Block, L->getLoopLatch());
  for (unsigned Side : {0, 1})
    if ((isSideExit(C, Branch->getSuccessor(1 - Side)) && !IsTriedLater) ||
        (Branch->getSuccessor(Side)->getSinglePredecessor() &&
         fixesStrides(C, Branch->getCondition(), Side == 0)) ||
        runsMoreLoops(*Branch, Side, Body, C))
      return assumeTaken(*Branch, Side);
}

void Hoister::assumeTaken(BranchInst &Branch, unsigned Side) {
  IsSettled = false;
  C.require(Branch.getCondition(), Side == 0);
  Branch.getSuccessor(1 - Side)->removePredecessor(Branch.getParent(), true);
  BranchInst::Create(Branch.getSuccessor(Side), Branch.getIterator())
      ->setDebugLoc(Branch.getDebugLoc());
  Branch.eraseFromParent();
}

} // namespace facet
