// Buffers that take turns become plain arrays once the loop that turns them is
// unrolled by their period:
//
//   for t: { step(a, b); swap(a, b) }         for t by 2: { step(a, b)
//   for t: step(u[t % 2], u[1 - t % 2])  =>     if (t + 1 < n) step(b, a) }
//
// The same makes plain strides of the colours of a chequerboard, as in
//
//   for i: for j = 1 + (i + colour) % 2 by 2
//
// Each copy keeps its own exit test, so this is legal for any loop.

#include "canonicalise/Passes.h"
#include "canonicalise/Unroll.h"
#include "detect/Uses.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

constexpr unsigned LongestPeriod = 4;
constexpr unsigned MostInstructions = 1500;
/// On the parity that is left when an inner loop's part is taken out.
constexpr const char *ColourMark = "facet.colour";

/// The remainder of a counter, which is First in the first iteration, plus some
/// terms that the loop does not change.
struct Phase {
  Instruction *Remainder;
  unsigned Period;
  int64_t First;
  SmallVector<Value *, 2> Terms = {};
  /// Whether it is a reason to unroll the loop.
  bool Matters = false;
};

Value *nextOf(PHINode &Phi, const Loop &L) {
  Value *V = Phi.getIncomingValueForBlock(L.getLoopLatch());
  for (auto *Copy = dyn_cast<PHINode>(V);
       Copy && Copy->getParent() != L.getHeader() && Copy->hasConstantValue();
       Copy = dyn_cast<PHINode>(V))
    V = Copy->hasConstantValue();
  return V;
}

/// After how many iterations the PHI has its first value again, else 1.
unsigned periodOf(PHINode &Phi, const Loop &L) {
  Value *V = nextOf(Phi, L);
  if (match(V, m_Xor(m_Specific(&Phi), m_ConstantInt())) ||
      match(V, m_Sub(m_ConstantInt(), m_Specific(&Phi))))
    return 2;
  for (unsigned Period = 1; Period <= LongestPeriod; ++Period) {
    auto *Other = dyn_cast<PHINode>(V);
    if (Other == &Phi)
      return Period;
    if (!Other || Other->getParent() != L.getHeader())
      break;
    V = nextOf(*Other, L);
  }
  return 1;
}

/// The first value of V, if it counts the loop's iterations up from a constant.
/// Unless it MayWrap, it must be seen to stay positive.
std::optional<int64_t> firstCount(Value *V, const Loop &L, bool MayWrap) {
  auto IsSafe = [&](Value *Step) {
    return MayWrap || cast<OverflowingBinaryOperator>(Step)->hasNoSignedWrap();
  };
  Value *X = nullptr;
  const APInt *N = nullptr;
  if (match(V, m_ZExtOrSExt(m_Value(X))) || match(V, m_NSWTrunc(m_Value(X))) ||
      (MayWrap && match(V, m_Trunc(m_Value(X)))))
    return X->getType()->isIntegerTy(1) ? std::nullopt
                                        : firstCount(X, L, MayWrap);
  std::optional<int64_t> First;
  if (match(V, m_Add(m_Value(X), m_APInt(N))) && N->abs().ult(64) && IsSafe(V))
    if ((First = firstCount(X, L, MayWrap)))
      *First += N->getSExtValue();
  if (auto *Phi = dyn_cast<PHINode>(V);
      Phi && Phi->getParent() == L.getHeader())
    if (match(Phi->getIncomingValueForBlock(L.getLoopPreheader()),
              m_APInt(N)) &&
        N->ult(64) && match(nextOf(*Phi, L), m_Add(m_Specific(Phi), m_One())) &&
        IsSafe(nextOf(*Phi, L)))
      First = N->getSExtValue();
  return First >= 0 ? First : std::nullopt;
}

