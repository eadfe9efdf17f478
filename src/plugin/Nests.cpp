// Walks over a function's nests: sends each through the pipeline, falls back to
// smaller regions where it is refused, and gives each its verdict.

#include "plugin/Nests.h"

#include "detect/Steering.h"
#include "emit/Install.h"
#include "emit/Runtime.h"
#include "normalise/Normalise.h"
#include "plugin/Pipeline.h"
#include "plugin/Target.h"
#include "polly/Jscop.h"
#include "report/Graph.h"
#include "report/Listing.h"
#include "report/Record.h"
#include "report/Summary.h"
#include "support/Files.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace facet {
namespace {

class Optimiser {
public:
  Optimiser(Function &Fn, FunctionAnalysisManager &Analyses, const Machine &Hw,
            const Options &Opts, ModuleProgress &Progress)
      : Analyses(Analyses), Hw(Hw), Opts(Opts), Progress(Progress),
        Loops(Analyses.getResult<LoopAnalysis>(Fn)),
        Libraries(Analyses.getResult<TargetLibraryAnalysis>(Fn)) {
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&Fn))
      if (Loops.isLoopHeader(Block))
        InOrder.push_back(Loops.getLoopFor(Block));
    // LLVM's copies of a nest for empty loops must not claim what follows it.
    stable_sort(InOrder, [](const llvm::Loop *A, const llvm::Loop *B) {
      return heightOf(*A) > heightOf(*B);
    });
    // There may be no kernel to ask under -ffreestanding. In the IR, only its
    // lack of unwind tables tells it from -fno-builtin.
    if (Fn.hasFnAttribute("no-builtins") && !Fn.hasUWTable())
      this->Opts.ScratchLimit = 0;
    this->Opts.Parallel &= canStartThreads(*Fn.getParent());
  }

  /// Tries the nests directly inside Parent, or the outermost if it is null.
  void visit(const llvm::Loop *Parent, const Refusal *Inherited) {
    for (llvm::Loop *L : InOrder)
      if (L->getParentLoop() == Parent && heightOf(*L) > 1 && !isFallback(*L) &&
          !Taken.Blocks.contains(L->getHeader()))
        visitNest(*L, Inherited);
  }

  std::vector<Replacement> Replacements;
  std::vector<Verdict> Verdicts;

