#include "emit/Trace.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <unistd.h>

using namespace llvm;

namespace facet {
namespace {

/// Loads a counter that the blocks add to.
Value *countOf(ArrayRef<BasicBlock *> Blocks, IRBuilder<> &B) {
  auto *Count = new GlobalVariable(*Blocks[0]->getModule(), B.getInt64Ty(),
                                   false, GlobalValue::InternalLinkage,
                                   B.getInt64(0), "facet.count");
  Count->setAlignment(Align(8));
  for (BasicBlock *Block : Blocks)
    IRBuilder<>(Block->getTerminator())
        .CreateAtomicRMW(AtomicRMWInst::Add, Count, B.getInt64(1), Align(8),
                         AtomicOrdering::Monotonic);
  return B.CreateLoad(B.getInt64Ty(), Count);
}

} // namespace

void addTrace(BasicBlock &Fast, BasicBlock &Original,
              const std::vector<Detour> &Detours, unsigned Line) {
  Module &M = *Fast.getModule();
  IRBuilder<> B(M.getContext());
  Function *Report =
      Function::Create(FunctionType::get(B.getVoidTy(), false),
                       GlobalValue::InternalLinkage, "facet.trace", M);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Report));
  FunctionCallee Print = M.getOrInsertFunction(
      "dprintf",
      FunctionType::get(B.getInt32Ty(), {B.getInt32Ty(), B.getPtrTy()}, true));
  Value *Stream = B.getInt32(STDERR_FILENO), *Where = B.getInt32(Line),
        *Name = B.CreateGlobalString(Fast.getParent()->getName());
  Value *Taken = countOf(&Fast, B), *Left = countOf(&Original, B);
  B.CreateCall(Print, {Stream,
                       B.CreateGlobalString(
                           "facet-trace: %s:%u: fast %llu, original %llu\n"),
                       Name, Where, Taken, Left});

  Value *Format = B.CreateGlobalString("facet-trace: %s:%u: %llu because %s\n"),
        *Nothing = B.CreateGlobalString("");
  auto Explain = [&](Value *Count, StringRef Cause) {
    B.CreateCall(Print, {Stream,
                         B.CreateSelect(B.CreateIsNull(Count), Nothing, Format),
                         Name, Where, Count, B.CreateGlobalString(Cause)});
  };
  MapVector<StringRef, SmallVector<BasicBlock *>> ByCause;
  for (const Detour &D : Detours)
    if (D.Block)
      ByCause[D.Cause].push_back(cast<BasicBlock>(D.Block));
  for (const auto &[Cause, Blocks] : ByCause) {
    Value *Count = countOf(Blocks, B);
    Explain(Count, Cause);
    Left = B.CreateSub(Left, Count);
  }
  // What remains has failed in the preamble.
  Explain(Left, "a loop is empty, an array is strided, or a test on the way "
                "goes the other way");
  B.CreateRetVoid();
  constexpr int DefaultPriority = 65535;
  appendToGlobalDtors(M, Report, DefaultPriority);
}

} // namespace facet
