// A counter that is taken apart by a divisor stands for two loops:
//
//   for k < n * m: f(k / m, k % m)   =>   for q < n: for r < m: f(q, r)
//
// So does one that runs over all of a grid which other loops walk by rows:
//
//   for k < n * m: a[k] = 0   =>   for q < n: for r < m: a[q * m + r] = 0
//
// The iterations and their order stay the same. The preamble checks that the
// counter starts and ends with a whole row.

#include "canonicalise/Evolution.h"
#include "canonicalise/Passes.h"
#include "symbolic/Branches.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostSplits = 8;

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

/// What a division, or the shift or mask that stands for one, divides by.
Value *divisorOf(const Instruction &I, const Clone &C) {
  if (!isa<BinaryOperator>(I) || !I.getType()->isIntegerTy() ||
      C.isInvariant(I.getOperand(0)) || !C.isInvariant(I.getOperand(1)))
    return nullptr;
  auto *Number = dyn_cast<ConstantInt>(I.getOperand(1));
  if (!Number)
    return I.isIntDivRem() && !isa<Constant>(I.getOperand(1)) ? I.getOperand(1)
                                                              : nullptr;
  const APInt &N = Number->getValue();
  if (N.isNegative() || !N.isIntN(30))
    return nullptr;
  int64_t Divisor = 0;
  if (I.isIntDivRem())
    Divisor = N.getSExtValue();
  else if (I.getOpcode() == Instruction::LShr && N.ult(30))
    Divisor = 1 << N.getZExtValue();
  else if (I.getOpcode() == Instruction::And && N.isMask())
    Divisor = N.getSExtValue() + 1;
  return Divisor >= ShortestGridRow
             ? ConstantInt::get(Type::getInt64Ty(I.getContext()), Divisor)
             : nullptr;
}

bool isQuotient(const Instruction *I) {
  return is_contained({Instruction::SDiv, Instruction::UDiv, Instruction::LShr},
                      I->getOpcode());
}

bool isCounted(const Loop &L, const Clone &C, ScalarEvolution &Evolution) {
  return L.getLoopPreheader() && L.getLoopLatch() &&
         L.getExitingBlock() == L.getLoopLatch() &&
         isKnownBefore(Evolution.getBackedgeTakenCount(&L), C);
}

/// A loop need not end with a whole row of a constant length, so that must be
/// known. The counter may then be read in any type that holds it.
bool hasWholeRows(const SCEVAddRecExpr &Counter, const ConstantInt &Row,
                  ScalarEvolution &Evolution) {
  uint64_t Trips = Evolution.getSmallConstantTripCount(Counter.getLoop());
  return Counter.getStart()->isZero() && Trips > Row.getZExtValue() &&
         Trips % Row.getZExtValue() == 0 &&
         isIntN(Counter.getType()->getIntegerBitWidth(), Trips - 1);
}

std::optional<Collapse> findCollapse(Clone &C, ScalarEvolution &Evolution) {
  std::vector<Collapse> All;
  for (Instruction &I : instructions(C.function())) {
    Value *Divisor = divisorOf(I, C);
    const auto *Counter = dyn_cast_or_null<SCEVAddRecExpr>(
        Divisor ? Evolution.getSCEV(I.getOperand(0)) : nullptr);
    auto *Row = dyn_cast_or_null<ConstantInt>(Divisor);
    if (!Counter || !Counter->getStepRecurrence(Evolution)->isOne() ||
        (Row && !hasWholeRows(*Counter, *Row, Evolution)))
      continue;
    Loop *L = C.Loops.getLoopFor(Counter->getLoop()->getHeader());
    if (!L->contains(&I))
      continue;
    auto It = find_if(All, [&](const Collapse &X) {
      return X.Divisor == Divisor && (Row ? X.L == L : X.Counter == Counter);
    });
    (It == All.end() ? All.emplace_back(Collapse{L, Counter, Divisor}) : *It)
        .Parts.push_back(&I);
  }
  // A remainder alone is likelier to wrap round an edge.
  for (const Collapse &X : All)
    if (any_of(X.Parts, isQuotient) && isCounted(*X.L, C, Evolution) &&
        isKnownBefore(X.Counter->getStart(), C))
      return X;
  return std::nullopt;
}

