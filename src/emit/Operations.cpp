#include "emit/Operations.h"

#include "emit/Errno.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace facet {
namespace {

bool isWide(const Value *V) { return V && V->getType()->isVectorTy(); }

Value *callIntrinsic(Points &At, const CallInst &Pattern, Intrinsic::ID Id,
                     std::vector<Value *> Operands) {
  bool Wide = any_of(Operands, isWide);
  for (auto [N, V] : enumerate(Operands))
    if (Wide && !isVectorIntrinsicWithScalarOpAtArg(Id, N, nullptr))
      V = At.widen(V);
  return At.once(
      reinterpret_cast<uintptr_t>(&Pattern), Operands, [&](IRBuilder<> &B) {
        B.SetCurrentDebugLocation(Pattern.getDebugLoc());
        return B.CreateIntrinsic(Operands[0]->getType(), Id, Operands,
                                 isa<FPMathOperator>(Pattern)
                                     ? Pattern.getFastMathFlags()
                                     : FastMathFlags());
      });
}

/// Makes the source's own call, for each active lane.
Value *callEachLane(Points &At, const Expr &Op, unsigned Member, Point P,
                    ArrayRef<Value *> Operands, Value *Mask) {
  Frame &F = At.F;
  const Instruction &Pattern = *F.Table.Operations[Op.Id];
  bool Wide = At.Length > 1 && (Op.SetsErrno || Op.Class == OpClass::Loop ||
                                isWide(Mask) || any_of(Operands, isWide));
  Type *Result = Wide ? FixedVectorType::get(Pattern.getType(), At.Length)
                      : Pattern.getType();
  AllocaInst *Slot = F.variable(Constant::getNullValue(Result));
  auto CallFor = [&](const Poly &Lane) {
    // These are not remembered, as the caller may be in a branch of its own.
    auto InLane = [&](Value *V) {
      return isWide(V) ? F.B.CreateExtractElement(V, F.valueOf(Lane)) : V;
    };
    F.ifThen(Mask ? InLane(Mask) : F.B.getTrue(), [&] {
      Value *One = copyOf(F.B, Pattern, to_vector(map_range(Operands, InLane)));
      F.B.CreateStore(
          Wide ? F.B.CreateInsertElement(F.B.CreateLoad(Result, Slot), One,
                                         F.valueOf(Lane))
               : One,
          Slot);
      if (!Op.SetsErrno)
        return;
      std::vector<Poly> Time =
          F.P.M.Statements[At.Tile.Parts[Member].Stmt].timestamp(F.P.M.depth());
      for (Poly &Stamp : Time) {
        auto [Step, Rest] = At.splitLane(At.place(Stamp, Member, P));
        Stamp = Rest + Step * Lane;
      }
      noteFailure(F, Time);
    });
  };
  if (Wide && Mask && (Op.IsRare || Op.Class == OpClass::Divide)) {
    // One test on the usual path, and little code beside it.
    BasicBlock *Before = F.B.GetInsertBlock();
    F.ifThen(isWide(Mask) ? F.B.CreateOrReduce(Mask) : Mask, [&] {
      Symbol Lane{Symbol::Lane};
      F.repeat(Lane, F.B.getInt64(0), F.B.getInt64(At.Length - 1), 1,
               [&] { CallFor(Lane); });
    });
    if (Instruction *Branch = Before->getTerminator();
        Branch && Branch->getNumSuccessors() == 2)
      Branch->setMetadata(
          LLVMContext::MD_prof,
          MDBuilder(F.B.getContext()).createUnlikelyBranchWeights());
  } else {
    for (unsigned N = 0; N < (Wide ? At.Length : 1); ++N)
      CallFor(N);
  }
  return F.B.CreateLoad(Result, Slot);
}

} // namespace

Value *copyOf(IRBuilder<> &B, const Instruction &Pattern,
              ArrayRef<Value *> Operands) {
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
  auto Tag = reinterpret_cast<uintptr_t>(&Pattern);
  if (Pattern.getDebugLoc())
    F.B.SetCurrentDebugLocation(Pattern.getDebugLoc());
  if (Op.Class == OpClass::Loop)
    return callEachLane(At, Op, Member, P, Operands, Mask);
  if (Op.Class == OpClass::Call) {
    if (isSafeToSpeculativelyExecute(&Pattern))
      Mask = nullptr;
    if (Op.SetsErrno)
      return callEachLane(At, Op, Member, P, Operands, Mask);
    std::vector<Value *> Key = Operands;
    Key.push_back(Mask);
    return At.once(Tag, Key, [&](IRBuilder<> &) {
      return callEachLane(At, Op, Member, P, Operands, Mask);
    });
  }
  if (Op.SetsErrno) {
    // A square root. Only a negative operand needs the call, for errno's sake.
    Value *X = Operands[0];
    Value *Fails = At.both(
        Mask, F.B.CreateFCmpOLT(X, Constant::getNullValue(X->getType())));
    callEachLane(At, Op, Member, P, Operands, Fails);
    return callIntrinsic(At, cast<CallInst>(Pattern), Intrinsic::sqrt,
                         Operands);
  }
  if (const auto *Call = dyn_cast<IntrinsicInst>(&Pattern))
    return callIntrinsic(At, *Call, Call->getIntrinsicID(), Operands);

  if (Pattern.isIntDivRem() && !isSafeToSpeculativelyExecute(&Pattern))
    Operands[1] =
        At.select(Mask, Operands[1], ConstantInt::get(Pattern.getType(), 1));
  if (any_of(Operands, isWide) && !isa<GetElementPtrInst>(Pattern))
    for (auto [N, V] : enumerate(Operands))
      if (N > 0 || !isa<SelectInst>(Pattern))
        V = At.widen(V);
  return At.once(Tag, Operands, [&](IRBuilder<> &B) {
    B.SetCurrentDebugLocation(Pattern.getDebugLoc());
    return copyOf(B, Pattern, Operands);
  });
}

} // namespace facet