private:
  void visitNest(llvm::Loop &L, const Refusal *Inherited) {
    std::optional<Refusal> Refused;
    try {
      if (std::optional<Refusal> Off = turnedOff(L, Opts))
        throw *Off;
      Region Alone = regionOf(L, Libraries), Run = Alone, Longer = Alone;
      while (extendRegion(Longer, Loops, Libraries) &&
             !turnedOff(*Longer.Loops.back(), Opts) &&
             none_of(Longer.Blocks,
                     [&](BasicBlock *B) { return Taken.Blocks.contains(B); }))
        Run = Longer;
      if ((Opts.Export || Opts.Import) && (exchange(Run) || exchange(Alone)))
        return;
      if (Run.Loops.size() > 1) {
        std::optional<Refusal> Together = attempt(Run);
        if (!Together)
          return;
        if (Together->kind() == RefusalKind::Bug)
          Verdicts.push_back({&L, Together});
      }
      Refused = attempt(Alone);
    } catch (const Refusal &R) {
      Refused = R;
    }
    if (!Refused)
      return;
    // An obstacle in an inner nest has been reported with the outer.
    if (!Inherited || Inherited->Reason != Refused->Reason ||
        Inherited->Line != Refused->Line || Refused->kind() == RefusalKind::Bug)
      Verdicts.push_back({&L, Refused});
    if (Refused->Reason != Why::NoGain && Refused->Reason != Why::LittleWork)
      visit(&L, &*Refused);
  }

  std::optional<Refusal> attempt(const Region &R) {
    if (Progress.Transformed >= Opts.BisectLimit)
      return Refusal{Why::PastBisectLimit};
    if (Opts.FunctionBudget == 0)
      return Refusal{Why::OverFunctionBudget};
    bool IsShort = Opts.FunctionBudget < Opts.Budget;
    IslContext Isl(std::min(Opts.Budget, Opts.FunctionBudget));
    Work W = start(R);
    std::optional<Plan> P;
    std::optional<Refusal> Refused = refusalFrom(Isl, [&] {
      P = plan(W, Isl.get());
      replace(W, *P);
    });
    Opts.FunctionBudget -=
        std::min<unsigned long>(Isl.used(), Opts.FunctionBudget);
    if (!Refused) {
      addVerdicts(W, *P, Isl);
      return std::nullopt;
    }
    if (Refused->Reason == Why::OverBudget && IsShort)
      return Refusal{Why::OverFunctionBudget};
    // What follows from an opaque loop is best explained by that loop.
    if (W.Table.Obstacle && Refused->kind() != RefusalKind::Bug &&
        Refused->Reason != Why::UnknownExtent)
      return W.Table.Obstacle;
    return Refused;
  }

  Work start(const Region &R) {
    return {R, Analyses, Hw, Opts, Taken, Progress.Plans};
  }

  void replace(Work &W, const Plan &P) {
    StringRef Name = W.Copy->original().getName();
    DebugLoc Place = placeOf(*W.R.Loops.front());
    FastVersion Fast = generate(W, P);

    if (++Progress.Transformed == Opts.BisectLimit)
      errs() << "facet: nest " << Progress.Transformed
             << ", the last to be transformed, is in " << demangle(Name)
             << (Place ? " at line " + std::to_string(Place.getLine()) : "")
             << "\n";
    Taken.Blocks.insert_range(W.R.Blocks);
    for (const Clone::Argument &A : W.Copy->arguments())
      Taken.Arguments[A.Original].push_back(W.R.entry());
    Replacements.push_back({W.R, std::move(W.Copy), Fast, Place});
  }

  /// Explaining has a budget of its own, so that it cannot change the code.
  void addVerdicts(const Work &W, const Plan &P, IslContext &Isl,
                   const std::string &GivenIn = "") {
    for (auto [Nest, L] : enumerate(W.R.Loops)) {
      if (heightOf(*L) == 1)
        continue;
      Verdict &V = Verdicts.emplace_back(Verdict{L});
      V.Steps = GivenIn.empty()
                    ? summarise(P, Nest)
                    : std::vector{"followed the schedule in " + GivenIn};
      Isl.renew(Options().Budget);
      refusalFrom(Isl, [&] {
        V.Conditions = conditionsOf(P);
        if (Opts.Record.empty())
          return;
        V.PlanText = W.PlanText;
        V.Listing = listingOf(P, W.Words);
        V.Slices = slicesOf(P, W.D, Nest, W.Words);
      });
    }
  }

  /// Exports or imports the region, unless a larger one has been. Returns
  /// whether an edited file has decided its code.
  bool exchange(const Region &R) {
    if (any_of(R.Blocks, [&](BasicBlock *B) { return Exchanged.contains(B); }))
      return false;
    IslContext Isl(Opts.Budget);
    Work W = start(R);
    std::optional<Model> M;
    if (refusalFrom(Isl, [&] { M = normaliseScalars(liftCopy(W, Isl.get())); }))
      return false;
    Exchanged.insert_range(R.Blocks);

    // A schedule with many divisions costs more than any of Facet's own.
    Isl.renew(Opts.Budget * 4UL);
    LLVMContext &Context = R.entry()->getContext();
    SmallString<128> Path(Opts.JscopFolder);
    std::optional<Plan> P;
    std::optional<Refusal> Refused = refusalFrom(Isl, [&] {
      Spelling Names(R, *W.Copy, W.Table, *M);
      sys::path::append(Path, Names.FileName);
      if (Opts.Export)
        writeFile(Path, exportJscop(*M, Names), Context);
      Path += Opts.JscopSuffix.empty() ? "" : "." + Opts.JscopSuffix;
      try {
        if (auto When =
                Opts.Import ? importJscop(Path, *M, Names) : std::nullopt)
          replace(W, P.emplace(planFromTimes(W, *M, *When)));
      } catch (const JscopFault &Fault) {
        if (Isl.isSpent())
          throw Refusal{Why::OverBudget};
        Context.emitError(Path + ": " + Fault.Field +
                          (Fault.Field.empty() ? "" : " ") + Fault.Problem);
      }
    });
    if (Refused)
      Context.emitError(Path + ": cannot be used, as " + Refused->explain());
    else if (P)
      addVerdicts(W, *P, Isl, std::string(Path));
    return P && !Refused;
  }

  FunctionAnalysisManager &Analyses;
  const Machine &Hw;
  /// With what is left of the function's budget.
  Options Opts;
  ModuleProgress &Progress;
  const LoopInfo &Loops;
  const TargetLibraryInfo &Libraries;
  std::vector<llvm::Loop *> InOrder;
  Claims Taken;
  SmallPtrSet<const BasicBlock *, 32> Exchanged;
};

