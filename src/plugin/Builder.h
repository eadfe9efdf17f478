// Turns plans into fast versions, one for each target, and keeps what the walk
// over a function has made and said so far.

#ifndef FACET_PLUGIN_BUILDER_H
#define FACET_PLUGIN_BUILDER_H

#include "plugin/Nests.h"
#include "plugin/Pipeline.h"
#include "report/Verdict.h"

namespace facet {

class Builder {
public:
  Builder(llvm::Function &Fn, llvm::FunctionAnalysisManager &Analyses,
          llvm::ArrayRef<Machine> Targets, Options With,
          ModuleProgress &Progress);

  using Planner = llvm::function_ref<Plan(Work &, isl::ctx)>;

  Work start(const Region &R, const Options &With);
  /// The plan is for the first target, and the planner makes the others'.
  void replace(Work &W, const Plan &P, Planner MakePlan);
  bool isReplaced(const Region &R) const;
  /// For --facet-bisect-limit.
  void count(const llvm::Loop &First);
  /// Keeps later regions away from one whose versions are complete.
  void claim(const Replacement &New);
  /// Explaining has a budget of its own, so that it cannot change the code.
  void addVerdicts(const Work &W, const Plan &P, IslContext &Isl,
                   const std::string &GivenIn = "");

  /// With what is left of the function's budget.
  Options Opts;
  llvm::SmallVector<Replacement, 0> Replacements;
  std::vector<Verdict> Verdicts;

protected:
  llvm::FunctionAnalysisManager &Analyses;
  llvm::ArrayRef<Machine> Targets;
  ModuleProgress &Progress;
  Claims Taken;
  /// The nests that no gang may take over: the user has chosen their code, or
  /// they may have threads.
  llvm::SmallPtrSet<llvm::Loop *, 4> Reserved;
  /// The nests that gain more from their fast versions than in a convoy.
  llvm::SmallPtrSet<llvm::Loop *, 8> FarFaster;

private:
  /// Where this is refused, the CPU gets the next older version, or none.
  void addVariant(Replacement &To, const Work &Like, const Machine &Hw,
                  Planner MakePlan);

  VectorisedLoops Vectorised;
  /// What the fast versions are expected to gain, by the headers of their
  /// nests.
  Speeds Gains;
  /// For the versions of the latest replacement.
  std::vector<std::string> Estimates;
};

} // namespace facet

#endif
