// Finds how each value of a loop's body differs among iterations that run side
// by side:
//
//   for j: for i: if (a[j][i] > 0) t[i] = ...
//
// Here i and the address of t[i] are uniform, that of a[j][i] is linear, and
// what is loaded varies. A branch on such a value masks the blocks up to its
// join, where the PHIs then vary too. Everything starts uniform, and the body
// is gone through until nothing more is found to differ.

#include "gang/Shapes.h"

#include "detect/Aliases.h"
#include "detect/Instructions.h"
#include "detect/Operations.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

LaneShape varying() { return {LaneShape::Varying}; }

/// Whether its bits are all that an address or a wider integer takes from it.
bool isFullWidth(const Value *V, const DataLayout &Layout) {
  return V->getType()->isPointerTy() ||
         V->getType()->getIntegerBitWidth() >= Layout.getIndexSizeInBits(0);
}

/// A hash or a polynomial of the counter is linear too, but its step may double
/// in size with each operation, and leads to no neighbour.
bool isStride(const Poly &Step) {
  constexpr unsigned MostTerms = 8, MostFactors = 6;
  return Step.terms().size() <= MostTerms && Step.degree() <= MostFactors &&
         all_of(make_second_range(Step.terms()),
                [](int64_t Factor) { return isInt<31>(Factor); });
}

bool keepsSign(const Instruction &I) {
  if (const auto *Cut = dyn_cast<TruncInst>(&I))
    return Cut->hasNoSignedWrap();
  return !isa<FreezeInst>(I) &&
         (!isa<OverflowingBinaryOperator>(I) || I.hasNoSignedWrap());
}

} // namespace

std::vector<LoadInst *> loadsOfPreamble(const Clone &C) {
  std::vector<LoadInst *> Loads;
  for (Instruction &I : instructions(C.function()))
    if (isa<LoadInst>(I) && C.inPreamble(I.getParent()))
      Loads.push_back(cast<LoadInst>(&I));
  return Loads;
}

std::optional<Extension> extensionOf(const Instruction &I) {
  Value *X = nullptr;
  const APInt *Mask = nullptr;
  uint64_t Up = 0, Down = 0;
  unsigned Bits = I.getType()->getScalarSizeInBits(), Zeros = 0, Ones = 0;
  if (match(&I, m_ZExtOrSExt(m_Value(X))))
    return Extension{X, X->getType()->getScalarSizeInBits(), isa<SExtInst>(I)};
  // A shorter mask is meant to wrap.
  if (match(&I, m_And(m_Value(X), m_APInt(Mask))) &&
      Mask->isShiftedMask(Zeros, Ones) && Ones >= 24 && Zeros + Ones < Bits)
    return Extension{X, Zeros + Ones, false, Zeros};
  if (match(&I, m_AShr(m_Shl(m_Value(X), m_ConstantInt(Up)),
                       m_ConstantInt(Down))) &&
      Up == 32 && Down <= Up && Down > 2 && Bits == 64)
    return Extension{X, 32, true, 0, static_cast<unsigned>(Up - Down)};
  return std::nullopt;
}

Shapes::Shapes(const Clone &C, llvm::Loop &L, SideTable &Table,
               const Tests &MayCut)
    : C(C), L(L), Cuts(MayCut), Table(Table) {
  LoopBlocksRPO Order(&L);
  Order.perform(&C.Loops);
  Blocks.assign(Order.begin(), Order.end());
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && !isa_and_present<AllocaInst>(objectOf(I)))
        Stores.push_back(Store);
      else if (auto *Call = dyn_cast<CallInst>(&I))
        MaySetErrno |= classify(*Call) == CallKind::SetsErrno;
  if (C.MayHaveStaleLoads)
    copy_if(Stores, std::back_inserter(Threats), [&](StoreInst *Store) {
      return any_of(loadsOfPreamble(C),
                    [&](LoadInst *Load) { return !areApart(*Load, *Store); });
    });
  classifyPhis();

  PostDominatorTree After(C.function());
  SmallPtrSet<BasicBlock *, 16> Split;
  for (bool HasChanged = true; std::exchange(HasChanged, false);)
    for (BasicBlock *Block : Blocks) {
      for (Instruction &I : *Block) {
        if (varies(&I) || I.getType()->isVoidTy() ||
            (isa<PHINode>(I) && Block == L.getHeader()))
          continue;
        LaneShape Now = infer(I);
        auto [It, IsNew] = Found.try_emplace(&I);
        HasChanged |= IsNew || It->second != Now;
        It->second = Now;
      }
      if (varies(testOf(*Block->getTerminator(), *this)) &&
          Split.insert(Block).second) {
        split(*Block, After[Block]->getIDom()->getBlock());
        HasChanged = true;
      }
    }
  Cuts.remove_if([&](const Value *V) { return !canCut(*cast<ICmpInst>(V)); });
  for (PHINode &Phi : L.getHeader()->phis())
    if (!Counters.contains(&Phi))
      (isOnlyKept(Phi) ? Kept : Carried).insert(&Phi);
}

