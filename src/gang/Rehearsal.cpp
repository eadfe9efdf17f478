#include "gang/Rehearsal.h"

#include "detect/Instructions.h"
#include "detect/Operations.h"
#include "emit/Operations.h"
#include "gang/Zones.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

/// Bounds may be stale until the guard has passed, and so be anything.
constexpr int64_t MostTrips = 1 << 22;

/// So may a divisor.
bool mayTrap(const Gang &G, const Instruction &I) {
  return G.C.MayHaveStaleLoads && I.isIntDivRem() && !G.Values.varies(&I) &&
         !isSafeToSpeculativelyExecute(&I);
}

} // namespace

Rehearsal::Rehearsal(Frame &F, const Gang &G,
                     function_ref<bool(const Stretch &)> IsWanted, bool IsFirst)
    : Walker(F, G, 1), IsFirst(IsFirst) {
  for (BasicBlock &Block : G.C.function())
    if (G.C.inPreamble(&Block) || G.Values.L.contains(&Block))
      for (const Stretch &S : stretchesOf(G, Block))
        if (IsWanted(S)) {
          Stretches[&Block].push_back(S);
          need(S.Root);
        }
  if (!IsFirst)
    return;
  for (StoreInst *Store : G.Values.threats()) {
    Threats.insert(Store);
    need(Store->getPointerOperand());
  }
  for (BasicBlock *Block : G.Values.Blocks)
    for (Instruction &I : *Block)
      if (ICmpInst *Test = boundTestedBy(I))
        for (Value *V : Test->operand_values())
          need(V);
      else if (isa<AssumeInst>(I))
        need(I.getOperand(0));
      else if (G.Values.mayWrap(I) || mayTrap(G, I) ||
               G.Values.Cuts.contains(&I))
        need(&I);
}

unsigned Rehearsal::size() const {
  unsigned Count = 0;
  for (const std::vector<Stretch> &Own : Stretches.values())
    Count += Own.size();
  return Count;
}

Value *Rehearsal::run(Value *Iteration, Visitor Each) {
  Visit = Each;
  Trips = F.variable(B.getInt64(0));
  Logged = F.variable(B.getInt64(Tail::CodeBytes));
  Length = F.variable(B.CreateSub(F.valueOf(Gang::count()), Iteration));
  for (BasicBlock *Block : Stretches.keys())
    if (G.C.inPreamble(Block))
      visitStretches(*Block);
  walk(Iteration);
  return isGoing();
}

Value *Rehearsal::isGoing() {
  return B.CreateICmpSLT(B.CreateLoad(B.getInt64Ty(), Trips),
                         B.getInt64(MostTrips));
}

Value *Rehearsal::mayRepeat() {
  if (!IsFirst)
    return B.getTrue();
  B.CreateStore(B.CreateAdd(B.CreateLoad(B.getInt64Ty(), Trips), B.getInt64(1)),
                Trips);
  return isGoing();
}

Value *Rehearsal::wideOf(Value *V) {
  return B.CreateTrunc(valueOf(V), V->getType());
}

void Rehearsal::visitStretches(BasicBlock &Block) {
  for (const Stretch &S : Stretches.lookup(&Block))
    Visit(S, Block,
          B.CreateAdd(numberOf(B, valueOf(S.Root), S.Object),
                      B.getInt64(S.Offset)));
}

ICmpInst *Rehearsal::boundTestedBy(Instruction &I) const {
  return isa<AssumeInst>(I) && G.Values.varies(I.getOperand(0))
             ? cast<ICmpInst>(I.getOperand(0))
             : nullptr;
}

void Rehearsal::require(Value *Holds) {
  B.CreateStore(B.CreateSelect(B.CreateFreeze(Holds),
                               B.CreateLoad(B.getInt64Ty(), Trips),
                               B.getInt64(MostTrips)),
                Trips);
}

std::pair<Value *, Value *> Rehearsal::endsOf(Value *V, unsigned Bits,
                                              bool IsSigned) {
  LaneShape Shape = G.Values.of(V);
  if (Shape.Kind == LaneShape::Uniform)
    return {valueOf(V), valueOf(V)};
  // With these limits the last value is exact. The runtime limits the count.
  constexpr unsigned StepBits = 31, MostBits = 62;
  auto Fits = [&](Value *X, unsigned Bits, bool MayBeNegative) {
    int64_t Least = MayBeNegative ? minIntN(Bits) : 0;
    return B.CreateICmpULE(B.CreateSub(X, B.getInt64(Least)),
                           B.getInt64(maxUIntN(Bits)));
  };
  Bits = std::min(Bits, MostBits);
  Value *Step = F.valueOf(Shape.Step), *First = valueOf(V),
        *Last = B.CreateAdd(
            First, B.CreateMul(Step, B.CreateSub(length(), B.getInt64(1))));
  require(B.CreateAnd({Fits(Step, StepBits, true), Fits(First, Bits, IsSigned),
                       Fits(Last, Bits, IsSigned)}));
  return {B.CreateTrunc(First, V->getType()),
          B.CreateTrunc(Last, V->getType())};
}

/// What is linear, and in order at both ends, is so in between.
void Rehearsal::requireThroughout(ICmpInst &Test) {
  unsigned Bits = Test.getOperand(0)->getType()->getIntegerBitWidth();
  auto [X0, X1] = endsOf(Test.getOperand(0), Bits, !Test.isUnsigned());
  auto [Y0, Y1] = endsOf(Test.getOperand(1), Bits, !Test.isUnsigned());
  auto Both = [&](CmpInst::Predicate Is) {
    return B.CreateAnd(B.CreateICmp(Is, X0, Y0), B.CreateICmp(Is, X1, Y1));
  };
  if (Test.getPredicate() != CmpInst::ICMP_NE)
    return require(Both(Test.getPredicate()));
  Value *IsBelow = Both(CmpInst::ICMP_SLT);
  require(B.CreateOr(IsBelow, Both(CmpInst::ICMP_SGT)));
}

