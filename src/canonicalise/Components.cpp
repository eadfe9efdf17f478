// Code for particles has vectors of two to four components, whose length is
// known only at run time: it is an argument, or an allocatable array's extent.
//
//   double d[3];
//   for j: { for k < dims: d[k] = x[j * dims + k] - c[k]; ... }
//
// A small local array, or a run of fields beside a stride, tells what that
// length will be. A copy that is made for this guess requires it, unrolls the
// loops over it, and keeps the local arrays in scalars.

#include "canonicalise/Passes.h"
#include "canonicalise/Unroll.h"
#include "detect/Aliases.h"
#include "detect/Instructions.h"
#include "detect/Lifetimes.h"
#include "detect/Operations.h"
#include "detect/Span.h"
#include "symbolic/Branches.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace facet {
namespace {

constexpr int64_t FewestComponents = 2, MostComponents = 4;
constexpr unsigned MostInstructions = 1000;

/// The parameters of the clone, with the values that they are guessed to have.
using Lengths = MapVector<Value *, int64_t>;

std::optional<Symbol> parameterOf(const Poly &P, int64_t Factor = 1) {
  std::vector<Symbol> All = P.symbols();
  return All.size() == 1 && All[0].Kind == Symbol::Param &&
                 P == Poly(All[0]) * Factor
             ? std::optional(All[0])
             : std::nullopt;
}

unsigned bytesOfLocal(Value *Base, const Clone &C) {
  return Base ? bytesOfSmallLocal(C.Locals.contains(Base) ? Base
                                                          : C.originalOf(Base))
              : 0;
}

/// Of an innermost loop inside another, with a single exit.
std::optional<Poly> componentsOf(const Loop &L, Symbolic &Values) {
  return L.isInnermost() && !L.isOutermost() && L.getLoopPreheader() &&
                 L.getExitingBlock() && L.getExitingBlock() == L.getLoopLatch()
             ? tripsOf(L, Values)
             : std::nullopt;
}

/// The parameters that count the cells of a small local array.
Lengths lengthsOfLocals(Clone &C) {
  Symbolic Values(C);
  Lengths Found;
  for (Loop *L : C.Loops.getLoopsInPreorder())
    for (BasicBlock *Block :
         L->isInnermost() ? L->getBlocks() : ArrayRef<BasicBlock *>())
      for (Instruction &I : *Block) {
        Value *Address = getLoadStorePointerOperand(&I);
        int64_t Cells =
            Address ? bytesOfLocal(getUnderlyingObject(Address), C) / bytesOf(I)
                    : 0;
        if (Cells < FewestComponents || Cells > MostComponents ||
            Values.formOf(Address).Value !=
                Poly(counter(L->getLoopDepth() - 1)) * bytesOf(I))
          continue;
        if (std::optional<Symbol> Count =
                parameterOf(componentsOf(*L, Values).value_or(0)))
          Found.try_emplace(Values.parameters()[Count->Index], Cells);
      }
  return Found;
}

/// The strides between records, all of whose fields the deepest loops name.
Lengths lengthsOfRecords(Clone &C) {
  Symbolic Values(C);
  std::map<std::tuple<unsigned, Poly, Symbol>, std::set<int64_t>> Fields;
  SetVector<Value *> Bases;
  for (Instruction &I : instructions(C.function())) {
    Value *Address = getLoadStorePointerOperand(&I);
    if (!Address || C.Loops.getLoopDepth(I.getParent()) < C.depth() ||
        !getLoadStoreType(&I)->isFloatingPointTy())
      continue;
    Form F = Values.formOf(Address);
    std::optional<Symbol> Stride =
        parameterOf(F.Value.factorOf(counter(C.depth() - 1)), bytesOf(I));
    // The rows and planes of a grid are whole records too.
    if (!Stride || F.Value.substitute(*Stride, 0).has(Symbol::Counter))
      continue;
    Bases.insert(F.Base);
    Fields[{find(Bases, F.Base) - Bases.begin(), F.Value - F.Value.constant(),
            *Stride}]
        .insert(F.Value.constant() / bytesOf(I));
  }
  Lengths Found;
  for (const auto &[Record, All] : Fields)
    if (int64_t Count = std::ssize(All);
        Count >= FewestComponents && Count <= MostComponents &&
        *All.rbegin() - *All.begin() + 1 == Count)
      Found.try_emplace(Values.parameters()[std::get<Symbol>(Record).Index],
                        Count);
  return Found;
}

/// The parameter that counts the coordinates of points: a loop over all pairs
/// subtracts them, and does more with that than to add it up.
Value *dimensionOfPoints(Clone &C) {
  auto Holds = [](const Loop &L, auto Test) {
    return any_of(L.blocks(), [&](BasicBlock *B) { return any_of(*B, Test); });
  };
  auto Subtracts = [](Instruction &I) {
    return I.getOpcode() == Instruction::FSub;
  };
  auto IsCostly = [](Instruction &I) { return classOf(I) >= OpClass::Divide; };
  Symbolic Values(C);
  for (Loop *L : C.Loops.getLoopsInPreorder()) {
    if (L->getLoopDepth() < 3 || !Holds(*L, Subtracts) ||
        !Holds(*L->getParentLoop(), IsCostly))
      continue;
    std::optional<Symbol> Count =
        parameterOf(componentsOf(*L, Values).value_or(0));
    std::set<Poly> Points;
    for (Instruction &I : *L->getHeader())
      if (Poly At = isa<LoadInst>(I) ? Values.formOf(I.getOperand(0)).Value : 0;
          Count && At.factorOf(*Count).has(Symbol::Counter) &&
          At.factorOf(counter(L->getLoopDepth() - 1)) == Poly(bytesOf(I)))
        Points.insert(At.factorOf(*Count).termsWith(Symbol::Counter));
    if (Points.size() > 1)
      return Values.parameters()[Count->Index];
  }
  return nullptr;
}

/// Whether the guesses give the comparison this outcome.
bool isDecided(Value *Test, bool Truth, Symbolic &Values) {
  auto *Compare = dyn_cast<ICmpInst>(Test);
  if (!Compare)
    return false;
  Poly Left = Values.formOf(Compare->getOperand(0)).Value,
       Right = Values.formOf(Compare->getOperand(1)).Value;
  return Left.isConstant() && Right.isConstant() &&
         ICmpInst::compare(APInt(64, Left.constant()),
                           APInt(64, Right.constant()),
                           Compare->getPredicate()) == Truth;
}

bool unrollNext(Clone &C) {
  Symbolic Values(C);
  for (Loop *L : C.Loops.getLoopsInPreorder())
    if (Poly Trips = componentsOf(*L, Values).value_or(0);
        Trips.isConstant() && Trips.constant() >= FewestComponents &&
        Trips.constant() <= MostComponents &&
        C.function().getInstructionCount() <= MostInstructions &&
        mayRepeat(*L, C)) {
      // The test for an empty loop may guard other loops too.
      BasicBlock *Before = L->getLoopPreheader(),
                 *Above = Before->getSinglePredecessor();
      auto *Test =
          Above ? dyn_cast<BranchInst>(Above->getTerminator()) : nullptr;
      Value *Runs =
          Test && Test->isConditional() ? Test->getCondition() : nullptr;
      bool Truth = Runs && Test->getSuccessor(0) == Before;
      bool IsGuard =
          Runs && C.isInvariant(Runs) && isDecided(Runs, Truth, Values);
      unrollInFull(*L, Trips.constant(), C);
      C.refresh();
      if (IsGuard)
        assumeFlag(Runs, Truth, C);
      return true;
    }
  return false;
}

/// The accesses to a local array by their offsets, if all are fixed and alike.
std::map<int64_t, SmallVector<Instruction *>> cellsOf(Value &Local) {
  std::map<int64_t, SmallVector<Instruction *>> Cells;
  Type *Content = nullptr;
  SmallVector<Value *> Work{&Local};
  while (!Work.empty())
    for (Use &U : Work.pop_back_val()->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst>(I)) {
        Work.push_back(I);
        continue;
      }
      int64_t Offset = 0;
      if (!isa<LoadInst, StoreInst>(I) ||
          U.getOperandNo() != isa<StoreInst>(I) ||
          GetPointerBaseWithConstantOffset(U, Offset, I->getDataLayout()) !=
              &Local ||
          Offset % bytesOf(*I) || (Content && Content != getLoadStoreType(I)))
        return {};
      Content = getLoadStoreType(I);
      Cells[Offset].push_back(I);
    }
  return Cells;
}

