#include "plugin/Target.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace facet {

std::optional<Machine> describeTarget(Function &Fn,
                                      FunctionAnalysisManager &Analyses,
                                      const Options &Opts) {
  const Triple &Target = Fn.getParent()->getTargetTriple();
  if (!Target.isOSLinux() || Target.isAndroid() ||
      !(Target.isX86() || Target.getArch() == Triple::aarch64))
    return std::nullopt;
  const TargetTransformInfo &Info = Analyses.getResult<TargetIRAnalysis>(Fn);
  std::string Fault;
  const llvm::Target *Backend = TargetRegistry::lookupTarget(Target, Fault);
  if (!Backend)
    return std::nullopt;
  StringRef Cpu = Fn.getFnAttribute("target-cpu").getValueAsString();
  // The back end takes SSE2 for granted in 64-bit code.
  std::string Features = Target.isX86_64() ? "+sse2," : "";
  Features += Fn.getFnAttribute("target-features").getValueAsString();
  std::unique_ptr<MCSubtargetInfo> Chip(
      Backend->createMCSubtargetInfo(Target, Cpu, Features));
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
  Hw.OrdersZeros = !Target.isX86() || Has("+avx10.2");
  Hw.HasMaskedAccess =
      Target.isX86() && Info.isLegalMaskedLoad(Vector, Align(4), 0);
  Hw.HasMaskedBytes = Has("+avx512bw");
  return withCpuFacts(Hw, Cpu, Opts);
}

} // namespace facet
