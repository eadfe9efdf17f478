#include "plugin/Pipeline.h"

#include "depend/Verify.h"
#include "detect/Specialise.h"
#include "detect/Steering.h"
#include "emit/Install.h"
#include "map/Baseline.h"
#include "map/Map.h"
#include "normalise/Normalise.h"
#include "plugin/Target.h"
#include "report/Summary.h"
#include "report/Verdict.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace facet {
namespace {

class Optimiser {
public:
  Optimiser(Function &Fn, FunctionAnalysisManager &Analyses, const Machine &Hw,
            const Options &Opts, unsigned &Transformed)
      : Analyses(Analyses), Hw(Hw), Opts(Opts), Transformed(Transformed),
        Loops(Analyses.getResult<LoopAnalysis>(Fn)),
        Libraries(Analyses.getResult<TargetLibraryAnalysis>(Fn)) {
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&Fn))
      if (Loops.isLoopHeader(Block))
        InOrder.push_back(Loops.getLoopFor(Block));
    // LLVM's copies of a nest for empty loops must not claim what follows it.
    stable_sort(InOrder, [](const llvm::Loop *A, const llvm::Loop *B) {
      return heightOf(*A) > heightOf(*B);
    });
    if (!Libraries.has(LibFunc_malloc) || !Libraries.has(LibFunc_free))
      this->Opts.ScratchLimit = 0;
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
      if (Run.Loops.size() > 1 && !attempt(Run))
        return;
      Refused = attempt(Alone);
    } catch (const Refusal &R) {
      Refused = R;
    }
    if (!Refused)
      return;
    // An obstacle in an inner nest has been reported with the outer.
    if (!Inherited || Inherited->Reason != Refused->Reason ||
        Inherited->Line != Refused->Line)
      Verdicts.push_back({L.getStartLoc(), L.getHeader(), {}, Refused});
    if (Refused->Reason != Why::NoGain && Refused->Reason != Why::LittleWork)
      visit(&L, &*Refused);
  }

  std::optional<Refusal> attempt(const Region &R) {
    if (Transformed >= Opts.BisectLimit)
      return Refusal{Why::PastBisectLimit};
    if (Opts.FunctionBudget == 0)
      return Refusal{Why::OverFunctionBudget};
    bool IsShort = Opts.FunctionBudget < Opts.Budget;
    IslContext Isl(std::min(Opts.Budget, Opts.FunctionBudget));
    SideTable Table;
    std::optional<Refusal> Refused =
        refusalFrom(Isl, [&] { transform(R, Table, Isl.get()); });
    Opts.FunctionBudget -=
        std::min<unsigned long>(Isl.used(), Opts.FunctionBudget);
    if (Refused && Refused->Reason == Why::OverBudget && IsShort)
      return Refusal{Why::OverFunctionBudget};
    // What follows from an opaque loop is best explained by that loop.
    if (Refused && Table.Obstacle && Refused->kind() != RefusalKind::Bug &&
        Refused->Reason != Why::UnknownExtent)
      return Table.Obstacle;
    return Refused;
  }

  void transform(const Region &R, SideTable &Table, isl::ctx Isl) {
    if (Hw.HasOrderedSums)
      screenFusedSums(R);
    auto Copy = std::make_unique<Clone>(R, Analyses, Clone::ToOptimise, Taken);
    specialise(*Copy, Opts);

    Model M = lift(*Copy, Opts, Table, Isl);
    assert(!verifyFunction(Copy->function(), &errs()));
    if (R.Loops.size() > 1 && !mayFuseNests(M))
      throw Refusal{Why::NoGain};
    M = normalise(std::move(M));
    Dependences D = findDependences(M);
    std::vector<Profile> Source = profileSource(M, D);
    if (splitBorders(M))
      D = findDependences(M);
    Variables Vars;
    Schedule S = chooseSchedule(M, D, Hw, Opts, Vars);
    if (R.Loops.size() > 1 && !fusesNests(M, S))
      throw Refusal{Why::NoGain};
    Plan P = mapToMachine(M, Source, S, Hw, Opts, Vars);
    if (Opts.PrintPlan)
      errs() << "facet: plan for " << Copy->original().getName() << "\n"
             << toString(M) << toString(P);
    verify(P);
    DebugLoc Place = R.Loops.front()->getStartLoc();
    FastVersion Fast = emit(*Copy, P, Table, Hw, Opts.ScratchLimit, Place);

    for (auto [Nest, L] : enumerate(R.Loops))
      if (heightOf(*L) > 1)
        Verdicts.push_back(
            {L->getStartLoc(), L->getHeader(), summarise(P, Nest)});
    if (++Transformed == Opts.BisectLimit)
      errs() << "facet: nest " << Transformed
             << ", the last to be transformed, is in "
             << demangle(Copy->original().getName())
             << (Place ? " at line " + std::to_string(Place.getLine()) : "")
             << "\n";
    Taken.Blocks.insert_range(R.Blocks);
    for (const Clone::Argument &A : Copy->arguments())
      Taken.Arguments[A.Original].push_back(R.entry());
    Replacements.push_back({R, std::move(Copy), Fast, Place});
  }

  FunctionAnalysisManager &Analyses;
  const Machine &Hw;
  /// With what is left of the function's budget.
  Options Opts;
  unsigned &Transformed;
  const LoopInfo &Loops;
  const TargetLibraryInfo &Libraries;
  std::vector<llvm::Loop *> InOrder;
  Claims Taken;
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

} // namespace

bool optimise(Function &Fn, FunctionAnalysisManager &Analyses,
              const Options &Opts, unsigned &Transformed) {
  // A nest has at least two blocks, between an entry and an exit.
  if (Fn.size() < 4 || isOffLimits(Fn) ||
      all_of(Analyses.getResult<LoopAnalysis>(Fn),
             [](const llvm::Loop *L) { return L->isInnermost(); }))
    return false;
  std::optional<Machine> Hw = describeTarget(Fn, Analyses, Opts);
  if (!Hw)
    return false;
  Optimiser Nests(Fn, Analyses, *Hw, Opts, Transformed);
  Nests.visit(nullptr, nullptr);
  emitRemarks(Nests.Verdicts,
              Analyses.getResult<OptimizationRemarkEmitterAnalysis>(Fn));
  if (Nests.Replacements.empty())
    return false;
  install(Fn, Nests.Replacements, Opts);
  assert(!verifyModule(*Fn.getParent(), &errs()));
  return true;
}

} // namespace facet
