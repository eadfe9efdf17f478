#include "plugin/Target.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"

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
  StringRef Features = Fn.getFnAttribute("target-features").getValueAsString();
  auto Has = [&](StringRef Feature) {
    return is_contained(split(Features, ','), Feature);
  };
  Machine Hw;
  Hw.VectorBits =
      Info.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector);
  // The x87 unit rounds differently wherever a value happens to be spilled.
  if (Hw.VectorBits < 128 || (Target.getArch() == Triple::x86 && !Has("+sse2")))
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
  Hw.HasFma = !Target.isX86() || Has("+fma");
  Hw.HasMaskedAccess =
      Target.isX86() && Info.isLegalMaskedLoad(Vector, Align(4), 0);
  Hw.HasMaskedBytes = Has("+avx512bw");
  return withCpuFacts(Hw, Fn.getFnAttribute("target-cpu").getValueAsString(),
                      Opts);
}

} // namespace facet
