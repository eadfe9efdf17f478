#ifndef FACET_REPORT_VERDICT_H
#define FACET_REPORT_VERDICT_H

#include "support/Refusal.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"

namespace facet {

/// What became of one nest.
struct Verdict {
  llvm::DebugLoc Place;
  const llvm::BasicBlock *Header;
  /// What was done, unless it was refused.
  std::vector<std::string> Steps;
  std::optional<Refusal> Refused;
};

/// Emits one remark for each nest of the source. LLVM may have made several
/// copies of a nest, most of them for empty loops: the one that matters speaks.
void emitRemarks(const std::vector<Verdict> &Verdicts,
                 llvm::OptimizationRemarkEmitter &Remarks);

} // namespace facet

#endif
