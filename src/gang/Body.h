#ifndef FACET_GANG_BODY_H
#define FACET_GANG_BODY_H

#include "gang/Memory.h"

namespace facet {

/// Emits the instructions of a gang's body in vectors.
class LaneBody : public LaneMemory {
protected:
  using LaneMemory::LaneMemory;

  /// Does nothing for a PHI, or for what is not needed.
  void runInstruction(Points &At, llvm::Instruction &I, llvm::Value *Mask);
  /// One that is no access, on the operands that Get gives.
  llvm::Value *operate(Points &At, llvm::Instruction &I,
                       llvm::function_ref<llvm::Value *(llvm::Value *)> Get,
                       llvm::Value *Mask);

  TileShape Tile{.Active = {Condition()}};
};

} // namespace facet

#endif
