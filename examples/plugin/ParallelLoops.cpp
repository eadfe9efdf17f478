// Prints Facet's model of each function, and says which loops are parallel.

#include "facet/ModelAnalysis.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace {

struct ParallelLoops : PassInfoMixin<ParallelLoops> {
  static PreservedAnalyses run(Function &Fn,
                               FunctionAnalysisManager &Analyses) {
    const facet::FunctionModel &Model =
        Analyses.getResult<facet::ModelAnalysis>(Fn);
    outs() << Fn.getName() << ":\n";
    for (const facet::ModelRegion &Region : Model.Regions) {
      for (const facet::ModelStatement &Statement : Region.Statements) {
        outs() << "  runs " << Statement.Domain << '\n';
        for (const facet::ModelAccess &Access : Statement.Accesses)
          outs() << (Access.Kind == facet::ModelAccess::Read ? "    reads "
                                                             : "    writes ")
                 << Access.Relation << '\n';
      }
      outs() << "  flow " << Region.Flow << '\n';
    }
    for (const Loop *L :
         Analyses.getResult<LoopAnalysis>(Fn).getLoopsInPreorder())
      outs() << "  the loop at depth " << L->getLoopDepth()
             << (Model.isParallel(*L) ? " is parallel\n" : " is serial\n");
    return PreservedAnalyses::all();
  }
};

void registerPass(PassBuilder &Builder) {
  Builder.registerAnalysisRegistrationCallback(
      [](FunctionAnalysisManager &Analyses) {
        Analyses.registerPass([] { return facet::ModelAnalysis(); });
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "parallel-loops")
          Passes.addPass(ParallelLoops());
        return Name == "parallel-loops";
      });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ParallelLoops", "1", registerPass};
}