/// Whether the clone reaches the array through this pointer alone, and nothing
/// needs it afterwards.
bool isWorkSpace(Value &Local, const Clone &C) {
  Value *Original = C.originalOf(&Local);
  return C.Locals.contains(&Local) ||
         (isDeadAfter(C, &Local) &&
          none_of(C.arguments(), [&](const Clone::Argument &A) {
            return A.Original != Original &&
                   A.Original->getType()->isPointerTy() &&
                   is_contained(basesOf(A.Original), Original);
          }));
}

void promoteLocals(Clone &C) {
  SmallVector<Value *> Locals(make_first_range(C.Locals));
  append_range(Locals, make_pointer_range(C.function().args()));
  SmallVector<AllocaInst *> Slots;
  SmallVector<WeakTrackingVH> Starts;
  for (Value *Local : Locals) {
    int64_t Bytes = bytesOfLocal(Local, C);
    auto Cells = Bytes && isWorkSpace(*Local, C) ? cellsOf(*Local)
                                                 : decltype(cellsOf(*Local))();
    if (Cells.empty() || any_of(Cells, [&](const auto &Cell) {
          return Cell.first < 0 ||
                 Cell.first + bytesOf(*Cell.second[0]) > Bytes ||
                 any_of(Cell.second,
                        [&](Instruction *I) { return C.isInvariant(I); });
        }))
      continue;
    for (auto &[Offset, Accesses] : Cells) {
      BasicBlock &Entry = C.function().getEntryBlock();
      Type *Content = getLoadStoreType(Accesses[0]);
      Slots.push_back(IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Content));
      if (IRBuilder<> B(C.preambleEnd()); !C.Locals.contains(Local))
        B.CreateStore(
            Starts.emplace_back(B.CreateAlignedLoad(
                Content, B.CreatePtrAdd(Local, B.getInt64(Offset)), Align(1))),
            Slots.back());
      for (Instruction *I : Accesses)
        I->setOperand(isa<StoreInst>(I), Slots.back());
    }
  }
  PromoteMemToReg(Slots, C.Dominators);
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Starts);
}

} // namespace

void guessComponents(Clone &C, const Options &Opts) {
  Guess Own = guessOf(C.Case);
  if (!is_contained({Guess::None, Guess::Components, Guess::Plane}, Own))
    return;
  Lengths OfLocals = lengthsOfLocals(C);
  Value *Dimension = OfLocals.empty() ? dimensionOfPoints(C) : nullptr;
  C.HasPoints = Dimension;
  if (Own == Guess::None) {
    C.HasComponents = Dimension || !OfLocals.empty() ||
                      (C.depth() > 1 && !lengthsOfRecords(C).empty());
    return;
  }
  if (Dimension)
    requireValue(Dimension, Own == Guess::Plane ? 2 : 3, C);
  for (auto [Parameter, Length] : OfLocals)
    requireValue(Parameter, Length, C);
  while (unrollNext(C))
    foldIntegers(Spans(C).Blocks);
  promoteLocals(C);
  specialise(C, Opts);
  for (auto [Parameter, Length] : lengthsOfRecords(C))
    requireValue(Parameter, Length, C);
  C.refresh();
}

} // namespace facet
