#ifndef FACET_PLUGIN_ANNOUNCE_H
#define FACET_PLUGIN_ANNOUNCE_H

#include "plugin/Nests.h"
#include "report/Verdict.h"

namespace facet {

/// Gives one verdict for each of the function's nests, in each form that the
/// options ask for.
void announceAll(llvm::Function &Fn, const std::vector<Verdict> &All,
                 llvm::FunctionAnalysisManager &Analyses, const Options &Opts,
                 ModuleProgress &Progress);

/// Gives a remark for each of these loops. Their nests keep their verdicts.
void announceScouts(llvm::ArrayRef<llvm::Loop *> Scouted,
                    llvm::FunctionAnalysisManager &Analyses,
                    ModuleProgress &Progress);

} // namespace facet

#endif
