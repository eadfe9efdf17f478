// An elementary function in vectors takes kilobytes of code, and a body of
// physics calls many. So each is a function of its own, which all calls in a
// fast version share. Lanes near a tie get libm's own result in there too.

#include "emit/Formula.h"

#include "detect/Attributes.h"
#include "detect/Operations.h"
#include "emit/Elementary.h"
#include "emit/Operations.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace facet {
namespace {

/// How seldom a batch has a lane near a tie, and none that fits.
constexpr unsigned TieOdds = 8, UnfitOdds = 1000;

/// Puts the library's own result into each of these lanes.
Value *settleTies(IRBuilder<> &B, const Instruction &Pattern,
                  ArrayRef<Value *> Operands, Value *Lanes, Value *Results) {
  auto *Vector = cast<FixedVectorType>(Results->getType());
  unsigned Count = Vector->getNumElements();
  Type *Word = B.getIntNTy(Vector->getScalarSizeInBits()),
       *Long = B.getIntNTy(std::max(Count, 64U));
  BasicBlock *Before = B.GetInsertBlock(),
             *Again = BasicBlock::Create(B.getContext(), "lane",
                                         Before->getParent()),
             *Done =
                 BasicBlock::Create(B.getContext(), "", Before->getParent());
  MDBuilder Weights(B.getContext());
  Value *All = B.CreateZExt(B.CreateBitCast(Lanes, B.getIntNTy(Count)), Long);
  B.CreateCondBr(B.CreateIsNotNull(All), Again, Done,
                 Weights.createBranchWeights(1, TieOdds));

  B.SetInsertPoint(Again);
  PHINode *Left = B.CreatePHI(Long, 2), *SoFar = B.CreatePHI(Vector, 2);
  Value *Lane = B.CreateBinaryIntrinsic(Intrinsic::cttz, Left, B.getTrue());
  SmallVector<Value *> Own;
  for (Value *V : Operands)
    Own.push_back(B.CreateExtractElement(V, Lane));
  // An insertion would go through memory, and stall the load that follows.
  Value *Result = B.CreateVectorSplat(Count, copyOf(B, Pattern, Own));
  Value *IsOwn =
      B.CreateICmpEQ(B.CreateStepVector(Vector->getWithNewType(Word)),
                     B.CreateVectorSplat(Count, B.CreateTrunc(Lane, Word)));
  Value *Mended = B.CreateSelect(IsOwn, Result, SoFar);
  Value *Rest = B.CreateAnd(Left, B.CreateSub(Left, ConstantInt::get(Long, 1)));
  B.CreateCondBr(B.CreateIsNotNull(Rest), Again, Done,
                 Weights.createBranchWeights(1, 4));
  Left->addIncoming(All, Before);
  Left->addIncoming(Rest, Again);

  B.SetInsertPoint(Done);
  PHINode *Final = B.CreatePHI(Vector, 2);
  for (PHINode *Phi : {SoFar, Final}) {
    Phi->addIncoming(Results, Before);
    Phi->addIncoming(Mended, Again);
  }
  return Final;
}

/// It takes the operands and the lanes that are wanted, and returns the fields
/// of a Formulated. Masks travel as integers, in one register.
Function *makeFormula(Frame &F, const Expr &Call, FixedVectorType *Real,
                      unsigned Arity) {
  Function &Caller = F.function();
  IRBuilder<> B(Caller.getContext());
  Type *Bits = B.getIntNTy(Real->getNumElements());
  SmallVector<Type *> Parameters(Arity, Real);
  Parameters.push_back(Bits);
  Function *Fn = Function::Create(
      FunctionType::get(StructType::get(Real, Bits), Parameters, false),
      GlobalValue::InternalLinkage,
      Caller.getName() + "." + nameOf(Call.Function.value()),
      Caller.getParent());
  inheritAttributes(Caller, *Fn);
  auto NewBlock = [&] { return BasicBlock::Create(B.getContext(), "", Fn); };
  BasicBlock *Entry = NewBlock(), *Work = NewBlock(), *Idle = NewBlock();
  auto Return = [&](Value *Results, Value *Lanes) {
    Value *Fields[] = {Results, B.CreateBitCast(Lanes, Bits)};
    B.CreateAggregateRet(Fields, std::size(Fields));
  };

  B.SetInsertPoint(Entry);
  Value *Slot = B.CreateAlloca(B.getInt1Ty());
  SmallVector<Value *> Operands(drop_end(make_pointer_range(Fn->args())));
  Value *Fits = isInDomain(B, *Call.Function, Operands);
  Fits = B.CreateAnd(Fits, B.CreateBitCast(Fn->getArg(Arity), Fits->getType()));
  B.CreateCondBr(B.CreateOrReduce(Fits), Work, Idle,
                 MDBuilder(B.getContext()).createBranchWeights(UnfitOdds, 1));
  Value *None = Constant::getNullValue(Fits->getType());
  B.SetInsertPoint(Idle);
  Return(ConstantFP::getQNaN(Real), None);

  B.SetInsertPoint(Work);
  // Or LLVM might compute ahead of the caller's loop, whatever the mode is.
  B.CreateStore(B.getTrue(), Slot, true);
  Value *Taken =
      B.CreateSelect(B.CreateLoad(B.getInt1Ty(), Slot, true), Fits, None);
  for (Value *&V : Operands)
    V = B.CreateArithmeticFence(
        B.CreateSelect(Taken, V, ConstantFP::get(Real, 1)), Real);
  Approximation Near = approximate(B, F.Hw, *Call.Function, Operands);
  Value *Settled =
      Near.IsExtreme ? B.CreateAnd(Fits, B.CreateNot(Near.IsExtreme)) : Fits;
  Value *Close = B.CreateFreeze(B.CreateAnd(Settled, Near.IsClose));
  Return(settleTies(
             B, *F.Table.Operations[Call.Id], Operands, Close,
             B.CreateSelect(Settled, Near.Result, ConstantFP::getQNaN(Real))),
         Settled);
  return Fn;
}

} // namespace

Formulated callFormula(Frame &F, const Expr &Call, ArrayRef<Value *> Operands,
                       Value *Applies, Value *Active, bool IsInlined) {
  IRBuilder<> &B = F.B;
  auto *Real = cast<FixedVectorType>(Operands[0]->getType());
  bool IsOfSincos = partOfSincos(*F.Table.Operations[Call.Id]).has_value();
  Function *&Fn = F.Formulas[{Call.Function.value(), Real, IsOfSincos}];
  if (!Fn)
    Fn = makeFormula(F, Call, Real, Operands.size());
  Type *Bits = B.getIntNTy(Real->getNumElements());
  SmallVector<Value *> Arguments(Operands);
  Arguments.push_back(B.CreateSelect(Applies, B.CreateBitCast(Active, Bits),
                                     Constant::getNullValue(Bits)));
  CallInst *Both = B.CreateCall(Fn, Arguments);
  if (IsInlined)
    Both->addFnAttr(Attribute::AlwaysInline);
  return {B.CreateExtractValue(Both, 0),
          B.CreateBitCast(B.CreateExtractValue(Both, 1), Active->getType())};
}

void inlineFormulas(Frame &F) {
  for (Function *Fn : make_second_range(F.Formulas)) {
    for (User *U : to_vector(Fn->users()))
      if (InlineFunctionInfo Info;
          cast<CallInst>(U)->hasFnAttr(Attribute::AlwaysInline))
        InlineFunction(*cast<CallInst>(U), Info);
    if (Fn->use_empty())
      Fn->eraseFromParent();
  }
  F.Formulas.clear();
}

} // namespace facet
