#ifndef FACET_GANG_BUNDLES_H
#define FACET_GANG_BUNDLES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instruction.h"

namespace facet {

struct Gang;

/// Loads, or stores, of neighbouring reals that each lane makes as one.
struct Bundle {
  static constexpr unsigned MostBytes = 16;
  /// In the order of their addresses.
  llvm::SmallVector<llvm::Instruction *, 4> Members;
  /// The first of the loads, or the last of the stores.
  llvm::Instruction *Place = nullptr;
};

/// By their members. Any of them may be left as separate accesses.
llvm::DenseMap<const llvm::Instruction *, Bundle> findBundles(const Gang &G);

} // namespace facet

#endif
