// Registers the options and the passes.

#include "detect/OffLimits.h"
#include "detect/Steering.h"
#include "emit/Boxes.h"
#include "emit/Emit.h"
#include "emit/Repeats.h"
#include "emit/Runtime.h"
#include "plugin/Announce.h"
#include "plugin/Nests.h"
#include "plugin/Printer.h"
#include "plugin/Shortcuts.h"
#include "plugin/Target.h"
#include "scout/Scouts.h"
#include "support/NamePatterns.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"

#include <cstdlib>
#include <mutex>

using namespace llvm;

namespace facet {
namespace {

/// An option modifier that lists the values of an option that names them.
struct Choices {
  template <typename Option> void apply(Option &) const {}
  void apply(cl::opt<Granularity> &Option) const {
    for (auto [N, Name] : enumerate(GranularityNames))
      Option.getParser().addLiteralOption(Name, Granularity(N), "");
  }
};

#define FACET_OPTION(TYPE, FIELD, NAME, DEFAULT, HELP)                         \
  cl::opt<TYPE> FIELD##Flag("facet-" NAME, cl::desc(HELP), cl::init(DEFAULT),  \
                            Choices());
#include "support/Options.def"
#undef FACET_OPTION

Options optionsFromFlags() {
  Options Opts;
#define FACET_OPTION(TYPE, FIELD, NAME, DEFAULT, HELP) Opts.FIELD = FIELD##Flag;
#include "support/Options.def"
#undef FACET_OPTION
  if (!parseSizes(Opts.TileSizes))
    reportFatalUsageError("-facet-tile-sizes needs whole numbers with commas "
                          "between, as in 32,32,256");
  for (const auto *Flag : {&OnlyFunctionsFlag, &IgnoredFunctionsFlag})
    if (std::optional<std::string> Fault = faultInPatterns(*Flag))
      reportFatalUsageError("-" + Flag->ArgStr + ": " + *Fault);
  return Opts;
}

struct SteeringPass : PassInfoMixin<SteeringPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &Modules) {
    FunctionAnalysisManager &Analyses =
        Modules.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    Options Opts = optionsFromFlags();
    bool Changed = false;
    for (Function &Fn : M)
      Changed |= !Fn.isDeclaration() && markSteeredLoops(Fn, Analyses, Opts);
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

void carryOut(Function &Fn, Changes Made, FunctionAnalysisManager &Analyses,
              const Options &Opts) {
  if (!Made.addCode() && Made.Idle.empty())
    return;
  for_each(Made.Boxed, cutIntoBoxes);
  AllocaInst *State =
      Made.Convoys.empty() ? nullptr : callSurveys(Made.Convoys, Opts);
  install(Fn, Made.Replacements, Opts);
  for_each(Made.Idle, removeBoxing);
  if (State)
    addTurns(Made.Convoys, *State, Made.Replacements);
  mergeRepeats(std::move(Made.Replacements));
  Analyses.invalidate(Fn, PreservedAnalyses::none());
}

struct FacetPass : PassInfoMixin<FacetPass> {
  bool IsBeforeLink = false;
  /// Whether LLVM's vectoriser and then ScoutingPass are to follow, and nothing
  /// else: a link would fold constants into a nest, but not into its scout.
  bool MayScout = false;

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Modules) const {
    FunctionAnalysisManager &Analyses =
        Modules.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    Options Opts = optionsFromFlags();
    Opts.IsBeforeLink = IsBeforeLink;
    Opts.Scouts &= MayScout;
    for (Function &Fn : M)
      printModels(Fn, Analyses, Opts);
    ModuleProgress Progress;
    Progress.Plans.load(Opts, M.getContext());
    SmallVector<std::pair<Function *, Changes>, 0> All;
    for (Function *Fn : to_vector(make_pointer_range(M))) {
      if (Changes Made = optimise(*Fn, Analyses, Opts, Progress);
          !Made.addCode())
        carryOut(*Fn, std::move(Made), Analyses, Opts);
      else
        All.emplace_back(Fn, std::move(Made));
      Progress.Plans.finish(*Fn);
    }
    if (All.empty())
      return PreservedAnalyses::all();
    for (auto &[Fn, Made] : All)
      carryOut(*Fn, std::move(Made), Analyses, Opts);
    assert(!verifyModule(M, &errs()));
    // The linker has no plugin to ask isWorthRunning, and this keeps LLVM's
    // vectorisers away there.
    for (Function &Fn : M)
      if (IsBeforeLink && Fn.hasFnAttribute(FastMark))
        Fn.addFnAttr(Attribute::NoImplicitFloat);
    linkRuntime(M);
    skipBackEndPasses(M);
    // This keeps what GlobalsAA knows, which the functions without a fast
    // version need; see hideStatics.
    return PreservedAnalyses::none();
  }
};

