// Lanes outside the mask must raise no floating-point exception, as programs
// trap on them or print them. Arithmetic on a quiet NaN raises none and gives
// another, so those lanes are loaded as NaN, or set to it where a chain starts.
// Comparisons and conversions do raise on a NaN, and get zeros.

#include "emit/Operations.h"

#include "detect/Operations.h"
#include "emit/Calls.h"
#include "emit/Draft.h"
#include "emit/Multipliers.h"
#include "emit/Reciprocals.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

#include <cmath>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

bool isExtremum(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && is_contained({Intrinsic::maxnum, Intrinsic::minnum,
                               Intrinsic::maximum, Intrinsic::minimum},
                              Call->getIntrinsicID());
}

/// In an accumulation, spare lanes have loaded NaN, and spare copies repeat the
/// loads of others. That covers sums and products of the data alone.
bool isCalmAlready(const Points &At, const Expr &Op) {
  if (!At.SparesRepeatOthers || Op.When || Op.Class >= OpClass::Divide)
    return false;
  bool IsOfData = true;
  forEachNode(Op.Operands, [&](const ExprRef &E) {
    const Instruction *Step =
        E->Kind == Expr::Op ? At.F.Table.Operations[E->Id] : nullptr;
    // An extremum or a copied sign would turn a NaN into a number.
    IsOfData &= E->Type.Kind == ValueType::Float &&
                !(Step && (isExtremum(*Step) || (E->Class == OpClass::Simple &&
                                                 E->Operands.size() > 1)));
  });
  return IsOfData;
}

/// Spare points have loaded NaN for their sums. With that addend, x86's fused
/// multiply-add raises nothing, whatever the factors.
bool addsToNaN(const Points &At, const Expr &Op, const Instruction &Pattern) {
  const RegisterTile &T = At.Tile.Registers;
  const auto *Call = dyn_cast<IntrinsicInst>(&Pattern);
  return At.F.Hw.HasFma && At.F.Hw.HasX86Fma && Call &&
         Call->getIntrinsicID() == Intrinsic::fmuladd &&
         !Call->hasAllowContract() && At.Kind == Version::Masked &&
         At.Length > 1 && At.hasSteadyMasks() && T.AreCopiesIndependent &&
         T.Body.size() == 1 && T.Body[0].Value.get() == &Op && !Op.When &&
         T.Body[0].Target->isPlainCell() && Op.Operands[2]->isPlainCell() &&
         isSameCell(*Op.Operands[2], *T.Body[0].Target);
}

/// Gives the lanes outside the mask harmless operands. Returns whether the
/// result is NaN in those lanes.
bool calm(Points &At, const Expr &Op, const Instruction &Pattern,
          std::vector<Value *> &Operands, Value *Mask) {
  Value *Runs = any_of(Operands, isWide) ? Mask : At.any(Mask);
  auto Replace = [&](Value *&V, Constant *Harmless) {
    // The back end moves a negation into a sum, which a directed rounding can
    // tell. So it stays in sight.
    auto *Negation = dyn_cast<UnaryOperator>(V);
    V = At.select(Runs, Negation ? Negation->getOperand(0) : V, Harmless);
    // LLVM would sink the select into a branch on the same test, fold it there,
    // and hoist the bare operation.
    V = isWide(Runs) ? fenced(At, V) : pinned(At, V);
    if (Negation)
      V = At.once(reinterpret_cast<uintptr_t>(Negation), V,
                  [&](IRBuilder<> &B) { return B.CreateFNeg(V); });
  };
  if (!Pattern.getType()->isFloatingPointTy() || isExtremum(Pattern)) {
    for (Value *&V : Operands)
      if (!isa<Constant>(V))
        Replace(V, Constant::getNullValue(V->getType()));
    return false;
  }
  // A product may be formed before the addend is looked at.
  MutableArrayRef<Value *> Deciding = MutableArrayRef(Operands).take_front(2);
  if (any_of(Deciding,
             [&](Value *V) { return At.NaNOutside.contains({V, Mask}); }))
    return true;
  if (isCalmAlready(At, Op) || addsToNaN(At, Op, Pattern))
    return false;
  // A scalar that the lanes share is the cheaper to replace.
  Value *&Last = isa<Constant>(Deciding.back()) ||
                         (!isWide(Runs) && !isWide(Deciding.front()) &&
                          !isa<Constant>(Deciding.front()))
                     ? Deciding.front()
                     : Deciding.back();
  Replace(Last, ConstantFP::getQNaN(Last->getType()));
  return Runs == Mask;
}

