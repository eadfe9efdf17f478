// LLVM folds an operation on reals that has a constant operand, with other
// rounding, flags or signs: pow(x, 2) becomes x * x. The other passes may make
// an operand constant that is not so in the source, so each is hidden behind a
// fence while they run.

#include "canonicalise/Passes.h"
#include "detect/Operations.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {

namespace {

constexpr const char *FenceMark = "facet-fence";

bool isArithmetic(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  if (!Call)
    return isa<BinaryOperator>(V);
  // A function of the file's own may be inlined.
  const Function *Callee = Call->getCalledFunction();
  return (!Callee || Callee->isDeclaration()) && !Call->hasFnAttr(FenceMark);
}

/// A constant needs none, unless an exponent may become constant too.
bool needsFence(const Use &U) {
  auto IsUnknownInteger = [](const Value *V) {
    return V->getType()->isIntegerTy() && !isa<Constant>(V);
  };
  return U->getType()->isFloatingPointTy() &&
         (isa<Constant>(U)
              ? any_of(U.getUser()->operand_values(), IsUnknownInteger)
              : !isArithmetic(U));
}

} // namespace

void fenceOperands(Function &Fn) {
  for (Instruction &I : instructions(Fn))
    markLoneAngle(I);
  for (Instruction &I : instructions(Fn))
    for (Use &U : I.operands())
      if (isArithmetic(&I) && needsFence(U)) {
        CallInst *Fence =
            IRBuilder<>(&I).CreateArithmeticFence(U, U->getType());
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
