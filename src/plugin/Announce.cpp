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

} // namespace facet