/// LLVM may fuse a multiply-add, and pick among equal zeros, differently in
/// other surroundings. This spells out what the source's scalar code does.
Value *spelledOut(IRBuilder<> &B, const CallInst &Pattern, ArrayRef<Value *> X,
                  const Machine &Hw) {
  IRBuilderBase::FastMathFlagGuard Restore(B);
  Intrinsic::ID Id = Pattern.getIntrinsicID();
  if (Id == Intrinsic::fmuladd && !Pattern.hasAllowContract()) {
    B.setFastMathFlags(Pattern.getFastMathFlags());
    return B.CreateFMA(X[0], X[1], X[2]);
  }
  if ((Id != Intrinsic::maxnum && Id != Intrinsic::minnum) || Hw.OrdersZeros ||
      Pattern.hasNoSignedZeros())
    return nullptr;
  auto Better = [&](Value *First, Value *Second) {
    return B.CreateSelect(B.CreateFCmp(Id == Intrinsic::maxnum
                                           ? CmpInst::FCMP_OGT
                                           : CmpInst::FCMP_OLT,
                                       First, Second),
                          First, Second);
  };
  if (auto *Fixed = dyn_cast<ConstantFP>(Pattern.getOperand(1));
      Fixed && !Fixed->isNaN())
    return Better(X[0], X[1]);
  Value *Either = Better(X[1], X[0]);
  // x86 would make both tests of scalars in vectors, with junk in the other
  // lanes.
  if (!isWide(Either))
    Either = B.CreateArithmeticFence(Either, Either->getType());
  return B.CreateSelect(B.CreateFCmpUNO(X[0], X[0]), X[1], Either);
}

/// The back end subtracts the product rather than negate a factor, but cannot
/// see through a broadcast or a fence.
Value *multiplyThenAdd(Points &At, const CallInst &Pattern,
                       const std::vector<Value *> &Operands) {
  std::vector<Value *> X = Operands;
  bool Subtracts = false;
  for (Value *&Factor : MutableArrayRef(X).take_front(2))
    if (auto *Negated = dyn_cast<UnaryOperator>(Factor)) {
      Factor = Negated->getOperand(0);
      Subtracts = !Subtracts;
    }
  if (any_of(X, isWide))
    for (Value *&V : X)
      V = At.widen(V);
  return At.once(reinterpret_cast<uintptr_t>(&Pattern), Operands,
                 [&](IRBuilder<> &B) {
                   B.SetCurrentDebugLocation(Pattern.getDebugLoc());
                   FastMathFlags Flags = Pattern.getFastMathFlags();
                   Value *Product = B.CreateFMulFMF(X[0], X[1], Flags);
                   return Subtracts ? B.CreateFSubFMF(X[2], Product, Flags)
                                    : B.CreateFAddFMF(Product, X[2], Flags);
                 });
}

Value *callIntrinsic(Points &At, const CallInst &Pattern, Intrinsic::ID Id,
                     std::vector<Value *> Operands) {
  if (Id == Intrinsic::fmuladd && !At.F.Hw.HasFma)
    return multiplyThenAdd(At, Pattern, Operands);
  bool Wide = any_of(Operands, isWide);
  for (auto [N, V] : enumerate(Operands))
    if (Wide && !isVectorIntrinsicWithScalarOpAtArg(Id, N, nullptr))
      V = At.widen(V);
  return At.once(reinterpret_cast<uintptr_t>(&Pattern), Operands,
                 [&](IRBuilder<> &B) -> Value * {
                   B.SetCurrentDebugLocation(Pattern.getDebugLoc());
                   if (Value *Exact = spelledOut(B, Pattern, Operands, At.F.Hw))
                     return Exact;
                   return B.CreateIntrinsic(
                       Operands[0]->getType(), Id, Operands,
                       isa<FPMathOperator>(Pattern) ? Pattern.getFastMathFlags()
                                                    : FastMathFlags());
                 });
}

