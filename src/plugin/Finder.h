#ifndef FACET_PLUGIN_FINDER_H
#define FACET_PLUGIN_FINDER_H

#include "polly/Describe.h"

namespace facet {

struct Finding {
  /// As in "for.cond => for.end".
  std::string Name;
  const llvm::BasicBlock *Entry;
  std::optional<Refusal> Refused;
};

/// Runs within the region's budget. The model does not outlive the call.
using ModelVisitor = llvm::function_ref<void(const Finding &, const Region &,
                                             const Description &)>;

/// The regions that are modelled, and those with loops that are not, in the
/// order of their entries. Visits the former, which share no block.
std::vector<Finding> findModels(llvm::Function &Fn,
                                llvm::FunctionAnalysisManager &Analyses,
                                const Options &Opts, ModelVisitor Visit);

} // namespace facet

#endif
