// How a loop of the source ends, where ScalarEvolution cannot tell: without
// type-based aliasing, OpenMP's bound is loaded again in each iteration, and
// under -fwrapv a loop that includes its bound might never end.

#include "detect/Endings.h"

#include "detect/Digits.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

constexpr unsigned MostBlocksBack = 24, MostPhis = 3;

/// Whether the value is what the address holds at the end of the block.
bool isHeldAt(Value *V, const MemoryLocation &Place, BasicBlock *End,
              AAResults &Aliases, unsigned Phis = MostPhis) {
  auto Shows = [&](Instruction &I) {
    if (auto *Phi = dyn_cast<PHINode>(&I); Phi == V)
      return Phis > 0 && all_of(Phi->incoming_values(), [&](Use &U) {
               return isHeldAt(U, Place, Phi->getIncomingBlock(U), Aliases,
                               Phis - 1);
             });
    return getLoadStorePointerOperand(&I) == Place.Ptr && !I.isVolatile() &&
           !I.isAtomic() && (isa<LoadInst>(I) ? &I : I.getOperand(0)) == V;
  };
  SmallSetVector<BasicBlock *, 8> Between;
  Between.insert(End);
  for (unsigned N = 0; N < Between.size(); ++N) {
    BasicBlock &Block = *Between[N];
    auto Last = find_if(reverse(Block), [&](Instruction &I) {
      return &I == V || isModSet(Aliases.getModRefInfo(&I, Place));
    });
    if (Last != Block.rend() ? !Shows(*Last)
                             : N == MostBlocksBack || Block.isEntryBlock())
      return false;
    if (Last == Block.rend())
      Between.insert_range(predecessors(&Block));
  }
  return true;
}

/// Whether it loads a variable that only OpenMP's library is shown, and that
/// the loop does not set.
bool loadsOpenMpBound(const Value *V, const Loop &L) {
  const auto *Load = dyn_cast_or_null<LoadInst>(V);
  const Value *Slot = Load ? Load->getPointerOperand() : nullptr;
  auto IsHarmless = [&](const User *U) {
    const auto *I = cast<Instruction>(U);
    const auto *Call = dyn_cast<CallBase>(I);
    if (isa<LoadInst>(I) || L.contains(I))
      return isa<LoadInst>(I);
    return Call ? Call->isLifetimeStartOrEnd() ||
                      Call->getCalledOperand()->getName().starts_with("__kmpc_")
                : isa<StoreInst>(I) && I->getOperand(0) != Slot;
  };
  return Load && Load->isSimple() && isa<AllocaInst>(Slot) &&
         all_of(Slot->users(), IsHarmless);
}

bool staysFixed(Value *V, const Loop &L, AAResults &Aliases) {
  if (L.isLoopInvariant(V))
    return true;
  if (auto *Phi = dyn_cast<PHINode>(V))
    return Phi->getParent() == L.getHeader() &&
           loadsOpenMpBound(reloadOf(*Phi, Aliases), L);
  Value *Less = nullptr;
  return match(V, m_Add(m_Value(Less), m_One())) ? staysFixed(Less, L, Aliases)
                                                 : loadsOpenMpBound(V, L);
}

Value *computedBefore(Value *V, IRBuilder<> &B, const Loop &L) {
  if (L.isLoopInvariant(V))
    return V;
  if (auto *Phi = dyn_cast<PHINode>(V))
    return Phi->getIncomingValueForBlock(B.GetInsertBlock());
  Instruction *Copy = cast<Instruction>(V)->clone();
  Copy->dropUBImplyingAttrsAndMetadata();
  Copy->setOperand(0, computedBefore(Copy->getOperand(0), B, L));
  return B.Insert(Copy);
}

} // namespace

Value *Ending::bound(IRBuilder<> &B, const Loop &L) const {
  return computedBefore(*Bound, B, L);
}

Value *Ending::steps(IRBuilder<> &B, Value *Last) const {
  Type *T = Last->getType();
  Value *First = B.CreateAdd(
      B.CreateTrunc(Phi->getIncomingValueForBlock(B.GetInsertBlock()), T),
      ConstantInt::get(T, Ahead));
  Value *Gap = B.CreateAdd(B.CreateSub(Last, First),
                           ConstantInt::get(T, ICmpInst::isLE(GoesOn)));
  Value *HasSteps = B.CreateICmp(GoesOn, First, Last);
  // No bound stops such a loop after its first iteration.
  if (ICmpInst::isLE(GoesOn))
    HasSteps = B.CreateAnd(
        HasSteps,
        B.CreateICmp(ICmpInst::getStrictPredicate(GoesOn),
                     B.CreateSub(First, ConstantInt::get(T, 1)), First));
  return B.CreateSelect(HasSteps, Gap, Constant::getNullValue(T));
}

CmpInst::Predicate stayingPredicate(const Loop &L) {
  const ICmpInst *Test = L.getLatchCmpInst();
  return L.getLoopLatch()->getTerminator()->getSuccessor(0) == L.getHeader()
             ? Test->getPredicate()
             : Test->getInversePredicate();
}

std::optional<Ending> endingOf(const Loop &L, AAResults &Aliases) {
  ICmpInst *Test = L.getLatchCmpInst();
  if (!Test || !Test->hasOneUse() || !L.isLoopExiting(L.getLoopLatch()) ||
      Test->getOperand(0)->getType()->getScalarSizeInBits() > 64)
    return std::nullopt;
  CmpInst::Predicate GoesOn = stayingPredicate(L);
  for (unsigned Side : {1, 0}) {
    Value *Bound = Test->getOperand(Side),
          *Counter = Test->getOperand(1 - Side);
    for (PHINode &Phi : L.getHeader()->phis())
      if (bool Ahead =
              match(Counter, m_TruncOrSelf(m_Add(m_Specific(&Phi), m_One())));
          (Ahead || match(Counter, m_TruncOrSelf(m_Specific(&Phi)))) &&
          countsUp(Phi, L) && staysFixed(Bound, L, Aliases) &&
          (GoesOn == CmpInst::ICMP_NE || ICmpInst::isLT(GoesOn) ||
           ICmpInst::isLE(GoesOn)))
        return Ending{&Phi, Ahead, GoesOn, &Test->getOperandUse(Side)};
    GoesOn = CmpInst::getSwappedPredicate(GoesOn);
  }
  return std::nullopt;
}

LoadInst *reloadOf(PHINode &Phi, AAResults &Aliases) {
  for (Value *Incoming : Phi.incoming_values())
    if (auto *Load = dyn_cast<LoadInst>(Incoming);
        Load && all_of(Phi.incoming_values(), [&](Use &U) {
          return isHeldAt(U, MemoryLocation::get(Load), Phi.getIncomingBlock(U),
                          Aliases);
        }))
      return Load;
  return nullptr;
}

} // namespace facet
