// A counter that is taken apart by a divisor stands for two loops:
//
//   for k < n * m: f(k / m, k % m)   =>   for q < n: for r < m: f(q, r)
//
// The iterations and their order stay the same. The preamble checks that the
// counter starts and ends with a whole row.

#include "canonicalise/Passes.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostSplits = 3;

/// The quotients and remainders of one counter by one divisor.
struct Collapse {
  Loop *L;
  const SCEVAddRecExpr *Counter;
  Value *Divisor;
  SmallVector<Instruction *> Parts;
};

bool isKnownBefore(const SCEV *S, const Clone &C) {
  return !isa<SCEVCouldNotCompute>(S) &&
         !SCEVExprContains(S, [&](const SCEV *Part) {
           const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
           const auto *Division = dyn_cast<SCEVUDivExpr>(Part);
           return isa<SCEVAddRecExpr>(Part) ||
                  (Division && !isa<SCEVConstant>(Division->getRHS())) ||
                  (Leaf && !C.isInvariant(Leaf->getValue()));
         });
}

bool dividesByParameter(const Instruction &I, const Clone &C) {
  return I.isIntDivRem() && !C.isInvariant(I.getOperand(0)) &&
         C.isInvariant(I.getOperand(1)) && !isa<Constant>(I.getOperand(1));
}

bool isQuotient(const Instruction *I) {
  return I->getOpcode() == Instruction::SDiv ||
         I->getOpcode() == Instruction::UDiv;
}

std::optional<Collapse> findCollapse(Clone &C, ScalarEvolution &Evolution) {
  std::optional<Collapse> Found;
  for (BasicBlock &Block : C.function())
    for (Instruction &I : Block) {
      const auto *Counter = dyn_cast_or_null<SCEVAddRecExpr>(
          dividesByParameter(I, C) ? Evolution.getSCEV(I.getOperand(0))
                                   : nullptr);
      if (!Counter || !Counter->getStepRecurrence(Evolution)->isOne())
        continue;
      Loop *L = C.Loops.getLoopFor(Counter->getLoop()->getHeader());
      if (!Found && L->getLoopPreheader() && L->getLoopLatch() &&
          L->getExitingBlock() == L->getLoopLatch() &&
          isKnownBefore(Counter->getStart(), C) &&
          isKnownBefore(Evolution.getBackedgeTakenCount(L), C))
        Found = {L, Counter, I.getOperand(1)};
      if (Found && Found->Counter == Counter &&
          Found->Divisor == I.getOperand(1) && L->contains(&I))
        Found->Parts.push_back(&I);
    }
  // A remainder alone is likelier to wrap round an edge.
  return Found && any_of(Found->Parts, isQuotient) ? Found : std::nullopt;
}

/// Returns the first row and the number of rows.
std::pair<Value *, Value *> requireWholeRows(const Collapse &X, Clone &C,
                                             ScalarEvolution &Evolution) {
  IRBuilder<> B(C.preambleEnd());
  SCEVExpander Expander(Evolution, "");
  auto Widened = [&](const SCEV *S) {
    return B.CreateZExt(Expander.expandCodeFor(S, nullptr, C.preambleEnd()),
                        B.getInt64Ty());
  };
  Value *First = Widened(X.Counter->getStart()),
        *Steps = Widened(Evolution.getBackedgeTakenCount(X.L)),
        *Row = B.CreateZExt(X.Divisor, B.getInt64Ty());
  Value *Count = B.CreateAdd(Steps, B.getInt64(1));
  // Below this, signed and unsigned arithmetic agree.
  Value *Limit = B.getInt64(
      maxIntN(std::min(X.Divisor->getType()->getIntegerBitWidth(), 62U)));
  Value *IsPlain = B.CreateIsNotNull(Row);
  for (Value *V : {First, Steps, Row, B.CreateAdd(First, Count)})
    IsPlain = B.CreateAnd(IsPlain, B.CreateICmpULE(V, Limit));
  C.require(IsPlain, true);
  B.SetInsertPoint(C.preambleEnd());
  // The next split must see a count, and not a division that it would repeat.
  std::pair Rows(B.CreateFreeze(B.CreateUDiv(First, Row)),
                 B.CreateFreeze(B.CreateUDiv(Count, Row)));
  C.require(B.CreateIsNull(
                B.CreateOr(B.CreateURem(First, Row), B.CreateURem(Count, Row))),
            true);
  return Rows;
}