/// LLVM may have put a copy of the step on each path to the latch.
bool stepsByOne(PHINode &Phi, const Loop &L) {
  auto IsStep = [&](Value *V) {
    return match(V, m_Add(m_Specific(&Phi), m_One()));
  };
  Value *Next = nextOf(Phi, L);
  auto *Join = dyn_cast<PHINode>(Next);
  auto IsCopied = [&](Value *V) {
    auto *Copy = dyn_cast<PHINode>(V);
    return IsStep(Copy && Copy->hasConstantValue() ? Copy->hasConstantValue()
                                                   : V);
  };
  return Join && Join->getParent() != L.getHeader()
             ? all_of(Join->incoming_values(), IsCopied)
             : IsStep(Next);
}

/// Whether V has the parity of the loop's iteration plus that of some terms,
/// which this adds to the list.
bool countsParity(Value *V, const Loop &L, SmallVectorImpl<Value *> &Terms) {
  Value *X = nullptr, *Y = nullptr;
  if (match(V, m_ZExtOrSExt(m_Value(X))) || match(V, m_Trunc(m_Value(X))))
    return countsParity(X, L, Terms);
  if (auto *Phi = dyn_cast<PHINode>(V)) {
    if (Phi->getParent() != L.getHeader())
      return false;
    Terms.push_back(Phi->getIncomingValueForBlock(L.getLoopPreheader()));
    return stepsByOne(*Phi, L);
  }
  if (!match(V, m_Add(m_Value(X), m_Value(Y))) &&
      !match(V, m_Sub(m_Value(X), m_Value(Y))) &&
      !match(V, m_Xor(m_Value(X), m_Value(Y))))
    return false;
  if (L.isLoopInvariant(X))
    std::swap(X, Y);
  Terms.push_back(Y);
  return L.isLoopInvariant(Y) && countsParity(X, L, Terms);
}

/// Whether the value chooses among addresses.
bool reachesAddress(Instruction &I) {
  return any_of(
      computedFrom(I, [](User *U) { return U->getType()->isIntOrPtrTy(); }),
      [](Value *V) { return V->getType()->isPointerTy(); });
}

std::vector<Phase> phasesOf(const Loop &L, const Clone &C) {
  // One colour alone is bound by memory.
  auto IsParameter = [&](Value *V) {
    return C.isInvariant(V) && !isa<Constant>(V);
  };
  std::vector<Phase> Phases;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      Value *X = nullptr;
      const APInt *N = nullptr;
      uint64_t Period = 0;
      if (match(&I, m_And(m_Value(X), m_One())) ||
          (I.getType()->isIntegerTy(1) && match(&I, m_Trunc(m_Value(X)))))
        Period = 2;
      else if (match(&I, m_IRem(m_Value(X), m_APInt(N))))
        Period = N->getLimitedValue();
      if (Period < 2 || Period > LongestPeriod || X->getType()->isIntegerTy(1))
        continue;
      Phase P{&I, static_cast<unsigned>(Period), 0};
      if (std::optional<int64_t> First = firstCount(X, L, !N))
        P.First = *First;
      else if (!C.MayReshape || Period != 2 ||
               I.getOpcode() == Instruction::SRem ||
               !countsParity(X, L, P.Terms) || any_of(P.Terms, IsParameter))
        continue;
      P.Matters = reachesAddress(I) || I.hasMetadata(ColourMark);
      if (P.Matters || C.MayReshape)
        Phases.push_back(P);
    }
  return Phases;
}

/// Where the buffers stand at the end depends only on the last turn. That is
/// one scalar, where each of their pointers would be one.
void chooseByLastTurn(BasicBlock &Exit, const Clone &C) {
  SmallVector<PHINode *> Chosen;
  for (PHINode &Phi : Exit.phis())
    if (all_of(Phi.incoming_values(),
               [&](Value *V) { return C.isInvariant(V); }))
      Chosen.push_back(&Phi);
  if (Chosen.size() < 2)
    return;
  IRBuilder<> B(&Exit, Exit.begin());
  SmallSetVector<BasicBlock *, 4> Turns(from_range, Chosen[0]->blocks());
  PHINode *Last = B.CreatePHI(B.getInt32Ty(), Turns.size());
  for (BasicBlock *From : Chosen[0]->blocks())
    Last->addIncoming(B.getInt32(find(Turns, From) - Turns.begin()), From);
  B.SetInsertPoint(Exit.getFirstInsertionPt());
  for (PHINode *Phi : Chosen) {
    Value *V = Phi->getIncomingValueForBlock(Turns[0]);
    for (unsigned N = 1; N < Turns.size(); ++N)
      V = B.CreateSelect(B.CreateICmpEQ(Last, B.getInt32(N)),
                         Phi->getIncomingValueForBlock(Turns[N]), V);
    Phi->replaceAllUsesWith(V);
    Phi->eraseFromParent();
  }
}

