#ifndef FACET_PLUGIN_CONVOYS_H
#define FACET_PLUGIN_CONVOYS_H

#include "convoy/Turns.h"
#include "report/Verdict.h"
#include "target/Machine.h"

namespace facet {

/// What the model and the gangs have made of a function's nests.
struct Settled {
  const Claims &Taken;
  llvm::ArrayRef<Replacement> Replacements;
  /// Whether the nest may run as it is written, in turns.
  llvm::function_ref<bool(const llvm::Loop &)> MayJoin;
  /// Counts a convoy that starts here, unless the bisection is over.
  llvm::function_ref<bool(const llvm::Loop &)> Counts;
};

/// Whether the plan for so many nests should gain more on large arrays than
/// they would in a convoy.
bool beatsConvoy(const Plan &P, unsigned Nests);

/// Finds the function's convoys, and adds them to their members' verdicts.
std::vector<Convoy> chooseConvoys(llvm::Function &Fn,
                                  llvm::FunctionAnalysisManager &Analyses,
                                  const Machine &Hw, const Options &Opts,
                                  const Settled &Nests,
                                  std::vector<Verdict> &Verdicts);

} // namespace facet

#endif
