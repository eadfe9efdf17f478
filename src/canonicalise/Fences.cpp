// LLVM folds a call of libm that has a constant operand, with other rounding:
// pow(x, 2) becomes x * x. The other passes may make an operand constant that
// is not so in the source, so each is hidden behind a fence while they run.

#include "canonicalise/Passes.h"
#include "detect/Operations.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {

std::vector<WeakVH> fenceOperands(Clone &C) {
  std::vector<WeakVH> Fences;
  for (Instruction &I : instructions(C.function()))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && classOf(I) == OpClass::Call)
      for (Use &U : Call->args())
        if (U->getType()->isFloatingPointTy() &&
            !isa<Constant, Argument, LoadInst>(U)) {
          U.set(IRBuilder<>(Call).CreateArithmeticFence(U, U->getType()));
          Fences.emplace_back(U.get());
        }
  return Fences;
}

void dropFences(ArrayRef<WeakVH> Fences, Clone &C) {
  // The emitter fences what varies.
  for (Value *V : Fences)
    if (auto *Fence = cast_or_null<Instruction>(V);
        Fence && !C.isInvariant(Fence->getOperand(0))) {
      Fence->replaceAllUsesWith(Fence->getOperand(0));
      C.When.erase(Fence);
      Fence->eraseFromParent();
    }
}

} // namespace facet
