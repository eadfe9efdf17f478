#include "emit/Trace.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <unistd.h>

using namespace llvm;

namespace facet {

void addTrace(BasicBlock &Fast, BasicBlock &Original, unsigned Line) {
  Module &M = *Fast.getModule();
  IRBuilder<> B(M.getContext());
  Function *Report =
      Function::Create(FunctionType::get(B.getVoidTy(), false),
                       GlobalValue::InternalLinkage, "facet.trace", M);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Report));
  SmallVector<Value *> Arguments{
      B.getInt32(STDERR_FILENO),
      B.CreateGlobalString("facet-trace: %s:%u: fast %llu, original %llu\n"),
      B.CreateGlobalString(Fast.getParent()->getName()), B.getInt32(Line)};
  for (BasicBlock *Block : {&Fast, &Original}) {
    auto *Count = new GlobalVariable(M, B.getInt64Ty(), false,
                                     GlobalValue::InternalLinkage,
                                     B.getInt64(0), "facet.count");
    Count->setAlignment(Align(8));
    IRBuilder<>(Block->getTerminator())
        .CreateAtomicRMW(AtomicRMWInst::Add, Count, B.getInt64(1), Align(8),
                         AtomicOrdering::Monotonic);
    Arguments.push_back(B.CreateLoad(B.getInt64Ty(), Count));
  }
  B.CreateCall(
      M.getOrInsertFunction(
          "dprintf", FunctionType::get(B.getInt32Ty(),
                                       {B.getInt32Ty(), B.getPtrTy()}, true)),
      Arguments);
  B.CreateRetVoid();
  constexpr int DefaultPriority = 65535;
  appendToGlobalDtors(M, Report, DefaultPriority);
}

} // namespace facet