void Rehearsal::shortenZone(ICmpInst &Cut) {
  auto SideOf = [&](Value *V) {
    endsOf(V, V->getType()->getIntegerBitWidth(), true);
    // What is further out compares with a linear value as these do.
    constexpr int64_t Far = int64_t(1) << 61;
    Value *Now = B.CreateFreeze(B.CreateSExt(valueOf(V), B.getInt64Ty()));
    return Side{F.max(F.min(Now, B.getInt64(Far)), B.getInt64(-Far - 1)),
                G.Values.of(V).Step.constant()};
  };
  Side X = SideOf(Cut.getOperand(0)), Y = SideOf(Cut.getOperand(1));
  B.CreateStore(lengthOfZone(F, Cut.getPredicate(), X, Y, length()), Length);
}

void Rehearsal::requireMisses(StoreInst &Store) {
  // The bytes that the preamble loads from each structure or variable.
  MapVector<Value *, std::pair<int64_t, int64_t>> Loaded;
  for (LoadInst *Load : loadsOfPreamble(G.C))
    if (!G.Values.areApart(*Load, Store)) {
      auto [Root, Offset] = rootOf(*Load);
      auto &[First, End] =
          Loaded.try_emplace(Root, Offset, Offset).first->second;
      First = std::min(First, Offset);
      End = std::max(End, Offset + bytesOf(*Load));
    }
  // Later zones are rehearsed before this one's stretches are compared.
  Value *Address = Store.getPointerOperand();
  Value *At = numberOf(B, valueOf(Address), nullptr),
        *Way = B.CreateMul(F.valueOf(G.Values.of(Address).Step),
                           B.CreateSub(length(), B.getInt64(1)));
  Value *Least = B.CreateAdd(At, F.min(Way, B.getInt64(0))),
        *Beyond = B.CreateAdd(At, B.CreateAdd(F.max(Way, B.getInt64(0)),
                                              B.getInt64(bytesOf(Store))));
  for (auto [Root, Bytes] : Loaded) {
    Value *Base = numberOf(B, Root, nullptr);
    require(B.CreateOr(
        B.CreateICmpSLE(Beyond, B.CreateAdd(Base, B.getInt64(Bytes.first))),
        B.CreateICmpSGE(Least, B.CreateAdd(Base, B.getInt64(Bytes.second)))));
  }
}

void Rehearsal::runBlock(BasicBlock &Block, Value *) {
  for (Instruction &I : Block)
    if (Needed.contains(&I) && !isa<PHINode>(I))
      runInstruction(I);
    else if (Threats.contains(&I))
      requireMisses(cast<StoreInst>(I));
    else if (!IsFirst || !isa<AssumeInst>(I))
      continue;
    else if (ICmpInst *Test = boundTestedBy(I))
      requireThroughout(*Test);
    else
      require(valueOf(I.getOperand(0)));
  visitStretches(Block);
  if (const auto *It = G.Serial.Entries.find(&Block);
      It != G.Serial.Entries.end())
    B.CreateStore(B.CreateAdd(logged(), B.getInt64(It->second.Bytes)), Logged);
}

void Rehearsal::runInstruction(Instruction &I) {
  if (IsFirst && G.Values.mayWrap(I)) {
    Extension E = extensionOf(I).value();
    endsOf(E.Of, E.Bits, E.IsSigned);
    require(B.CreateIsNull(B.CreateAnd(
        B.CreateOr(valueOf(E.Of), F.valueOf(G.Values.of(E.Of).Step)),
        maskTrailingOnes<uint64_t>(E.Zeros))));
  }
  if (IsFirst && mayTrap(G, I))
    require(B.CreateICmpSGT(valueOf(I.getOperand(1)),
                            Constant::getNullValue(I.getType())));
  if (G.Values.of(&I).Kind == LaneShape::Linear)
    return runLinear(I);
  if (G.Values.Cuts.contains(&I)) {
    if (IsFirst)
      shortenZone(cast<ICmpInst>(I));
    return runCut(I);
  }
  auto Copy = [&] {
    return copyOf(B, I, map_to_vector(operandsOf(I), [&](Value *V) {
                    return wideOf(V);
                  }));
  };
  Value *Result = nullptr;
  if (!IsFirst || (isSafeToSpeculativelyExecute(&I) && !isa<LoadInst>(I))) {
    Result = Copy();
  } else {
    // Past a side exit, its operands may be anything.
    AllocaInst *Slot = F.variable(Constant::getNullValue(I.getType()));
    F.ifThen(isGoing(), [&] { B.CreateStore(Copy(), Slot); });
    Result = B.CreateLoad(I.getType(), Slot);
  }
  Values[&I] = Result;
}

Value *numberOf(IRBuilder<> &B, Value *Address, Value *Object) {
  Type *Word = Address->getType()->getWithNewType(
      B.getIntPtrTy(B.GetInsertBlock()->getDataLayout()));
  return B.CreateFreeze(B.CreateIntCast(B.CreatePtrToInt(Address, Word),
                                        Word->getWithNewType(B.getInt64Ty()),
                                        isa_and_present<AllocaInst>(Object)));
}

} // namespace facet