Poly Shapes::parameter(Value *Invariant) {
  if (auto *Number = dyn_cast<ConstantInt>(Invariant))
    return Number->getSExtValue();
  if (!is_contained(Table.Parameters, Invariant))
    Table.Parameters.push_back(Invariant);
  auto Index = find(Table.Parameters, Invariant) - Table.Parameters.begin();
  return Symbol{Symbol::Param, static_cast<unsigned>(Index)};
}

void Shapes::classifyPhis() {
  for (PHINode &Phi : L.getHeader()->phis()) {
    Found[&Phi] = varying();
    auto *Next =
        dyn_cast<Instruction>(Phi.getIncomingValueForBlock(L.getLoopLatch()));
    auto *Walk = dyn_cast_or_null<GetElementPtrInst>(Next);
    Value *Step = nullptr;
    if (Walk && Walk->getPointerOperand() == &Phi && Walk->getNumIndices() == 1)
      Step = Walk->getOperand(1);
    else if (!Next || !match(Next, m_c_Add(m_Specific(&Phi), m_Value(Step))))
      continue;
    if (!C.isInvariant(Step) || Step->getType()->isIntegerTy(1))
      continue;
    int64_t Unit = Walk ? Walk->getDataLayout()
                              .getTypeAllocSize(Walk->getSourceElementType())
                              .getFixedValue()
                        : 1;
    Found[&Phi] = {LaneShape::Linear, parameter(Step) * Unit, keepsSign(*Next)};
    Counters.insert(&Phi);
  }
}

/// Whether each iteration hands the value on as it is or sets it afresh, before
/// any use. They must all agree on which.
bool Shapes::isOnlyKept(PHINode &Phi) const {
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  SetVector<Instruction *> Own;
  Own.insert(&Phi);
  for (unsigned N = 0; N < Own.size(); ++N)
    if (Own[N] != Next || C.Loops.getLoopFor(Own[N]->getParent()) != &L)
      for (User *U : Own[N]->users())
        Own.insert(cast<Instruction>(U));
  auto OnlyKeeps = [&](Instruction *I) {
    BasicBlock *Block = I->getParent();
    if (!L.contains(Block) || isMasked(Block))
      return false;
    return isa<SelectInst>(I) ? !varies(I->getOperand(0))
                              : isa<PHINode>(I) && !Joins.contains(Block) &&
                                    (I == &Phi || Block != L.getHeader());
  };
  return is_contained(Own, Next) && all_of(Own, OnlyKeeps);
}

bool Shapes::isNeverStored(LoadInst &Load) const {
  Value *Object = objectOf(Load);
  return Object && !isa<AllocaInst>(Object) &&
         all_of(Stores,
                [&](StoreInst *Store) { return areApart(Load, *Store); });
}

bool Shapes::areApart(Instruction &A, Instruction &B) const {
  return areApartByType(C, A, B) ||
         areDistinctObjects(C, objectOf(A), objectOf(B));
}

/// Whether a rehearsal can tell, at each step, that its values are the
/// source's.
bool Shapes::followsSource() const {
  return !C.MayHaveStaleLoads ||
         (!MaySetErrno && none_of(Threats, [&](StoreInst *Store) {
           return varies(Store->getPointerOperand());
         }));
}

/// Whether a rehearsal may run it where the source would not.
bool Shapes::isHarmless(Instruction &I) const {
  if (isa<LoadInst>(I))
    return isAlwaysReadable(C, I);
  // A rehearsal tests the divisor.
  if (I.isIntDivRem() && !isMasked(I.getParent()))
    return true;
  return isa<PHINode>(I) || (isSafeToSpeculativelyExecute(&I) && !mayRaise(I));
}