/// The loop's trips, if its test makes them a product of parameters, or a
/// constant as large as a grid.
std::optional<Poly> areaOf(const Loop &L, Symbolic &Values) {
  std::optional<Poly> Trips = tripsOf(L, Values);
  return Trips && (Trips->isConstant()
                       ? Trips->constant() >= ShortestGridRow * ShortestGridRow
                       : Trips->degree() > 1)
             ? Trips
             : std::nullopt;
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
  // Tests of the last row name the source's own, if it has one.
  Symbolic Values(C);
  Poly Length = Values.formOf(X.Divisor).Value;
  std::optional<Poly> Area = areaOf(*X.L, Values);
  bool HasHeight = Area && Area->isMultipleOf(Length);
  Value *Height =
      HasHeight ? Values.materialise(Area->quotient(Length)) : nullptr;
  Value *Quotient = B.CreateUDiv(Count, Row);
  std::pair<Value *, Value *> Rows(
      X.Counter->getStart()->isZero()
          ? First
          : B.CreateFreeze(B.CreateUDiv(First, Row)),
      Height ? Height : B.CreateFreeze(Quotient));
  C.require(B.CreateAnd(B.CreateICmpEQ(Rows.second, Quotient),
                        B.CreateIsNull(B.CreateOr(B.CreateURem(First, Row),
                                                  B.CreateURem(Count, Row)))),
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
  Instruction *Back = Latch->getTerminator();
  Back->removeFromParent();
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
  // The inner loop still stands for the source's.
  Latch->getTerminator()->copyMetadata(*Back);
  Value *OldTest = cast<BranchInst>(Back)->getCondition();
  Back->deleteValue();
  RecursivelyDeleteTriviallyDeadInstructions(OldTest);
  Value *Row = Count(Before, Top, Bottom, After, Rows);
  B.SetInsertPoint(Top->getTerminator());
  Value *Quotient = B.CreateAdd(FirstRow, Row, "", true, true);
  for (Instruction *Part : X.Parts) {
    Part->replaceAllUsesWith(
        IRBuilder<>(Part).CreateTrunc(isQuotient(Part) ? Quotient : Remainder,
                                      Part->getType(), "", true, true));
    Part->eraseFromParent();
  }
}

/// Whether no loop around L moves the offset.
bool coversAll(const Poly &Offset, const Loop &L) {
  return none_of(Offset.symbols(), [&](Symbol S) {
    return S.Kind == Symbol::Counter && S.Index + 1 < L.getLoopDepth();
  });
}

/// How many of the loop's steps make a row, as other loops walk its arrays.
std::optional<Poly> rowOf(const Loop &L, const Poly &Area, Clone &C,
                          Symbolic &Values) {
  std::map<Value *, Poly> Steps;
  std::vector<Form> Others;
  for (Instruction &I : instructions(C.function()))
    if (Value *Address = getLoadStorePointerOperand(&I)) {
      Form F = Values.formOf(Address);
      if (!L.contains(&I))
        Others.push_back(F);
      else if (Poly Step = F.Value.factorOf(counter(L.getLoopDepth() - 1));
               F.Base && !Step.isZero() &&
               (!Area.isConstant() || coversAll(F.Value, L)))
        Steps[F.Base] = Step;
    }
  std::optional<Poly> Shortest;
  for (const Form &F : Others)
    for (Symbol S : F.Value.symbols()) {
      if (S.Kind == Symbol::Param || !Steps.contains(F.Base))
        continue;
      Poly Stride = F.Value.factorOf(S), Row = Stride.quotient(Steps[F.Base]);
      if (Row * Steps[F.Base] != Stride || Row.isZero() ||
          !Area.isMultipleOf(Row))
        continue;
      if (Row.degree() == 1 &&
          Row.termsWith(Symbol::Param).terms().begin()->second > 0)
        return Row;
      if (Area.isConstant() && Row.constant() >= ShortestGridRow &&
          Row.constant() < Shortest.value_or(Area).constant())
        Shortest = Row;
    }
  return Shortest;
}

bool splitFlatLoop(Clone &C, LazyEvolution &Evolution) {
  if (C.Loops.getLoopsInPreorder().size() < 3)
    return false;
  Symbolic Values(C);
  for (Loop *L : C.Loops.getLoopsInPreorder()) {
    std::optional<Poly> Area = areaOf(*L, Values);
    std::optional<Poly> Row = Area ? rowOf(*L, *Area, C, Values) : std::nullopt;
    if (!Row || !isCounted(*L, C, Evolution()))
      continue;
    Value *Length = Values.materialise(*Row),
          *Rows = Values.materialise(Area->quotient(*Row));
    Value *Steps = SCEVExpander(Evolution(), "")
                       .expandCodeFor(Evolution().getBackedgeTakenCount(L),
                                      nullptr, C.preambleEnd());
    IRBuilder<> B(C.preambleEnd());
    auto IsModest = [&](Value *V) {
      return B.CreateICmpULT(B.CreateSub(V, B.getInt64(1)),
                             B.getInt64(INT32_MAX));
    };
    C.require(
        B.CreateAnd({IsModest(Length), IsModest(Rows),
                     B.CreateICmpEQ(
                         B.CreateSub(B.CreateMul(Length, Rows), B.getInt64(1)),
                         B.CreateZExt(Steps, B.getInt64Ty()))}),
        true);
    split({L, nullptr, Length}, B.getInt64(0), Rows, C);
    return true;
  }
  return false;
}

bool splitNext(Clone &C) {
  Function &Fn = C.function();
  LazyEvolution Evolution(C);
  std::optional<Collapse> X;
  if (any_of(instructions(Fn), [&](Instruction &I) { return divisorOf(I, C); }))
    X = findCollapse(C, Evolution());
  if (!X)
    return splitFlatLoop(C, Evolution);
  if (!isa<Constant>(X->Divisor))
    C.Dividing.insert(X->L->getHeader());
  auto [FirstRow, Rows] = requireWholeRows(*X, C, Evolution());
  split(*X, FirstRow, Rows, C);
  return true;
}

} // namespace

void splitCollapsedLoops(Clone &C) {
  for (unsigned N = 0; N < MostSplits && splitNext(C); ++N)
    C.refresh();
}

} // namespace facet
