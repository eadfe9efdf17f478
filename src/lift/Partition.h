#ifndef FACET_LIFT_PARTITION_H
#define FACET_LIFT_PARTITION_H

#include "support/Options.h"

#include "llvm/IR/Instructions.h"

#include <vector>

namespace facet {

/// An instruction of a block or, at its end, the setting of a PHI's cell.
struct Step {
  llvm::Instruction *Inst;
  /// If set, Inst is a PHI of the next block, and gets this value.
  llvm::Value *Incoming = nullptr;
};

using ConflictTest =
    llvm::function_ref<bool(llvm::Instruction &, llvm::Instruction &)>;

/// Cuts the steps of a block into statements, in an order in which they may
/// run. Conflict says whether two instructions must keep their order in memory.
std::vector<std::vector<Step>> partition(const llvm::BasicBlock &Block,
                                         llvm::ArrayRef<Step> Steps,
                                         Granularity Mode,
                                         ConflictTest Conflict);

} // namespace facet

#endif
