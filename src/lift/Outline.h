#ifndef FACET_LIFT_OUTLINE_H
#define FACET_LIFT_OUTLINE_H

#include "symbolic/Branches.h"

namespace facet {

struct LoopCall {
  const Span *Source;
  /// What stands for each instruction of the span in the function.
  llvm::DenseMap<const llvm::Value *, llvm::Instruction *> Copies;
};
using LoopCalls = llvm::DenseMap<const llvm::Instruction *, LoopCall>;

/// Copies each opaque span into a function, and puts a call of it at the span's
/// end. The span's blocks stay, only to show what the call may touch.
LoopCalls outlineSpans(Clone &C, DataBranches &Branches);

} // namespace facet

#endif
