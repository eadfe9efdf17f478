#include "plugin/Target.h"

#include "emit/Levels.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace facet {
namespace {

/// Null if this LLVM has no back end for the function.
std::unique_ptr<MCSubtargetInfo> chipOf(const Function &Fn) {
  const Triple &Target = Fn.getParent()->getTargetTriple();
  std::string Fault;
  const llvm::Target *Backend = TargetRegistry::lookupTarget(Target, Fault);
  if (!Backend)
    return nullptr;
  // The back end takes SSE2 for granted in 64-bit code.
  std::string Features = Target.isX86_64() ? "+sse2," : "";
  Features += Fn.getFnAttribute("target-features").getValueAsString();
  return std::unique_ptr<MCSubtargetInfo>(Backend->createMCSubtargetInfo(
      Target, Fn.getFnAttribute("target-cpu").getValueAsString(), Features));
}

std::optional<Machine> describeTarget(Function &Fn,
                                      FunctionAnalysisManager &Analyses,
                                      const Options &Opts) {
  const Triple &Target = Fn.getParent()->getTargetTriple();
  if (!Target.isOSLinux() || Target.isAndroid() ||
      !(Target.isX86() || Target.getArch() == Triple::aarch64))
    return std::nullopt;
  const TargetTransformInfo &Info = Analyses.getResult<TargetIRAnalysis>(Fn);
  std::unique_ptr<MCSubtargetInfo> Chip = chipOf(Fn);
  if (!Chip)
    return std::nullopt;
  StringRef Cpu = Fn.getFnAttribute("target-cpu").getValueAsString();
  auto Has = [&](StringRef Feature) {
    return Target.isX86() && Chip->checkFeatures(Feature);
  };
  Machine Hw;
  Hw.VectorBits =
      Info.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector);
  // The x87 unit rounds differently wherever a value happens to be spilled.
  if (Hw.VectorBits < 128 || (Target.isX86() && !Has("+sse2")))
    return std::nullopt;
  // LLVM prefers 256 bits on Intel's parts, which suits short loops but not
  // ours.
  if (Has("+avx512f") && !Fn.hasFnAttribute("prefer-vector-width"))
    Hw.VectorBits = 512;
  Type *Vector = FixedVectorType::get(Type::getFloatTy(Fn.getContext()),
                                      Hw.VectorBits / 32);
  Hw.VectorRegisters =
      Info.getNumberOfRegisters(Info.getRegisterClassForType(true, Vector));
  Hw.HasOrderedSums = Info.enableOrderedReductions();
  Hw.HasFma = !Target.isX86() || Has("+fma") || Has("+fma4");
  Hw.HasX86Fma = Has("+fma");
  Hw.HasVectorLibm =
      Opts.VectorLibm && Target.isX86_64() && Has("+avx2") && Hw.HasX86Fma;
  Hw.OrdersZeros = !Target.isX86() || Has("+avx10.2");
  Hw.HasMaskedAccess =
      Target.isX86() && Info.isLegalMaskedLoad(Vector, Align(4), 0);
  Hw.HasMaskedBytes = Has("+avx512bw");
  return withCpuFacts(Hw, Cpu, Opts);
}

/// Nothing if the function's flags turn off what the level is for.
std::optional<Machine> describeLevel(Function &Fn, unsigned Level,
                                     const Machine &Own,
                                     FunctionAnalysisManager &Analyses,
                                     const Options &Opts) {
  Function *Probe = Function::Create(
      Fn.getFunctionType(), GlobalValue::ExternalLinkage, "", Fn.getParent());
  Probe->setAttributes(Fn.getAttributes());
  setLevel(*Probe, Level);
  std::optional<Machine> Hw;
  if (chipOf(*Probe)->checkFeatures(Level == 3 ? "+avx2" : "+avx512f"))
    Hw = describeTarget(*Probe, Analyses, Opts);
  Analyses.clear(*Probe, "");
  Probe->eraseFromParent();
  if (!Hw || Hw->VectorBits < 256)
    return std::nullopt;
  Hw->HasFma = Own.HasFma;
  Hw->Level = Level;
  Hw->Older = std::make_shared<Machine>(Own);
  return Hw;
}

} // namespace

std::vector<Machine> describeTargets(Function &Fn,
                                     FunctionAnalysisManager &Analyses,
                                     const Options &Opts) {
  std::optional<Machine> Own = describeTarget(Fn, Analyses, Opts);
  if (!Own)
    return {};
  std::vector<Machine> All;
  // A kernel saves only the registers that it was compiled for.
  if (Fn.getParent()->getTargetTriple().isX86_64() &&
      Fn.getParent()->getCodeModel() != CodeModel::Kernel &&
      !chipOf(Fn)->checkFeatures("+avx2"))
    for (unsigned Level : {3, 4})
      if (auto Hw = Level <= Opts.MostX86Level
                        ? describeLevel(Fn, Level, *Own, Analyses, Opts)
                        : std::nullopt)
        All.push_back(*Hw);
  All.push_back(*Own);
  return All;
}

} // namespace facet
