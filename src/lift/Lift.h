#ifndef FACET_LIFT_LIFT_H
#define FACET_LIFT_LIFT_H

#include "detect/Clone.h"
#include "model/Model.h"
#include "support/Options.h"
#include "support/Refusal.h"

namespace facet {

/// What the model's numbers stand for in the clone.
struct SideTable {
  /// An i1 parameter is 0 or 1; any other is read as signed.
  std::vector<llvm::Value *> Parameters;
  llvm::SetVector<llvm::Value *> Inputs;
  llvm::SetVector<llvm::Instruction *> Operations;
  std::vector<llvm::BasicBlock *> Blocks;
  /// If there are inner loops that depend on data: why they might be in the
  /// way.
  std::optional<Refusal> Obstacle;

  unsigned input(llvm::Value *V);
  unsigned operation(llvm::Instruction *I);
};

/// Builds the model of a specialised clone, and fills the table.
Model lift(Clone &C, const Options &Opts, SideTable &Table, isl::ctx Ctx);

} // namespace facet

#endif
