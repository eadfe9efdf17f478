// One loop over all of a grid, which other loops walk by rows, stands for two:
//
//   for k < n * m: a[k] = 0   =>   for q < n: for r < m: a[q * m + r] = 0
//
// The iterations and their order stay the same.

#include "canonicalise/Passes.h"
#include "canonicalise/Split.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostSplits = 8;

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

bool splitNext(Clone &C) {
  if (C.Loops.getLoopsInPreorder().size() < 3)
    return false;
  LazyEvolution Evolution(C);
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
    C.require(
        B.CreateAnd({isModest(B, Length), isModest(B, Rows),
                     B.CreateICmpEQ(
                         B.CreateSub(B.CreateMul(Length, Rows), B.getInt64(1)),
                         B.CreateZExt(Steps, B.getInt64Ty()))}),
        true);
    splitLoop(*L, {Length, Rows});
    return true;
  }
  return false;
}

} // namespace

void splitFlatLoops(Clone &C) {
  for (unsigned N = 0; N < MostSplits && splitNext(C); ++N)
    C.refresh();
}

} // namespace facet