void split(const Collapse &X, Value *FirstRow, Value *Rows, Clone &C) {
  BasicBlock *Header = X.L->getHeader(), *Latch = X.L->getLoopLatch(),
             *Before = X.L->getLoopPreheader(), *After = X.L->getExitBlock();
  Type *Word = X.Divisor->getType();
  IRBuilder<> B(C.preambleEnd());
  FirstRow = B.CreateTrunc(FirstRow, Word, "", true, true);
  Rows = B.CreateTrunc(Rows, Word, "", true, true);
  auto *Top = BasicBlock::Create(B.getContext(), "", &C.function(), Header);
  auto *Bottom = BasicBlock::Create(B.getContext(), "", &C.function(), After);
  Before->getTerminator()->replaceSuccessorWith(Header, Top);
  After->replacePhiUsesWith(Latch, Bottom);
  B.SetInsertPoint(Top);
  for (PHINode &Phi : Header->phis()) {
    PHINode *Outer = B.CreatePHI(Phi.getType(), 2);
    Outer->addIncoming(Phi.getIncomingValueForBlock(Before), Before);
    Outer->addIncoming(Phi.getIncomingValueForBlock(Latch), Bottom);
    Phi.setIncomingValueForBlock(Before, Outer);
    Phi.replaceIncomingBlockWith(Before, Top);
  }
  B.CreateBr(Header);

  DebugLoc Place = Latch->getTerminator()->getDebugLoc();
  Latch->getTerminator()->eraseFromParent();
  auto Count = [&](BasicBlock *From, BasicBlock *First, BasicBlock *Last,
                   BasicBlock *To, Value *Trips) {
    PHINode *Counter = PHINode::Create(Word, 2, "", First->begin());
    B.SetInsertPoint(Last);
    B.SetCurrentDebugLocation(Place);
    Value *Next =
        B.CreateAdd(Counter, ConstantInt::get(Word, 1), "", true, true);
    B.CreateCondBr(B.CreateICmpNE(Next, Trips), First, To);
    Counter->addIncoming(ConstantInt::get(Word, 0), From);
    Counter->addIncoming(Next, Last);
    return Counter;
  };
  Value *Remainder = Count(Top, Header, Latch, Bottom, X.Divisor);
  Value *Row = Count(Before, Top, Bottom, After, Rows);
  B.SetInsertPoint(Top->getTerminator());
  Value *Quotient = B.CreateAdd(FirstRow, Row, "", true, true);
  for (Instruction *Part : X.Parts) {
    Part->replaceAllUsesWith(isQuotient(Part) ? Quotient : Remainder);
    Part->eraseFromParent();
  }
}

bool splitNext(Clone &C) {
  Function &Fn = C.function();
  if (none_of(Fn, [&](BasicBlock &Block) {
        return any_of(Block,
                      [&](Instruction &I) { return dividesByParameter(I, C); });
      }))
    return false;
  AssumptionCache Assumptions(Fn);
  ScalarEvolution Evolution(
      Fn, C.analyses().getResult<TargetLibraryAnalysis>(C.original()),
      Assumptions, C.Dominators, C.Loops);
  std::optional<Collapse> X = findCollapse(C, Evolution);
  if (!X)
    return false;
  auto [FirstRow, Rows] = requireWholeRows(*X, C, Evolution);
  split(*X, FirstRow, Rows, C);
  return true;
}

} // namespace

void splitCollapsedLoops(Clone &C) {
  for (unsigned N = 0; N < MostSplits && splitNext(C); ++N)
    C.refresh();
}

} // namespace facet