/// Fortran's INT. Which flags it raises out of range depends on the code that
/// the back end picks, so those lanes get the source's own.
Value *saturated(Points &At, const Expr &Op, unsigned Member, Point P,
                 Value *X) {
  const Instruction &Pattern = *At.F.Table.Operations[Op.Id];
  IRBuilder<> &B = At.F.B;
  Type *Real = X->getType(),
       *Word = Real->getWithNewType(B.getIntNTy(Real->getScalarSizeInBits()));
  X = B.CreateFreeze(X);
  Value *IsOutside = B.CreateICmpUGE(
      B.CreateBitCast(B.CreateUnaryIntrinsic(Intrinsic::fabs, X), Word),
      B.CreateBitCast(ConstantFP::get(Real, std::ldexp(1, Op.Type.Bits - 1)),
                      Word));
  Value *Inside = B.CreateFPToSI(
      fenced(At, B.CreateSelect(IsOutside, Constant::getNullValue(Real), X)),
      Real->getWithNewType(Pattern.getType()));
  return B.CreateOr(Inside, callEachLane(At, Op, Member, P, X, IsOutside));
}

Value *emitInstruction(Points &At, const Instruction &Pattern,
                       std::vector<Value *> Operands, Value *Mask) {
  if (Pattern.isIntDivRem() && !isSafeToSpeculativelyExecute(&Pattern))
    Operands[1] =
        At.select(Mask, Operands[1], ConstantInt::get(Pattern.getType(), 1));
  if (any_of(Operands, isWide) && !isa<GetElementPtrInst>(Pattern))
    for (auto [N, V] : enumerate(Operands))
      if (N > 0 || !isa<SelectInst>(Pattern))
        V = At.widen(V);
  return At.once(reinterpret_cast<uintptr_t>(&Pattern), Operands,
                 [&](IRBuilder<> &B) {
                   B.SetCurrentDebugLocation(Pattern.getDebugLoc());
                   return copyOf(B, Pattern, Operands);
                 });
}

/// The lanes outside the mask have harmless operands.
Value *emitCalm(Points &At, const Expr &Op, unsigned Member, Point P,
                std::vector<Value *> Operands, Value *Mask) {
  Frame &F = At.F;
  const Instruction &Pattern = *F.Table.Operations[Op.Id];
  Value *Result = nullptr;
  if (Op.SetsErrno) {
    // A square root. Only one that fails needs the call, for errno's sake.
    Result =
        callIntrinsic(At, cast<CallInst>(Pattern), Intrinsic::sqrt, Operands);
    // LLVM would test the operand instead, in a way that raises on a NaN.
    Value *Root = fenced(At, Result);
    callEachLane(At, Op, Member, P, Operands,
                 At.both(Mask, F.B.CreateFCmpUNO(Root, Root)));
  } else if (const auto *Call = dyn_cast<IntrinsicInst>(&Pattern);
             Call && Call->getIntrinsicID() != Intrinsic::fptosi_sat) {
    Result = callIntrinsic(At, *Call, Call->getIntrinsicID(), Operands);
  } else if (Call && isWide(Operands[0])) {
    Result = At.once(reinterpret_cast<uintptr_t>(&Pattern), Operands,
                     [&](IRBuilder<> &) {
                       return saturated(At, Op, Member, P, Operands[0]);
                     });
  } else {
    Result = emitInstruction(At, Pattern, std::move(Operands), Mask);
  }
  return Result;
}

/// Masks mostly cover whole stretches of a grid, so vectors in which no lane
/// runs go round the divider.
Value *unlessIdle(Points &At, Value *Mask, bool IsNaN,
                  std::vector<Value *> Operands,
                  function_ref<Value *(std::vector<Value *>)> Emit) {
  static const char Tag = 0;
  IRBuilder<> &B = At.F.B;
  Value *&Wide = *find_if(Operands, isWide);
  AllocaInst *Slot = At.F.variable(ConstantFP::getQNaN(Wide->getType()));
  At.F.ifThen(At.any(At.once(
                  reinterpret_cast<uintptr_t>(&Tag), Mask,
                  [&](IRBuilder<> &Here) { return Here.CreateFreeze(Mask); })),
              [&] {
                At.forgetting([&] {
                  // LLVM would make a lone division unconditional again.
                  Wide = fenced(At, Wide);
                  B.CreateStore(Emit(Operands), Slot);
                });
              });
  Value *Result = B.CreateLoad(Slot->getAllocatedType(), Slot);
  if (IsNaN)
    At.NaNOutside.insert({Result, Mask});
  return Result;
}

} // namespace

