// Only the back end knows the size of a frame, since spills make up most of it.
// So under -Wframe-larger-than a copy of the fast version is compiled on trial.

#include "emit/FrameSize.h"

#include "support/Refusal.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace facet {
namespace {

constexpr const char *LimitAttribute = "warn-stack-size";

struct Listener : DiagnosticHandler {
  bool handleDiagnostics(const DiagnosticInfo &Said) override {
    IsTooLarge |= isa<DiagnosticInfoStackSize>(Said);
    return true;
  }
  bool IsTooLarge = false;
};

void compile(Module &M) {
  std::string Fault;
  const Target *Kind = TargetRegistry::lookupTarget(M.getTargetTriple(), Fault);
  if (!Kind)
    throw Refusal{Why::Bug, Fault};
  std::unique_ptr<TargetMachine> Backend(
      Kind->createTargetMachine(M.getTargetTriple(), "", "", {}, Reloc::PIC_,
                                {}, CodeGenOptLevel::Aggressive));
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = true;
  PassBuilder Builder(Backend.get(), Tuning);
  LoopAnalysisManager OfLoops;
  FunctionAnalysisManager OfFunctions;
  CGSCCAnalysisManager OfCycles;
  ModuleAnalysisManager OfModule;
  Builder.registerModuleAnalyses(OfModule);
  Builder.registerCGSCCAnalyses(OfCycles);
  Builder.registerFunctionAnalyses(OfFunctions);
  Builder.registerLoopAnalyses(OfLoops);
  Builder.crossRegisterProxies(OfLoops, OfFunctions, OfCycles, OfModule);
  Builder
      .buildModuleOptimizationPipeline(OptimizationLevel::O3,
                                       ThinOrFullLTOPhase::None)
      .run(M, OfModule);

  raw_null_ostream Nowhere;
  legacy::PassManager Passes;
  if (!Backend->addPassesToEmitFile(Passes, Nowhere, nullptr,
                                    CodeGenFileType::Null))
    Passes.run(M);
}

} // namespace

std::optional<uint64_t> frameLimitOf(const Function &Fn) {
  if (!Fn.hasFnAttribute(LimitAttribute))
    return std::nullopt;
  return Fn.getFnAttributeAsParsedInteger(LimitAttribute);
}

void setFrameLimit(Function &Fn, uint64_t Limit) {
  Fn.addFnAttr(LimitAttribute,
               std::to_string(std::min<uint64_t>(Limit, UINT_MAX)));
}

void requireFramesWithin(ArrayRef<Function *> Functions, uint64_t Limit) {
  ValueToValueMapTy Copies;
  std::unique_ptr<Module> Part = CloneModule(
      *Functions[0]->getParent(), Copies,
      [&](const GlobalValue *V) { return is_contained(Functions, V); });
  StripDebugInfo(*Part);
  Part->setModuleInlineAsm("");
  for (GlobalVariable &List : make_early_inc_range(Part->globals()))
    if (List.getName().starts_with("llvm."))
      List.eraseFromParent();
  // The real compilation has options that the trial does not know of.
  uint64_t Margin = Limit / 8;
  for (Function *Fn : Functions) {
    auto *Copy = cast<Function>(Copies[Fn]);
    Copy->setLinkage(GlobalValue::ExternalLinkage);
    setFrameLimit(*Copy, Limit - Margin);
  }
  // In a context of its own, the trial's remarks reach nobody.
  std::string Bitcode;
  raw_string_ostream Out(Bitcode);
  WriteBitcodeToFile(*Part, Out);
  LLVMContext Apart;
  Apart.setDiagnosticHandler(std::make_unique<Listener>());
  compile(*cantFail(parseBitcodeFile({Bitcode, "trial"}, Apart)));
  if (static_cast<const Listener *>(Apart.getDiagHandlerPtr())->IsTooLarge)
    throw Refusal{Why::LargeFrame, std::to_string(Limit)};
}

} // namespace facet
