// LLVM folds a call of libm that has a constant operand, with other rounding:
// pow(x, 2) becomes x * x. The other passes may make an operand constant that
// is not so in the source, so each is hidden behind a fence while they run.

#include "canonicalise/Passes.h"
#include "detect/Callees.h"
#include "detect/Operations.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {

namespace {

constexpr const char *FenceMark = "facet-fence";

} // namespace

void fenceOperands(Function &Fn) {
  for (Instruction &I : instructions(Fn))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && !isInlinable(*Call) &&
        (classOf(I) == OpClass::Call || classOf(I) == OpClass::MultiplyAdd))
      for (Use &U : Call->args())
        if (U->getType()->isFloatingPointTy() && !isa<Constant>(U)) {
          CallInst *Fence =
              IRBuilder<>(Call).CreateArithmeticFence(U, U->getType());
          Fence->addFnAttr(Attribute::get(Fn.getContext(), FenceMark));
          U.set(Fence);
        }
}

void dropFences(Clone &C) {
  // The emitter fences what varies, and an argument is as constant as it was.
  for (Instruction &I : make_early_inc_range(instructions(C.function())))
    if (auto *Fence = dyn_cast<IntrinsicInst>(&I);
        Fence && Fence->hasFnAttr(FenceMark))
      if (Value *Operand = Fence->getOperand(0);
          isa<Argument>(Operand) || !C.isInvariant(Operand)) {
        Fence->replaceAllUsesWith(Operand);
        Fence->eraseFromParent();
      }
}

} // namespace facet
