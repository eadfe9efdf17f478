// LLVM has turned many of the user's loops into memset and memcpy. This turns
// them back, in the element type and shape that the other accesses use:
//
//   memset(a[t], 0, n * m * 8)  =>  for i < n: for j < m: a[t][i][j] = 0.0

#include "lift/Prepare.h"
#include "lift/Symbolic.h"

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
};

Shape shapeOf(MemIntrinsic &Fill, Clone &C, Symbolic &Values) {
  const DataLayout &Layout = C.function().getDataLayout();
  SmallVector<Value *, 2> Bases{Values.formOf(Fill.getRawDest()).Base};
  if (auto *Copy = dyn_cast<MemCpyInst>(&Fill))
    Bases.push_back(Values.formOf(Copy->getRawSource()).Base);
  Poly Length = Values.formOf(Fill.getLength()).Value;
  int64_t Whole = std::gcd<int64_t>(Length.content(), 8);

  Type *Element = nullptr;
  std::set<Poly> Strides;
  for (Instruction &I : instructions(C.function()))
    if (Value *Address = getLoadStorePointerOperand(&I))
      if (Form F = Values.formOf(Address); is_contained(Bases, F.Base)) {
        Type *T = getLoadStoreType(&I);
        if (!Element && !T->isPointerTy() &&
            Whole % Layout.getTypeStoreSize(T) == 0)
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
    Offset = Builder.CreateAdd(
        Offset, IsInnermost ? Count : Builder.CreateMul(Count, Level.first));
  }
  const DataLayout &Layout = S.Fill->getDataLayout();
  Offset = Builder.CreateTrunc(
      Offset, Layout.getIndexType(S.Fill->getRawDest()->getType()));
  unsigned Bits = S.Element->getPrimitiveSizeInBits();
  Value *Content = nullptr;
  if (auto *Copy = dyn_cast<MemCpyInst>(S.Fill)) {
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
  Builder.CreateAlignedStore(
      Content, Builder.CreatePtrAdd(S.Fill->getRawDest(), Offset),
      commonAlignment(S.Fill->getDestAlign().valueOrOne(), Bits / 8));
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
