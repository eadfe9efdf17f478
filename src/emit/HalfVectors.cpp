// x86 has no register for two floats. The back end computes with four, and the
// upper two hold whatever was there, as in 0 / 0. So they get copies of the
// lower two, behind fences that keep LLVM from dropping them again.

#include "emit/HalfVectors.h"

#include "detect/Operations.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace facet {
namespace {

bool isHalfVector(const Value *V) {
  const auto *T = dyn_cast<FixedVectorType>(V->getType());
  return T && T->getNumElements() == 2 && T->getElementType()->isFloatTy();
}

void fill(Instruction &I) {
  IRBuilder<> B(&I);
  auto Fenced = [&](Value *V) {
    return V->getType()->isFPOrFPVectorTy() && !isa<Constant>(V)
               ? B.CreateArithmeticFence(V, V->getType())
               : V;
  };
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  SmallVector<Value *> Operands;
  for (Value *V : Call ? Call->args() : I.operands())
    Operands.push_back(Fenced(B.CreateShuffleVector(V, {0, 1, 0, 1})));
  Type *Whole = FixedVectorType::get(I.getType()->getScalarType(), 4);
  Value *Result = nullptr;
  if (Call) {
    Result = B.CreateIntrinsic(Whole, Call->getIntrinsicID(), Operands, Call);
  } else {
    Instruction *Copy = I.clone();
    for (auto [N, V] : enumerate(Operands))
      Copy->setOperand(N, V);
    Copy->mutateType(Whole);
    Result = B.Insert(Copy);
  }
  I.replaceAllUsesWith(B.CreateShuffleVector(Fenced(Result), {0, 1}));
  I.eraseFromParent();
}

} // namespace

void fillHalfVectors(Function &Fn) {
  if (!Fn.getParent()->getTargetTriple().isX86())
    return;
  for (Instruction &I : make_early_inc_range(instructions(Fn))) {
    const auto *Call = dyn_cast<CallInst>(&I);
    // What counts as a call here is a fence, or an access to memory.
    if (I.getNumOperands() && isHalfVector(I.getOperand(0)) && mayRaise(I) &&
        !(Call && classOf(I) == OpClass::Call))
      fill(I);
  }
}

} // namespace facet
