#ifndef FACET_PLUGIN_USERPLANS_H
#define FACET_PLUGIN_USERPLANS_H

#include "detect/Region.h"
#include "plan/Text.h"
#include "support/Options.h"

namespace facet {

/// The region's name in a plan file.
NestName nameOf(const Region &R, unsigned Case, const llvm::LoopInfo &Loops);

/// The file of --facet-plan. Its faults fail the compilation.
class UserPlans {
public:
  /// Reads the file, if there is one and this is the first call.
  void load(const Options &Opts, llvm::LLVMContext &Context);

  /// The section for just this region, if any. Refuses a region that holds a
  /// smaller one with a section.
  const PlanSection *sectionFor(const Region &R, unsigned Case,
                                const llvm::LoopInfo &Loops) const;
  /// Whether any section is for a nest of the function.
  bool mentions(const llvm::Function &Fn) const;
  /// Notes that the section has been followed, or its fault reported.
  void settle(const PlanSection &Section) { Settled.insert(&Section); }
  void report(const PlanFault &Fault, llvm::LLVMContext &Context) const;
  /// Reports the function's sections that no nest has taken.
  void finish(const llvm::Function &Fn) const;

private:
  std::string Path;
  std::vector<PlanSection> Sections;
  std::set<const PlanSection *> Settled;
};

} // namespace facet

#endif