/// Whether the guard may run it, given its operands, ahead of the source.
bool Shapes::isKnownAhead(Instruction &I) const {
  auto *Load = dyn_cast<LoadInst>(&I);
  return (Load ? isNeverStored(*Load) : !I.mayWriteToMemory()) &&
         (isHarmless(I) || (!isMasked(I.getParent()) && followsSource()));
}

std::vector<StoreInst *> Shapes::threats() const {
  auto MayTrap = [&](Instruction &I) {
    return Found.contains(&I) && of(&I).Kind == LaneShape::Uniform &&
           !isHarmless(I);
  };
  return any_of(Blocks,
                [&](BasicBlock *Block) { return any_of(*Block, MayTrap); })
             ? Threats
             : std::vector<StoreInst *>();
}

LaneShape Shapes::infer(Instruction &I) {
  if (isa<PHINode>(I))
    return Joins.contains(I.getParent()) ? varying() : merge(I);
  if (any_of(I.operand_values(), [&](Value *V) { return varies(V); }))
    return varying();
  if (all_of(I.operand_values(),
             [&](Value *V) { return of(V).Kind == LaneShape::Uniform; }))
    return isKnownAhead(I) ? LaneShape() : varying();
  if (Cuts.contains(&I) && canCut(I))
    return {};
  return isa<SelectInst>(I) ? merge(I)
                            : linear(I, [&](Value *V) { return of(V); });
}

bool Shapes::canCut(const Instruction &Test) const {
  LaneShape X = of(Test.getOperand(0)), Y = of(Test.getOperand(1));
  return std::max(X.Kind, Y.Kind) == LaneShape::Linear &&
         Test.getOperand(0)->getType()->getIntegerBitWidth() <= 64 &&
         all_of(ArrayRef{X.Step, Y.Step}, [](const Poly &Step) {
           return Step.isConstant() && isStride(Step);
         });
}

/// The shape of a PHI or a select on whose choice all iterations agree.
LaneShape Shapes::merge(const Instruction &Choice) const {
  std::optional<LaneShape> All;
  for (const Value *V :
       drop_begin(Choice.operand_values(), isa<SelectInst>(Choice))) {
    // What comes round a loop is seen on the next pass.
    if (!C.isInvariant(V) && !Found.contains(V))
      continue;
    LaneShape Own = of(V);
    if (All && (All->Kind != Own.Kind || All->Step != Own.Step))
      return varying();
    Own.IsExact &= !All || All->IsExact;
    All = Own;
  }
  return All.value_or(LaneShape());
}

LaneShape Shapes::linear(Instruction &I, function_ref<LaneShape(Value *)> Of) {
  const DataLayout &Layout = I.getDataLayout();
  if (!I.getType()->isIntOrPtrTy() || I.getType()->isIntegerTy(1) ||
      !all_of(I.operand_values(),
              [&](Value *V) { return isStride(Of(V).Step); }))
    return varying();
  bool IsExact =
      all_of(I.operand_values(), [&](Value *V) { return Of(V).IsExact; });
  auto Result = [&](const Poly &Step) {
    return LaneShape{LaneShape::Linear, Step, IsExact && keepsSign(I)};
  };
  Value *X = nullptr, *Y = nullptr;
  uint64_t Places = 0;
  if (match(&I, m_AddLike(m_Value(X), m_Value(Y))))
    return Result(Of(X).Step + Of(Y).Step);
  if (match(&I, m_Sub(m_Value(X), m_Value(Y))))
    return Result(Of(X).Step - Of(Y).Step);
  if (match(&I, m_Not(m_Value(X))))
    return Result(-Of(X).Step);
  if (match(&I, m_Mul(m_Value(X), m_Value(Y))) &&
      (C.isInvariant(X) || C.isInvariant(Y))) {
    if (!C.isInvariant(Y))
      std::swap(X, Y);
    Poly Factor = parameter(Y);
    return isStride(Factor) ? Result(Of(X).Step * Factor) : varying();
  }
  if (match(&I, m_Shl(m_Value(X), m_ConstantInt(Places))) && Places <= 32)
    return Result(Of(X).Step * (int64_t(1) << Places));
  if (isa<TruncInst, FreezeInst>(I))
    return Result(Of(I.getOperand(0)).Step);
  if (std::optional<Extension> E = extensionOf(I))
    return {LaneShape::Linear, Of(E->Of).Step * (int64_t(1) << E->Shift)};

  auto *Address = dyn_cast<GEPOperator>(&I);
  unsigned Bits = Layout.getIndexSizeInBits(0);
  SmallMapVector<Value *, APInt, 4> Terms;
  APInt Fixed(Bits, 0);
  if (!Address || !Address->collectOffset(Layout, Bits, Terms, Fixed))
    return varying();
  Poly Step = Of(Address->getPointerOperand()).Step;
  for (const auto &[Index, Scale] : Terms) {
    if (!Of(Index).IsExact && !isFullWidth(Index, Layout))
      return varying();
    Step = Step + Of(Index).Step * Scale.getSExtValue();
  }
  return {LaneShape::Linear, Step};
}