struct ScoutingPass : PassInfoMixin<ScoutingPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &Modules) {
    FunctionAnalysisManager &Analyses =
        Modules.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    Options Opts = optionsFromFlags();
    ModuleProgress Progress;
    bool Changed = false;
    for (Function *Fn : to_vector(make_pointer_range(M)))
      if (awaitsScouts(*Fn) && !howOffLimits(*Fn))
        if (auto Targets = describeTargets(*Fn, Analyses, Opts);
            !Targets.empty()) {
          announceScouts(addScouts(*Fn, Analyses, Targets.back(), Opts),
                         Analyses, Progress);
          Changed = true;
        }
    if (!Changed)
      return PreservedAnalyses::all();
    assert(!verifyModule(M, &errs()));
    linkRuntime(M);
    return PreservedAnalyses::none();
  }
};

struct SkippingPass : PassInfoMixin<SkippingPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &Modules) {
    FunctionAnalysisManager &Analyses =
        Modules.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    Options Opts = optionsFromFlags();
    ModuleProgress Progress;
    for (Function &Fn : M)
      skip(Fn, "at a level other than -O2 and -O3", Analyses, Opts, Progress);
    return PreservedAnalyses::all();
  }
};

struct PrinterPass : PassInfoMixin<PrinterPass> {
  static PreservedAnalyses run(Function &Fn,
                               FunctionAnalysisManager &Analyses) {
    Options Opts = optionsFromFlags();
    Opts.PrintScops = true;
    printModels(Fn, Analyses, Opts);
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

constexpr StringRef PrinterName = "print<facet-scops>";

bool runsAt(OptimizationLevel Level) {
  return Level == OptimizationLevel::O2 || Level == OptimizationLevel::O3;
}

/// rustc reads LLVM's options before it loads plugins, so facet-rustc passes
/// ours in the environment.
void readOptionsOfRustc() {
  const char *Variable = "FACET_RUSTC_OPTIONS", *Program = "rustc";
  if (std::getenv(Variable))
    cl::ParseCommandLineOptions(1, &Program, "", nullptr, nullptr, Variable);
}

void registerPass(PassBuilder &Builder) {
  static std::once_flag Once;
  std::call_once(Once, readOptionsOfRustc);
  if (PassInstrumentationCallbacks *Hooks =
          Builder.getPassInstrumentationCallbacks())
    skipOptimiserPasses(*Hooks);
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level) {
        if (runsAt(Level))
          Passes.addPass(SteeringPass());
      });
  Builder.registerOptimizerEarlyEPCallback([](ModulePassManager &Passes,
                                              OptimizationLevel Level,
                                              ThinOrFullLTOPhase Phase) {
    if (runsAt(Level))
      Passes.addPass(
          FacetPass{.IsBeforeLink = Phase != ThinOrFullLTOPhase::None,
                    .MayScout = Phase == ThinOrFullLTOPhase::None});
    else
      Passes.addPass(SkippingPass());
  });
  Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes,
                                             OptimizationLevel Level,
                                             ThinOrFullLTOPhase) {
    if (runsAt(Level))
      Passes.addPass(ScoutingPass());
  });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == "facet")
          Passes.addPass(FacetPass());
        if (Name == PrinterName)
          Passes.addPass(createModuleToFunctionPassAdaptor(PrinterPass()));
        return Name == "facet" || Name == PrinterName;
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name == PrinterName)
          Passes.addPass(PrinterPass());
        return Name == PrinterName;
      });
}

} // namespace
} // namespace facet

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Facet", FACET_VERSION, facet::registerPass};
}
