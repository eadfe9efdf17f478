#ifndef FACET_TARGET_MACHINE_H
#define FACET_TARGET_MACHINE_H

#include "support/Options.h"

#include <memory>
#include <string_view>
#include <vector>

namespace facet {

/// The facts about the target that the cost model and the emitter use.
struct Machine {
  unsigned VectorBits = 128;
  unsigned VectorRegisters = 16;
  /// Whether a multiply-add is one instruction.
  bool HasFma = false;
  /// Whether it has x86's fused multiply-add, which the source may not use.
  bool HasX86Fma = false;
  /// Whether vectors may compute some functions for libm.
  bool HasVectorLibm = false;
  /// The cycles for which 128 bits of doubles hold the divider.
  double DivideCycles = 4;
  /// Whether sums of reals have units of their own, beside those for products.
  bool HasOwnAdders = false;
  /// Whether fmax and fmin take -0 to be less than +0.
  bool OrdersZeros = false;
  /// Whether LLVM vectorises sums of reals, in order.
  bool HasOrderedSums = false;
  /// Whether vectors of 32- and 64-bit elements load and store under a mask.
  bool HasMaskedAccess = false;
  /// The same for narrower elements.
  bool HasMaskedBytes = false;
  /// Bytes of each level of data cache that one core can count on.
  unsigned FirstCache = 32 << 10;
  unsigned SecondCache = 256 << 10;
  unsigned LastCache = 8 << 20;
  /// Whether the last cache streams nearly as fast as the second.
  bool HasFastLastCache = false;
  /// Cycles between two masked vector stores.
  unsigned MaskedStoreCycles = 2;
  /// The cycles that a gather takes beyond its loads.
  unsigned GatherPenalty = 0;
  /// The user's tile sizes, from the outermost loop in, if any were given.
  std::vector<unsigned> TileSizes;
  /// Unless this is 0, the machine is a level of x86-64 that is tested for at
  /// run time, and the source is compiled for an older one.
  unsigned Level = 0;
  std::shared_ptr<const Machine> Older;

  const Machine &ofSource() const { return Older ? *Older : *this; }
  bool hasCheapMasks() const { return MaskedStoreCycles < 4; }
  bool canMask(unsigned Bytes) const {
    return Bytes < 4 ? HasMaskedBytes : HasMaskedAccess;
  }
};

constexpr unsigned CacheLine = 64;

/// Adds what LLVM does not know about the named CPU, then the user's overrides.
Machine withCpuFacts(Machine Hw, std::string_view Cpu, const Options &Opts);

} // namespace facet

#endif