/// UndefinedBehaviorSanitizer leaves no attribute, only its calls.
bool hasUndefinedBehaviourChecks(const Function &Fn) {
  return any_of(instructions(Fn), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return Callee && (Callee->getName().starts_with("__ubsan_") ||
                      Callee->getIntrinsicID() == Intrinsic::ubsantrap);
  });
}

bool isOffLimits(const Function &Fn) {
  return hasUndefinedBehaviourChecks(Fn) || Fn.hasOptNone() ||
         Fn.hasOptSize() || Fn.hasFnAttribute("facet-done") ||
         Fn.isPresplitCoroutine() || Fn.hasGC() ||
         Fn.callsFunctionThatReturnsTwice() ||
         any_of(
             ArrayRef({Attribute::StrictFP, Attribute::Naked,
                       Attribute::NoImplicitFloat, Attribute::SanitizeAddress,
                       Attribute::SanitizeHWAddress, Attribute::SanitizeMemory,
                       Attribute::SanitizeThread, Attribute::SanitizeMemTag,
                       Attribute::SanitizeType, Attribute::SanitizeRealtime,
                       Attribute::SanitizeNumericalStability}),
             [&](Attribute::AttrKind Kind) { return Fn.hasFnAttribute(Kind); });
}

std::optional<Machine> machineFor(Function &Fn,
                                  FunctionAnalysisManager &Analyses,
                                  const Options &Opts) {
  // A nest has at least two blocks, between an entry and an exit.
  if (Fn.size() < 4 || isOffLimits(Fn) ||
      all_of(Analyses.getResult<LoopAnalysis>(Fn),
             [](const llvm::Loop *L) { return L->isInnermost(); }))
    return std::nullopt;
  return describeTarget(Fn, Analyses, Opts);
}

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

bool optimise(Function &Fn, FunctionAnalysisManager &Analyses,
              const Options &Opts, ModuleProgress &Progress) {
  std::optional<Machine> Hw = machineFor(Fn, Analyses, Opts);
  if (!Hw) {
    if (Opts.Dot && !Fn.isDeclaration())
      writeGraph(Fn, {});
    return false;
  }
  Optimiser Nests(Fn, Analyses, *Hw, Opts, Progress);
  Nests.visit(nullptr, nullptr);
  for (const Verdict *V : chooseVerdicts(Nests.Verdicts))
    announce(*V, Analyses.getResult<OptimizationRemarkEmitterAnalysis>(Fn),
             Opts, Progress);
  if (Opts.Dot)
    writeGraph(Fn, Nests.Verdicts);
  if (Nests.Replacements.empty())
    return false;
  install(Fn, Nests.Replacements, Opts);
  assert(!verifyModule(*Fn.getParent(), &errs()));
  return true;
}

} // namespace facet
