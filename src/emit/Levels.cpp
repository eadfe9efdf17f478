// A version for a newer CPU must give the bits of the build that was asked for.
// The one difference is the fused multiply-add, which the back end would use
// wherever a product meets a sum: under -ffp-contract=fast, whatever the
// instructions' own flags say. So each product goes through a fence, which
// costs no instruction.

#include "emit/Levels.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

Intrinsic::ID intrinsicOf(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

bool mayBecomeProduct(const Instruction &I) {
  return is_contained({Instruction::FMul, Instruction::FDiv}, I.getOpcode()) ||
         is_contained({Intrinsic::pow, Intrinsic::powi}, intrinsicOf(I));
}

void keepUnfused(Instruction &I) {
  IRBuilder<> B(I.getNextNode());
  B.SetCurrentDebugLocation(I.getDebugLoc());
  if (intrinsicOf(I) == Intrinsic::fmuladd) {
    B.setFastMathFlags(I.getFastMathFlags());
    Value *Product = B.CreateArithmeticFence(
        B.CreateFMul(I.getOperand(0), I.getOperand(1)), I.getType());
    I.replaceAllUsesWith(B.CreateFAdd(Product, I.getOperand(2)));
    I.eraseFromParent();
  } else if (mayBecomeProduct(I)) {
    Value *Fence = B.CreateArithmeticFence(&I, I.getType());
    I.replaceUsesWithIf(Fence, [&](Use &U) { return U.getUser() != Fence; });
  } else if (auto *Call = dyn_cast<CallInst>(&I);
             Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm()) {
    // Inlined at link time, the callee's arithmetic would be fused.
    Call->removeFnAttr(Attribute::AlwaysInline);
    Call->setIsNoInline();
  }
}

} // namespace

void setLevel(Function &Fn, unsigned Level) {
  Fn.addFnAttr("target-cpu", "x86-64-v" + std::to_string(Level));
}

void raiseToLevel(Function &Fn, const Machine &Hw) {
  if (!Hw.Level)
    return;
  setLevel(Fn, Hw.Level);
  if (!Hw.HasFma)
    for (Instruction *I : to_vector(make_pointer_range(instructions(Fn))))
      if (I->getType()->isFPOrFPVectorTy() && !isa<PHINode>(I))
        keepUnfused(*I);
}

} // namespace facet
