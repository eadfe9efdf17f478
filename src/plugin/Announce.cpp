#include "plugin/Announce.h"

#include "report/Graph.h"
#include "report/Record.h"

#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace facet {
namespace {

/// A nest that is inlined in several places speaks once for each outcome.
void announce(const Verdict &V, OptimizationRemarkEmitter &Remarks,
              const Options &Opts, ModuleProgress &Progress) {
  if (const DILocation *Place = placeOf(*V.Nest))
    if (!Progress.Said
             .emplace(Place->getFile(), Place->getLine(), Place->getColumn(),
                      V.message())
             .second)
      return;
  emitRemark(V, Remarks);
  if (!Opts.Record.empty())
    appendRecord(V, Opts.Record);
  if (Opts.Trace)
    embedRecord(V);
}

} // namespace

void announceAll(Function &Fn, const std::vector<Verdict> &All,
                 FunctionAnalysisManager &Analyses, const Options &Opts,
                 ModuleProgress &Progress) {
  for (const Verdict *V : chooseVerdicts(All))
    announce(*V, Analyses.getResult<OptimizationRemarkEmitterAnalysis>(Fn),
             Opts, Progress);
  if (Opts.Dot && !Fn.isDeclaration())
    writeGraph(Fn, All);
}

void announceScouts(ArrayRef<llvm::Loop *> Scouted,
                    FunctionAnalysisManager &Analyses,
                    ModuleProgress &Progress) {
  for (llvm::Loop *L : Scouted)
    announce({L,
              std::nullopt,
              {"prefetched its rows"},
              {"they outgrow the second cache, and timing shows a gain"},
              {"a copy of its loops waits less for memory"}},
             Analyses.getResult<OptimizationRemarkEmitterAnalysis>(
                 *L->getHeader()->getParent()),
             Options(), Progress);
}

} // namespace facet