Value *fenced(Points &At, Value *V) {
  static const char Tag = 0;
  return At.once(reinterpret_cast<uintptr_t>(&Tag), V, [&](IRBuilder<> &B) {
    return B.CreateArithmeticFence(V, V->getType());
  });
}

Value *pinned(Points &At, Value *V) {
  static const char Tag = 0;
  // LLVM would make do with the fence that it has already.
  if (match(V, m_Intrinsic<Intrinsic::arithmetic_fence>()))
    return At.F.unpark(At.F.park(At.F.B, V));
  return At.once(reinterpret_cast<uintptr_t>(&Tag), V, [&](IRBuilder<> &B) {
    CallInst *Fence = B.CreateArithmeticFence(V, V->getType());
    Fence->setConvergent();
    return Fence;
  });
}

Value *copyOf(IRBuilder<> &B, const Instruction &Pattern,
              ArrayRef<Value *> Operands) {
  if (std::optional<unsigned> Part = partOfSincos(Pattern))
    return B.CreateExtractValue(
        B.CreateIntrinsic(Intrinsic::sincos, Pattern.getType(), Operands[0]),
        *Part);
  Instruction *Copy = Pattern.clone();
  for (auto [N, V] : enumerate(Operands))
    Copy->setOperand(N, V);
  if (const auto *Wide = find_if(Operands, isWide); Wide != Operands.end())
    Copy->mutateType((*Wide)->getType()->getWithNewType(Pattern.getType()));
  if (!isa<FPMathOperator>(Copy))
    Copy->dropPoisonGeneratingAnnotations();
  Copy->dropUBImplyingAttrsAndMetadata();
  if (auto *Call = dyn_cast<CallInst>(Copy))
    Call->setTailCallKind(CallInst::TCK_None);
  return B.Insert(Copy);
}

Value *emitOperation(Points &At, const Expr &Op, unsigned Member, Point P,
                     std::vector<Value *> Operands, Value *Mask) {
  Frame &F = At.F;
  const Instruction &Pattern = *F.Table.Operations[Op.Id];
  if (Pattern.getDebugLoc())
    F.B.SetCurrentDebugLocation(Pattern.getDebugLoc());
  if (Op.IsRare && At.Missed) {
    Value *Before = F.B.CreateLoad(At.Missed->getAllocatedType(), At.Missed);
    F.B.CreateStore(F.B.CreateOr(Before, F.B.CreateFreeze(At.widen(
                                             Mask ? Mask : F.B.getTrue()))),
                    At.Missed);
    return PoisonValue::get(F.typeOf(Op.Type));
  }
  if (Op.IsAlarm) {
    raiseAlarm(F, At.both(Mask, Operands[0]));
    return Constant::getNullValue(F.typeOf(Op.Type));
  }
  if (Op.Class == OpClass::Loop)
    return callEachLane(At, Op, Member, P, Operands, Mask);
  if (Op.Class == OpClass::Call)
    return emitCalls(At, Op, Member, {{P, std::move(Operands), Mask}})[0];
  // LLVM would fold it, and drop its flags.
  if (mayRaise(Pattern) && all_of(Operands, IsaPred<Constant>) &&
      Operands[0]->getType()->isFPOrFPVectorTy())
    Operands[0] = fenced(At, Operands[0]);
  if (Op.mayUseMultiplier() && isWide(Operands[0]) && !isWide(Operands[1]))
    return divideByMultiplier(At, Pattern, Operands[0], Operands[1]);
  if (Op.IsByReciprocal && !Mask && isWide(Operands[0]) &&
      At.isVarying(Operands[0]))
    return divideByReciprocal(At, Pattern, Operands[0], Operands[1]);

  bool IsNaN = Mask && (mayRaise(Pattern) || Op.SetsErrno) &&
               calm(At, Op, Pattern, Operands, Mask);
  if (Op.Class == OpClass::Divide && Op.When && isWide(Mask) &&
      At.isVarying(Mask) && any_of(Operands, isWide))
    return unlessIdle(At, Mask, IsNaN, Operands, [&](std::vector<Value *> Own) {
      return emitCalm(At, Op, Member, P, std::move(Own), Mask);
    });
  Value *Result = emitCalm(At, Op, Member, P, std::move(Operands), Mask);
  if (IsNaN)
    At.NaNOutside.insert({Result, Mask});
  return Result;
}

} // namespace facet
