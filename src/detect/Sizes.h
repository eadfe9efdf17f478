#ifndef FACET_DETECT_SIZES_H
#define FACET_DETECT_SIZES_H

#include "llvm/Analysis/LoopInfo.h"

namespace facet {

/// What the tests that end some loops are computed from.
class LoopSizes {
public:
  LoopSizes(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
            const llvm::LoopInfo &Loops, const llvm::Loop *Around = nullptr);

  /// Whether the test is computed from those alone, and so is no flag.
  bool decide(llvm::Value *Test) const;

private:
  llvm::SmallPtrSet<const llvm::Value *, 8> Sources;
};

} // namespace facet

#endif