LaneShape Shapes::usually(Value *V) {
  if (!varies(V))
    return of(V);
  if (auto [It, IsNew] = Usual.try_emplace(V, varying()); !IsNew)
    return It->second;
  auto &I = *cast<Instruction>(V);
  auto Of = [&](Value *Part) { return usually(Part); };
  LaneShape Own = varying();
  if (isa<PHINode, LoadInst>(I) || !I.getType()->isIntOrPtrTy() ||
      any_of(I.operand_values(),
             [&](Value *Part) { return Of(Part).Kind == LaneShape::Varying; }))
    return Own;
  if (I.getType()->isIntegerTy(1)) {
    Own = {};
  } else if (isa<SelectInst, MinMaxIntrinsic>(I)) {
    unsigned First = isa<SelectInst>(I);
    Poly A = Of(I.getOperand(First)).Step, B = Of(I.getOperand(First + 1)).Step;
    if (A == B || A.isZero() || B.isZero())
      Own = {LaneShape::Linear, A.isZero() ? B : A};
  } else if (match(&I, m_IRem(m_Value(), m_Value()))) {
    if (Of(I.getOperand(1)).Step.isZero())
      Own = {LaneShape::Linear, Of(I.getOperand(0)).Step};
  } else {
    Own = linear(I, Of);
  }
  Own.IsExact = true;
  return Usual[V] = Own;
}

/// Notes what follows from a varying branch, whose paths all meet at Join.
void Shapes::split(BasicBlock &Decider, BasicBlock *Join) {
  SmallSetVector<BasicBlock *, 16> Behind;
  Behind.insert_range(successors(&Decider));
  for (unsigned N = 0; N < Behind.size(); ++N)
    if (Behind[N] != Join)
      Behind.insert_range(successors(Behind[N]));
  for (BasicBlock *Block : Behind) {
    llvm::Loop *Own = C.Loops.getLoopFor(Block);
    if (Block != Join)
      Deciders[Block].insert(&Decider);
    if (Own->getHeader() != Block) {
      if (C.Dominators.dominates(C.Dominators[Block]->getIDom()->getBlock(),
                                 &Decider))
        Joins.insert(Block);
    } else if (Own->contains(&Decider)) {
      SmallVector<BasicBlock *> Exits;
      Own->getExitBlocks(Exits);
      Divergent.insert(Own);
      Joins.insert(Block);
      Joins.insert_range(Exits);
    }
  }
  // Exits of a loop that diverges may meet further on.
  for (BasicBlock *Block : Behind)
    for (llvm::Loop *Left =
             C.Loops.getLoopFor(C.Dominators[Block]->getIDom()->getBlock());
         Left && !Left->contains(Block); Left = Left->getParentLoop())
      if (diverges(Left))
        Joins.insert(Block);
}

bool Shapes::mayWrap(const Instruction &I) const {
  return of(&I).Kind == LaneShape::Linear && extensionOf(I) &&
         !(of(I.getOperand(0)).IsExact && match(&I, m_SExtLike(m_Value())));
}

bool Shapes::agreeBetween(const BasicBlock *Above,
                          const BasicBlock *Block) const {
  return set_is_subset(Deciders.lookup(Block), Deciders.lookup(Above));
}

Value *testOf(const Instruction &I, const Shapes &Values) {
  const auto *Branch = dyn_cast<BranchInst>(&I);
  return Branch && Branch->isConditional() &&
                 !Values.L.isLoopLatch(I.getParent())
             ? Branch->getCondition()
             : nullptr;
}

} // namespace facet
