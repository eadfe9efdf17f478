#include "target/Machine.h"

namespace facet {
namespace {

struct CpuFacts {
  std::string_view Prefix;
  unsigned FirstKiB, SecondKiB, MaskedStoreCycles;
};

// The first matching prefix counts. The generic x86-64 levels get the slow
// masked stores of Zen 1 to 3, because such a binary may well run there.
constexpr CpuFacts Cpus[] = {
    {"znver4", 32, 1024, 2},         {"znver5", 48, 1024, 2},
    {"znver", 32, 512, 18},          {"skylake-avx512", 32, 1024, 2},
    {"cascadelake", 32, 1024, 2},    {"cooperlake", 32, 1024, 2},
    {"icelake-server", 48, 1280, 2}, {"icelake-client", 48, 512, 2},
    {"rocketlake", 48, 512, 2},      {"tigerlake", 48, 1280, 2},
    {"alderlake", 48, 1280, 2},      {"raptorlake", 48, 2048, 2},
    {"meteorlake", 48, 2048, 2},     {"arrowlake", 48, 2048, 2},
    {"sapphirerapids", 48, 2048, 2}, {"emeraldrapids", 48, 2048, 2},
    {"graniterapids", 48, 2048, 2},  {"x86-64-v4", 32, 1024, 2},
    {"x86-64", 32, 512, 18},         {"neoverse", 64, 1024, 2},
    {"apple", 128, 2048, 2},
};

} // namespace

Machine withCpuFacts(Machine Hw, std::string_view Cpu, const Options &Opts) {
  for (const CpuFacts &Facts : Cpus)
    if (Cpu.starts_with(Facts.Prefix)) {
      Hw.FirstCache = Facts.FirstKiB << 10;
      Hw.SecondCache = Facts.SecondKiB << 10;
      Hw.MaskedStoreCycles = Facts.MaskedStoreCycles;
      break;
    }
  // Zen's cores share their last cache among few, and it is nearly as fast as
  // the second.
  if (Cpu.starts_with("znver")) {
    Hw.LastCache = 32 << 20;
    Hw.HasFastLastCache = Hw.HasOwnAdders = true;
    Hw.DivideCycles = Cpu == "znver5" ? 1.2 : 2.4;
    // On Zen 5, a gather of 8 lanes takes 8 cycles, and as many loads take 4.
    Hw.GatherPenalty = 4;
  }
  // On these, the microcode against Gather Data Sampling makes each gather
  // slow.
  for (std::string_view Prefix : {"skylake", "cascadelake", "cooperlake",
                                  "icelake", "rocketlake", "tigerlake"})
    if (Cpu.starts_with(Prefix))
      Hw.GatherPenalty = 22;
  if (Opts.FirstCacheSize)
    Hw.FirstCache = Opts.FirstCacheSize;
  if (Opts.SecondCacheSize)
    Hw.SecondCache = Opts.SecondCacheSize;
  Hw.TileSizes = parseSizes(Opts.TileSizes).value_or(Hw.TileSizes);
  return Hw;
}

} // namespace facet
