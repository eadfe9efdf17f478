// A call is made lane by lane, as a vector library would round otherwise. Where
// emit/Libm.cpp can tell the result, only the remaining lanes make it.

#include "emit/Calls.h"

#include "emit/Errno.h"
#include "emit/Libm.h"
#include "emit/Operations.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace facet {
namespace {

/// Runs the body for each true lane. There is one once in Odds times.
void forEachLaneIn(Frame &F, Value *Mask, unsigned Odds,
                   function_ref<void(Value *)> Body) {
  IRBuilder<> &B = F.B;
  unsigned Lanes = cast<FixedVectorType>(Mask->getType())->getNumElements();
  Type *Word = B.getIntNTy(std::max(Lanes, 64U));
  Value *All = B.CreateZExt(
      B.CreateBitCast(B.CreateFreeze(Mask), B.getIntNTy(Lanes)), Word);
  F.seldom(B.CreateIsNotNull(All), Odds, [&] {
    AllocaInst *Pending = F.variable(All);
    BasicBlock *Again = F.newBlock("lane");
    B.CreateBr(Again);
    B.SetInsertPoint(Again);
    Value *Left = B.CreateLoad(Word, Pending);
    Body(B.CreateTrunc(
        B.CreateBinaryIntrinsic(Intrinsic::cttz, Left, B.getTrue()),
        B.getInt64Ty()));
    Left = B.CreateAnd(Left, B.CreateSub(Left, ConstantInt::get(Word, 1)));
    B.CreateStore(Left, Pending);
    BasicBlock *Done = F.newBlock();
    B.CreateCondBr(B.CreateIsNotNull(Left), Again, Done,
                   MDBuilder(B.getContext()).createBranchWeights(1, 4));
    B.SetInsertPoint(Done);
  });
}

} // namespace

Value *callEachLane(Points &At, const Expr &Op, unsigned Member, Point P,
                    ArrayRef<Value *> Operands, Value *Mask) {
  Frame &F = At.F;
  const Instruction &Pattern = *F.Table.Operations[Op.Id];
  bool Wide = At.Length > 1 && (Op.SetsErrno || Op.Class == OpClass::Loop ||
                                isWide(Mask) || any_of(Operands, isWide));
  Type *Result = isWide(Mask)
                     ? Mask->getType()->getWithNewType(Pattern.getType())
                 : Wide ? FixedVectorType::get(Pattern.getType(), At.Length)
                        : Pattern.getType();
  AllocaInst *Slot =
      F.variable(Result->isFPOrFPVectorTy() ? ConstantFP::getQNaN(Result)
                                            : Constant::getNullValue(Result));
  auto CallFor = [&](const Poly &Lane, bool IsActive) {
    // These are not remembered, as the caller may be in a branch of its own.
    auto InLane = [&](Value *V) {
      return isWide(V) ? F.B.CreateExtractElement(V, F.valueOf(Lane)) : V;
    };
    F.ifThen(Mask && !IsActive ? InLane(Mask) : F.B.getTrue(), [&] {
      SmallVector<Value *> Own = to_vector(map_range(Operands, InLane));
      // Otherwise LLVM may take a call that it thinks harmless out of the
      // branch, or out of the loops.
      if (Mask && isSafeToSpeculativelyExecute(&Pattern)) {
        auto *First = find_if_not(Own, IsaPred<Constant>);
        if (First != Own.end())
          *First = F.unpark(F.park(F.B, *First));
      }
      Value *One = copyOf(F.B, Pattern, Own);
      F.B.CreateStore(
          Wide ? F.B.CreateInsertElement(F.B.CreateLoad(Result, Slot), One,
                                         F.valueOf(Lane))
               : One,
          Slot);
      if (!Op.SetsErrno)
        return;
      std::vector<Poly> Time =
          F.P.M.Statements[At.Tile.Parts[Member].Stmt].timestamp(F.P.M.depth());
      Poly Number =
          F.LastLane ? F.name(F.min(F.valueOf(Lane), F.LastLane)) : Lane;
      for (Poly &Stamp : Time) {
        auto [Step, Rest] = At.splitLane(At.place(Stamp, Member, P));
        Stamp = Rest + Step * Number;
      }
      noteFailure(F, Time);
    });
  };
  if (Wide && Mask && (Op.IsRare || Op.Class < OpClass::Call || Op.Function)) {
    // One test on the usual path, and little code beside it.
    constexpr unsigned Odds = 2000;
    forEachLaneIn(F, At.widen(Mask), Odds,
                  [&](Value *Lane) { CallFor(F.name(Lane), true); });
  } else {
    for (unsigned N = 0; N < (Wide ? At.Length : 1); ++N)
      CallFor(N, false);
  }
  return F.B.CreateLoad(Result, Slot);
}

std::vector<Value *> emitCalls(Points &At, const Expr &Op, unsigned Member,
                               std::vector<CallAt> Calls) {
  const Instruction &Pattern = *At.F.Table.Operations[Op.Id];
  if (Pattern.getDebugLoc())
    At.F.B.SetCurrentDebugLocation(Pattern.getDebugLoc());
  auto Tag = reinterpret_cast<uintptr_t>(&Pattern);
  auto KeyOf = [&](const CallAt &C) {
    std::vector<Value *> Key = C.Operands;
    Key.push_back(C.Mask);
    return Key;
  };
  // Calls that may set errno are all made. Of the others, equal ones are one.
  std::vector<Value *> Results(Calls.size());
  std::vector<CallAt> InVectors;
  std::vector<unsigned> Places;
  for (auto [N, C] : enumerate(Calls)) {
    // LLVM folds a call of constants with other rounding than libm's.
    for (auto [V, Own] : zip_first(C.Operands, Pattern.operand_values()))
      if (V->getType()->isFPOrFPVectorTy() && !isa<Constant>(Own))
        V = fenced(At, V);
    if (!Op.SetsErrno && none_of(C.Operands, isWide))
      C.Mask = At.any(C.Mask);
    if (Op.Function && At.Length > 1 &&
        (Op.SetsErrno ||
         (any_of(C.Operands, isWide) && !At.isDone(Tag, KeyOf(C)) &&
          !is_contained(map_range(InVectors, KeyOf), KeyOf(C))))) {
      InVectors.push_back(C);
      Places.push_back(N);
    }
  }
  for (auto [N, V] : zip(Places, emitInVectors(At, Op, Member, InVectors)))
    Results[N] = V;
  for (auto [C, Result] : zip(Calls, Results)) {
    auto Make = [&](IRBuilder<> &) {
      return Result ? Result
                    : callEachLane(At, Op, Member, C.P, C.Operands, C.Mask);
    };
    Result = Op.SetsErrno ? Make(At.F.B) : At.once(Tag, KeyOf(C), Make);
  }
  return Results;
}

} // namespace facet
