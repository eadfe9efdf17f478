#ifndef FACET_PLUGIN_PIPELINE_H
#define FACET_PLUGIN_PIPELINE_H

#include "analysis/Dependences.h"
#include "detect/Vectoriser.h"
#include "gang/Gang.h"
#include "model/Vocabulary.h"
#include "plugin/UserPlans.h"

namespace facet {

/// A region on its way through the stages, each of which may throw a Refusal.
struct Work {
  const Region &R;
  llvm::FunctionAnalysisManager &Analyses;
  const Machine &Hw;
  const Options &Opts;
  const Claims &Taken;
  UserPlans &Plans;
  VectorisedLoops &Vectorised;
  /// As in Clone.
  unsigned Case = 0;
  /// Whether the model is for a JSCoP file.
  bool IsExchanged = false;

  SideTable Table;
  std::unique_ptr<Clone> Copy;
  Dependences D;
  /// For a gang: the gains of the fast versions inside it, and of the gangs
  /// that might run there instead, by their headers; and its body.
  Speeds InnerNests = Speeds(), InnerGangs = Speeds();
  std::optional<Gang> Members;
  /// The user's plan for it, if any.
  const PlanSection *Given = nullptr;
  /// Only if something is to be said of it.
  Vocabulary Words;
  std::string PlanText;

  /// Those of the source's function.
  const llvm::LoopInfo &loops() const {
    return Analyses.getResult<llvm::LoopAnalysis>(*R.entry()->getParent());
  }
};

/// Copies the region, and canonicalises the copy.
void copyRegion(Work &W);

/// Copies the region, and lifts the copy to a model.
Model liftCopy(Work &W, isl::ctx Isl);

/// From the region to the best plan for it.
Plan plan(Work &W, isl::ctx Isl);

/// Verifies the plan, and makes the fast version of the copy.
FastVersion generate(Work &W, const Plan &P);

} // namespace facet

#endif
