#include "emit/Trace.h"

#include "detect/Attributes.h"
#include "detect/Language.h"
#include "emit/Runtime.h"
#include "support/Files.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace facet {
namespace {

/// The file, line and column, by which `facet profile` finds the verdict.
std::string keyOf(const DebugLoc &Place) {
  if (!Place)
    return "[\"\", 0, 0]";
  SmallString<128> File = Place->getFilename();
  sys::path::make_absolute(Place->getDirectory(), File);
  return formatv("{0}", json::Value(json::Array{jsonText(File), Place.getLine(),
                                                Place.getCol()}));
}

} // namespace

void addTrace(BasicBlock &Fast, ArrayRef<BasicBlock *> Original,
              const std::vector<Detour> &Detours, const DebugLoc &Place,
              StringRef Kind) {
  Module &M = *Fast.getModule();
  IRBuilder<> B(M.getContext());
  Function *Report =
      Function::Create(FunctionType::get(B.getVoidTy(), false),
                       GlobalValue::InternalLinkage, "facet.report", M);
  inheritAttributes(*Fast.getParent(), *Report);
  B.SetInsertPoint(BasicBlock::Create(M.getContext(), "", Report));

  MapVector<StringRef, SmallVector<BasicBlock *>> ByCause;
  for (const Detour &D : Detours)
    if (D.Block)
      ByCause[D.Cause].push_back(cast<BasicBlock>(D.Block));
  auto Global = [&](Constant *Content, bool IsFixed) {
    auto *Made = new GlobalVariable(M, Content->getType(), IsFixed,
                                    GlobalValue::PrivateLinkage, Content,
                                    "facet.counts");
    Made->setAlignment(Align(8));
    return Made;
  };
  Value *Counts = Global(Constant::getNullValue(ArrayType::get(
                             B.getInt64Ty(), ByCause.size() + 2)),
                         false);
  unsigned Next = 0;
  auto Count = [&](ArrayRef<BasicBlock *> Blocks) {
    Value *Counter = B.CreateConstGEP1_32(B.getInt64Ty(), Counts, Next++);
    for (BasicBlock *Block : Blocks)
      IRBuilder<>(Block->getTerminator())
          .CreateAtomicRMW(AtomicRMWInst::Add, Counter, B.getInt64(1), Align(8),
                           AtomicOrdering::Monotonic);
  };
  Count(&Fast);
  Count(Original);
  SmallVector<Constant *> Causes;
  for (const auto &[Cause, Blocks] : ByCause) {
    Count(Blocks);
    Causes.push_back(B.CreateGlobalString(Cause));
  }
  // What remains has failed in the preamble.
  Causes.push_back(
      B.CreateGlobalString("a loop is empty, an array is strided, or a test on "
                           "the way goes the other way"));

  callRuntime(
      B, "trace.print", B.getVoidTy(),
      {B.CreateGlobalString(
           "facet-trace: " +
           sourceNameOf(Fast.getParent()->getName(), languageOf(M)) + ":" +
           utostr(Place ? Place.getLine() : 0) +
           (Kind.empty() ? "" : " " + Kind.str())),
       B.CreateGlobalString(keyOf(Place)), Counts,
       Global(ConstantArray::get(ArrayType::get(B.getPtrTy(), Causes.size()),
                                 Causes),
              true),
       ConstantInt::get(B.getIntPtrTy(M.getDataLayout()), Causes.size())});
  B.CreateRetVoid();
  constexpr int DefaultPriority = 65535;
  appendToGlobalDtors(M, Report, DefaultPriority);
}

} // namespace facet
