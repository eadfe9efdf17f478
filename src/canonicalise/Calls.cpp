// Opens up the calls that a nest cannot hold as they are. A small function is
// copied in, with side exits for the errors that stop it. A fill that
// _FORTIFY_SOURCE checks becomes a side exit and a plain fill, and so with
// Fortran's remainder of reals. A call through a pointer gets the attributes of
// its targets.

#include "canonicalise/Passes.h"
#include "detect/Callees.h"
#include "detect/Instructions.h"
#include "detect/Maths.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace facet {
namespace {

/// With their fences.
constexpr unsigned MostInstructions = 4000, MostInGang = 14000;

void exitBefore(CallInst &Call, Value *Fails, Clone &C) {
  SplitBlockAndInsertIfThen(Fails, Call.getIterator(), false, nullptr, nullptr,
                            nullptr, C.fail());
}

void uncheckRemainder(CallInst &Call, Clone &C) {
  Value *Divisor = Call.getArgOperand(1);
  if (auto *Fence = dyn_cast<IntrinsicInst>(Divisor);
      Fence && Fence->getIntrinsicID() == Intrinsic::arithmetic_fence)
    Divisor = Fence->getOperand(0);
  Value *IsZero = IRBuilder<>(&Call).CreateFCmpOEQ(
      Divisor, Constant::getNullValue(Divisor->getType()));
  if (IsZero != ConstantInt::getFalse(Call.getContext()))
    exitBefore(Call, IsZero, C);
  Call.setDoesNotAccessMemory();
  Call.setDoesNotThrow();
  Call.addFnAttr(Attribute::WillReturn);
}

void uncheck(CallInst &Call, Intrinsic::ID Fill, Clone &C) {
  IRBuilder<> B(&Call);
  Value *To = Call.getArgOperand(0), *From = Call.getArgOperand(1),
        *Length = Call.getArgOperand(2);
  exitBefore(Call, B.CreateICmpUGT(Length, Call.getArgOperand(3)), C);
  B.SetInsertPoint(&Call);
  // The elements are those of the array's other accesses, if it has any.
  if (Fill == Intrinsic::memset)
    B.CreateMemSet(To, B.CreateTrunc(From, B.getInt8Ty()), Length,
                   Call.getParamAlign(0));
  else
    B.CreateMemTransferInst(Fill, To, Call.getParamAlign(0), From,
                            Call.getParamAlign(1), Length);
  Call.replaceAllUsesWith(To);
  Call.eraseFromParent();
}

/// Sends every way that cannot end in a return to this block.
void divertDeadEnds(BasicBlock &To) {
  for (auto Blocks = returningBlocks(*To.getParent());
       BasicBlock *Block : Blocks)
    for (auto [N, Next] : enumerate(successors(Block)))
      if (!Blocks.contains(Next) && Next != &To) {
        Next->removePredecessor(Block);
        Block->getTerminator()->setSuccessor(N, &To);
      }
}

/// Returns the calls that it has brought in.
SmallVector<CallBase *, 8> copyIn(CallInst &Call) {
  std::optional<Refusal> Opaque = screen(Call);
  // The inliner folds what the arguments make constant.
  ValueToValueMapTy Map;
  Function *Callee = Call.getCalledFunction(),
           *Fenced = CloneFunction(Callee, Map);
  BasicBlock *Stop = BasicBlock::Create(Call.getContext(), "", Fenced);
  IRBuilder<>(Stop).CreateUnreachable();
  divertDeadEnds(*Stop);
  EliminateUnreachableBlocks(*Fenced);
  Fenced->setPersonalityFn(nullptr);
  fenceOperands(*Fenced);
  Instruction *Next = Call.getNextNode();
  BasicBlock *Before = Call.getParent();
  Call.setCalledFunction(Fenced);
  InlineFunctionInfo Info(nullptr, nullptr, nullptr, nullptr, false);
  bool IsInlined =
      InlineFunction(Call, Info, false, nullptr, false).isSuccess();
  Fenced->replaceAllUsesWith(Callee);
  Fenced->eraseFromParent();
  if (!IsInlined)
    throw refusalAt(Call, Why::OpaqueCall, "a function that cannot be inlined");
  // With these arguments, it never returns.
  if (Next->getParent() != Before && pred_empty(Next->getParent()))
    throw Opaque.value_or(Refusal{Why::IrregularControl});
  return Info.InlinedCallSites;
}

} // namespace

void openCalls(const Region &R, Clone &C) {
  const auto &Libraries =
      C.analyses().getResult<TargetLibraryAnalysis>(C.original());
  SmallVector<CallBase *> Work;
  // Only the source shows where a pointer comes from.
  for (BasicBlock *Block : R.Blocks)
    for (Instruction &I : *Block)
      if (auto *Call = dyn_cast<CallInst>(&I); Call && C.copyOf(Call)) {
        CallBase *Copy = Work.emplace_back(cast<CallInst>(C.copyOf(Call)));
        if (Call->isIndirectCall())
          Copy->setMemoryEffects(effectsOf(*Call).value());
      }
  bool HasGrown = false;
  while (!Work.empty()) {
    auto &Call = *cast<CallInst>(Work.pop_back_val());
    if (std::optional<Intrinsic::ID> Fill = checkedFillOf(Call, Libraries)) {
      uncheck(Call, *Fill, C);
    } else if (isCheckedRemainder(Call)) {
      uncheckRemainder(Call, C);
    } else if (R.inlines(Call, Libraries)) {
      append_range(Work, copyIn(Call));
      if (C.function().getInstructionCount() >
          (R.IsGang ? MostInGang : MostInstructions))
        throw Refusal{Why::TooLarge,
                      "too much code in the functions that it calls"};
      HasGrown = true;
    }
  }
  if (!HasGrown)
    return;
  divertDeadEnds(*C.fail());
  for (Instruction &I : make_early_inc_range(instructions(C.function()))) {
    keepOwnMetadata(I);
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && classify(*Call) == CallKind::Marker)
      I.eraseFromParent();
  }
}

} // namespace facet