Value *remainderOf(IRBuilder<> &B, const Phase &P, unsigned Turn) {
  Value *Sum = B.getInt32((P.First + Turn) % P.Period);
  for (Value *Term : P.Terms)
    Sum = B.CreateAdd(B.CreateZExtOrTrunc(Term, B.getInt32Ty()), Sum);
  return P.Terms.empty() ? Sum : B.CreateAnd(Sum, 1);
}

void unroll(Clone &C, Loop &L, unsigned Period, ArrayRef<Phase> Phases) {
  LoopBlocksRPO Order(&L);
  Order.perform(&C.Loops);
  SmallVector<BasicBlock *> All(Order.begin(), Order.end()), Exits;
  L.getUniqueExitBlocks(Exits);
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  auto Fix = [&](Value *Remainder, const Phase &P, unsigned Turn) {
    Value *Rest = remainderOf(B, P, Turn);
    if (auto *Left = dyn_cast<Instruction>(Rest))
      Left->setMetadata(ColourMark, MDNode::get(B.getContext(), {}));
    Remainder->replaceAllUsesWith(
        B.CreateZExtOrTrunc(Rest, Remainder->getType()));
    cast<Instruction>(Remainder)->eraseFromParent();
  };

  std::vector<std::tuple<Value *, Phase, unsigned>> Fixes;
  repeatBody(L, Period, C, [&](unsigned Turn, ValueToValueMapTy &Copies) {
    for (const Phase &P : Phases)
      Fixes.emplace_back(Copies[P.Remainder], P, Turn);
    for (BasicBlock *Block : Order)
      All.push_back(cast<BasicBlock>(Copies[Block]));
  });
  for (const Phase &P : Phases)
    Fix(P.Remainder, P, 0);
  for (auto &[Remainder, P, Turn] : Fixes)
    Fix(Remainder, P, Turn);
  foldIntegers(All);
  for (BasicBlock *Exit : Exits)
    if (C.MayReshape && L.isOutermost())
      chooseByLastTurn(*Exit, C);
}

/// Returns whether it has changed anything.
bool unrollFirstPeriod(Clone &C) {
  for (Loop *L : C.Loops.getLoopsInPreorder()) {
    if (L->isInnermost() || !L->getLoopPreheader() || !L->getLoopLatch())
      continue;
    std::vector<Phase> Phases = phasesOf(*L, C);
    unsigned Period = 1;
    for (const Phase &P : Phases)
      if (P.Matters)
        Period = std::lcm(Period, P.Period);
    for (PHINode &Phi : L->getHeader()->phis())
      if (Phi.getType()->isIntOrPtrTy() && reachesAddress(Phi))
        Period = std::lcm(Period, periodOf(Phi, *L));
    // The turns would share one stand-in for a local array.
    if (Period == 1 ||
        any_of(make_second_range(C.Locals),
               [&](Value *Header) {
                 return Header && L->contains(cast<BasicBlock>(Header));
               }) ||
        Period > LongestPeriod ||
        C.function().getInstructionCount() * Period > MostInstructions)
      continue;
    std::erase_if(Phases, [&](const Phase &P) { return Period % P.Period; });
    unroll(C, *L, Period, Phases);
    C.refresh();
    return true;
  }
  return false;
}

} // namespace

void unrollPeriods(Clone &C) {
  while (unrollFirstPeriod(C) && C.MayReshape)
    continue;
}

} // namespace facet
