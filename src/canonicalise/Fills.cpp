// LLVM has turned many loops into memset, memcpy and memmove. This turns
// them back, in the element type and shape that the other accesses use:
//
//   memset(a[t], 0, n * m * 8)  =>  for i < n: for j < m: a[t][i][j] = 0.0

#include "canonicalise/Passes.h"
#include "detect/Instructions.h"
#include "symbolic/Symbolic.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace facet {
namespace {

struct Shape {
  MemIntrinsic *Fill;
  Type *Element;
  /// For each loop, outermost first: its step in bytes, and its number of rows
  /// or, for the innermost, of bytes.
  std::vector<std::pair<Value *, Value *>> Levels;
  bool IsBackwards = false;
};

/// A move within one array must start at the end that it moves towards. Moves
/// between two arrays are copies, as the guard keeps those apart.
bool movesUp(MemMoveInst &Move, Clone &C, Symbolic &Values) {
  Form To = Values.formOf(Move.getRawDest()),
       From = Values.formOf(Move.getRawSource());
  if (C.Purpose == ToDescribe)
    return false;
  if (To.Base != From.Base && To.Base && From.Base && C.isInvariant(To.Base) &&
      C.isInvariant(From.Base)) {
    C.OwnArrays.insert({To.Base, From.Base});
    return false;
  }
  Poly Distance = To.Value - From.Value;
  if (!To.Base || To.Base != From.Base || Distance.has(Symbol::Counter) ||
      Distance.has(Symbol::Atom))
    throw refusalAt(Move, Why::UnknownInstruction,
                    "memmove by a varying distance");
  bool IsUp =
      Distance.substitute([](Symbol) { return Poly(100); }).constant() > 0;
  if (!Distance.isConstant()) {
    Value *Bytes = Values.materialise(Distance);
    IRBuilder<> Check(C.preambleEnd());
    C.require(Check.CreateICmpSGT(Bytes, Check.getInt64(0)), IsUp);
  }
  return IsUp;
}

/// The pointer's base or, in a row, that of the row's table.
Value *rootOf(Value *Pointer, Symbolic &Values) {
  Value *Base = Pointer ? Values.formOf(Pointer).Base : nullptr;
  auto *Row = dyn_cast_or_null<LoadInst>(Base);
  Form Entry = Row ? Values.formOf(Row->getPointerOperand()) : Form();
  return Entry.Value.has(Symbol::Counter) ? Entry.Base : Base;
}

Shape shapeOf(MemIntrinsic &Fill, Clone &C, Symbolic &Values) {
  const DataLayout &Layout = C.function().getDataLayout();
  SmallVector<Value *, 2> Bases{rootOf(Fill.getRawDest(), Values)};
  if (auto *Copy = dyn_cast<MemTransferInst>(&Fill))
    Bases.push_back(rootOf(Copy->getRawSource(), Values));
  Poly Length = Values.formOf(Fill.getLength()).Value;
  int64_t Whole = std::gcd<int64_t>(Length.content(), 8);

  Type *Element = nullptr;
  std::set<Poly> Strides;
  for (Instruction &I : instructions(C.function()))
    if (Value *Address = getLoadStorePointerOperand(&I);
        Address && !I.getType()->isPointerTy())
      if (Form F = Values.formOf(Address);
          is_contained(Bases, rootOf(F.Base, Values))) {
        Type *T = getLoadStoreType(&I);
        if (!Element && !T->isPointerTy() && !T->isVectorTy() &&
            !T->isStructTy() && Whole % Layout.getTypeStoreSize(T) == 0)
          Element = T;
        for (Symbol S : F.Value.symbols())
          if (S.Kind == Symbol::Counter)
            Strides.insert(F.Value.factorOf(S));
      }
  if (!Element)
    Element = Type::getIntNTy(
        Fill.getContext(),
        8 * std::min<int64_t>(Whole, Fill.getDestAlign().valueOrOne().value()));
  int64_t Size = Layout.getTypeStoreSize(Element);

  IRBuilder<> Builder(&Fill);
  Shape Result{&Fill, Element};
  if (auto *Move = dyn_cast<MemMoveInst>(&Fill))
    Result.IsBackwards = movesUp(*Move, C, Values);
  Value *Bytes = Builder.CreateZExt(Fill.getLength(), Builder.getInt64Ty());
  std::vector<Poly> Rows(Strides.begin(), Strides.end());
  stable_sort(Rows, [](const Poly &A, const Poly &B) {
    return std::pair(A.degree(), A.content()) >
           std::pair(B.degree(), B.content());
  });
  for (const Poly &Row : Rows) {
    Poly Count = Length.quotient(Row);
    if (!C.isInvariant(Fill.getLength()) || Length.has(Symbol::Atom) ||
        Row.has(Symbol::Atom) || Row == Length || Row.content() % Size ||
        Row == Poly(Size) || Count * Row != Length || !Count.isAffine() ||
        Row.terms().begin()->second < 0)
      continue;
    // The factors must be what the polynomials say, and positive.
    Value *Step = Values.materialise(Row), *Trips = Values.materialise(Count);
    IRBuilder<> Check(C.preambleEnd());
    Value *Total = Result.Levels.empty()
                       ? Check.CreateZExt(Fill.getLength(), Check.getInt64Ty())
                       : Bytes;
    auto IsModest = [&](Value *V) {
      return Check.CreateICmpULT(Check.CreateSub(V, Check.getInt64(1)),
                                 Check.getInt64(INT32_MAX));
    };
    C.require(Check.CreateAnd(
                  {IsModest(Step), IsModest(Trips),
                   Check.CreateICmpEQ(Check.CreateMul(Step, Trips), Total)}),
              true);
    Result.Levels.emplace_back(Step, Trips);
    Bytes = Step;
    Length = Row;
  }
  Result.Levels.emplace_back(Builder.getInt64(Size), Bytes);
  return Result;
}

/// Wraps a loop "for (n = 0; n < End; n += Step)" around a new point before At.
std::pair<Instruction *, Value *> openLoop(Instruction *At, Value *Step,
                                           Value *End) {
  IRBuilder<> Builder(At);
  Instruction *Entry =
      SplitBlockAndInsertIfThen(Builder.CreateICmpSGT(End, Builder.getInt64(0)),
                                At->getIterator(), false);
  BasicBlock *Before = Entry->getParent(), *After = Entry->getSuccessor(0);
  BasicBlock *Body =
      BasicBlock::Create(At->getContext(), "", At->getFunction());
  Entry->setSuccessor(0, Body);
  Builder.SetInsertPoint(Body);
  PHINode *Count = Builder.CreatePHI(Builder.getInt64Ty(), 2);
  auto *Next =
      cast<Instruction>(Builder.CreateAdd(Count, Step, "", true, true));
  Builder.CreateCondBr(Builder.CreateICmpSLT(Next, End), Body, After);
  Count->addIncoming(Builder.getInt64(0), Before);
  Count->addIncoming(Next, Body);
  return {Next, Count};
}

void expand(const Shape &S) {
  IRBuilder<> Builder(S.Fill);
  Value *Offset = Builder.getInt64(0);
  for (const auto &Level : S.Levels) {
    // The innermost loop counts bytes, and the others rows.
    bool IsInnermost = &Level == &S.Levels.back();
    auto [Inside, Count] =
        openLoop(&*Builder.GetInsertPoint(),
                 IsInnermost ? Level.first : Builder.getInt64(1), Level.second);
    Builder.SetInsertPoint(Inside);
    Builder.SetCurrentDebugLocation(S.Fill->getDebugLoc());
    if (S.IsBackwards)
      Count = Builder.CreateSub(
          Builder.CreateSub(Level.second,
                            IsInnermost ? Level.first : Builder.getInt64(1)),
          Count);
    Offset = Builder.CreateAdd(
        Offset, IsInnermost ? Count : Builder.CreateMul(Count, Level.first));
  }
  const DataLayout &Layout = S.Fill->getDataLayout();
  Offset = Builder.CreateTrunc(
      Offset, Layout.getIndexType(S.Fill->getRawDest()->getType()));
  unsigned Bits = S.Element->getPrimitiveSizeInBits();
  Value *Content = nullptr;
  if (auto *Copy = dyn_cast<MemTransferInst>(S.Fill)) {
    Content = Builder.CreateAlignedLoad(
        S.Element, Builder.CreatePtrAdd(Copy->getRawSource(), Offset),
        commonAlignment(Copy->getSourceAlign().valueOrOne(), Bits / 8));
  } else {
    Value *Byte = Builder.CreateZExt(cast<MemSetInst>(S.Fill)->getValue(),
                                     Builder.getIntNTy(Bits));
    Content = Builder.CreateBitCast(
        Builder.CreateMul(Byte, Builder.getInt(APInt::getSplat(Bits, {8, 1}))),
        S.Element);
  }
  StoreInst *Store = Builder.CreateAlignedStore(
      Content, Builder.CreatePtrAdd(S.Fill->getRawDest(), Offset),
      commonAlignment(S.Fill->getDestAlign().valueOrOne(), Bits / 8));
  Store->copyMetadata(*S.Fill, Store->getContext().getMDKindID(SplitMark));
  // So that the clone knows what has become of it.
  S.Fill->replaceAllUsesWith(Store);
  S.Fill->eraseFromParent();
}

} // namespace

void expandFills(Clone &C) {
  std::vector<MemIntrinsic *> Fills;
  for (Instruction &I : instructions(C.function()))
    if (auto *Fill = dyn_cast<MemIntrinsic>(&I))
      Fills.push_back(Fill);
  if (Fills.empty())
    return;
  std::vector<Shape> Shapes;
  Shapes.reserve(Fills.size());
  Symbolic Values(C);
  for (MemIntrinsic *Fill : Fills) {
    Shapes.push_back(shapeOf(*Fill, C, Values));
    C.Dominators.recalculate(C.function());
  }
  for (const Shape &S : Shapes)
    expand(S);
  C.refresh();
}

} // namespace facet
