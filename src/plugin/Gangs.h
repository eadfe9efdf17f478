#ifndef FACET_PLUGIN_GANGS_H
#define FACET_PLUGIN_GANGS_H

#include "plugin/Pipeline.h"
#include "report/Verdict.h"

namespace facet {

/// Copies the work's loop, and weighs it as a gang. Refuses one that gains too
/// little.
GangEstimate weighGang(Work &W);

/// The loops of a function that gain most as gangs, none inside another. Start
/// makes the work for a region, and Admits says which loops may be tried.
/// Adds the faults that it finds to the verdicts; other refusals only get a
/// remark of analysis.
std::vector<Region>
chooseGangs(llvm::Function &Fn, llvm::FunctionAnalysisManager &Analyses,
            llvm::function_ref<Work(const Region &)> Start,
            llvm::function_ref<bool(const llvm::Loop &)> Admits,
            std::vector<Verdict> &Verdicts);

} // namespace facet

#endif
