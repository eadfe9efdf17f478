#include "emit/Barriers.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace facet {

Value *opaqueCopyOf(IRBuilder<> &B, Value *V) {
  auto *Type = FunctionType::get(V->getType(), V->getType(), false);
  const char *Register = V->getType()->isPointerTy() ? "=r,0" : "=v,0";
  CallInst *Same = B.CreateCall(InlineAsm::get(Type, "", Register, false), V);
  Same->setDoesNotAccessMemory();
  Same->setDoesNotThrow();
  Same->addFnAttr(Attribute::WillReturn);
  return Same;
}

Value *sealed(IRBuilder<> &B, Value *Vector) {
  return Vector->getType()->isFPOrFPVectorTy()
             ? B.CreateArithmeticFence(Vector, Vector->getType())
             : Vector;
}

void vacateVectorRegisters(IRBuilder<> &B, const Machine &Hw) {
  const Triple &Target = B.GetInsertBlock()->getModule()->getTargetTriple();
  std::vector<std::string> All;
  for (unsigned N : seq(Hw.VectorRegisters))
    All.push_back((Target.isX86() ? "~{xmm" : "~{v") + std::to_string(N) + "}");
  CallInst *Call = B.CreateCall(InlineAsm::get(
      FunctionType::get(B.getVoidTy(), false), "", join(All, ","), true));
  Call->setOnlyAccessesInaccessibleMemory();
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
}

} // namespace facet
