#ifndef FACET_REPORT_VERDICT_H
#define FACET_REPORT_VERDICT_H

#include "report/Slices.h"
#include "support/Refusal.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"

namespace facet {

/// What became of one nest. Remarks, records and graphs all render this.
struct Verdict {
  const llvm::Loop *Nest;
  std::optional<Refusal> Refused;
  /// Unless it was refused: what was done, and what a call needs to get it.
  std::vector<std::string> Steps, Conditions;
  /// What the cost model expects of each version.
  std::vector<std::string> Estimates;
  /// Only for a record.
  std::string PlanText, Listing;
  std::vector<Slice> Slices;

  std::string message() const;
};

/// One verdict for each nest of the source, by line. LLVM may have made several
/// copies of a nest, most of them for empty loops: the one that matters speaks.
/// Facet's own faults come first, and are all kept, whatever else succeeded.
std::vector<const Verdict *> chooseVerdicts(const std::vector<Verdict> &All);

void emitRemark(const Verdict &V, llvm::OptimizationRemarkEmitter &Remarks);
/// Why a loop that was tried as a gang does not run as one.
void remarkNoGang(const llvm::Loop &L, const Refusal &Refused,
                  llvm::OptimizationRemarkEmitter &Remarks);

} // namespace facet

#endif
