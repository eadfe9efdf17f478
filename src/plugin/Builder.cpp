#include "plugin/Builder.h"

#include "canonicalise/Canonicalise.h"
#include "detect/Candidates.h"
#include "detect/Steering.h"
#include "emit/Runtime.h"
#include "plugin/Convoys.h"
#include "report/Listing.h"
#include "report/Summary.h"

#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace facet {

Builder::Builder(Function &Fn, FunctionAnalysisManager &Analyses,
                 ArrayRef<Machine> Targets, Options With,
                 ModuleProgress &Progress)
    : Opts(std::move(With)), Analyses(Analyses), Targets(Targets),
      Progress(Progress), Vectorised(Fn, Analyses) {
  // There may be no kernel to ask under -ffreestanding. In the IR, only its
  // lack of unwind tables tells it from -fno-builtin.
  if (Fn.hasFnAttribute("no-builtins") && !Fn.hasUWTable())
    Opts.ScratchLimit = 0;
  Opts.Race &= Opts.ScratchLimit > 0;
  Opts.Parallel &= canStartThreads(*Fn.getParent());
}

Work Builder::start(const Region &R, const Options &With) {
  Work W{R, Analyses, Targets.front(), With, Taken, Progress.Plans, Vectorised};
  if (R.IsGang)
    W.InnerNests = Gains;
  return W;
}

void Builder::addVariant(Replacement &To, const Work &Like, const Machine &Hw,
                         Planner MakePlan) {
  Options Quiet = Opts;
  Quiet.PrintPlan = false;
  Quiet.Record.clear();
  IslContext Isl(Opts.Budget);
  Work W{To.Original,    Analyses,   Hw,        Quiet,           Taken,
         Progress.Plans, Vectorised, Like.Case, Like.IsExchanged};
  W.InnerNests = Like.InnerNests;
  std::optional<Refusal> Refused = refusalFrom(Isl, [&] {
    Plan P = MakePlan(W, Isl.get());
    Isl.renew(Opts.Budget);
    FastVersion Fast = generate(W, P);
    if (W.Copy->function().getFunctionType() !=
        To.copy().function().getFunctionType())
      throw Refusal{Why::Bug, "two versions take different arguments"};
    To.Variants.push_back({std::move(W.Copy), Fast, Hw.Level});
    Estimates.push_back(estimateOf(P, Hw));
  });
  if (Refused && Refused->kind() == RefusalKind::Bug)
    Verdicts.push_back({To.Original.Loops.front(), Refused});
}

void Builder::replace(Work &W, const Plan &P, Planner MakePlan) {
  FastVersion Fast = generate(W, P);
  if (!isReplaced(W.R))
    Replacements.push_back({W.R, placeOf(*W.R.Loops.front())});
  if (W.Given || W.IsExchanged || Opts.Parallel || isForced(*W.R.Loops.front()))
    Reserved.insert_range(W.R.Loops);
  for (const llvm::Loop *L : W.R.Loops)
    if (double &Gain = Gains[L->getHeader()]; P.Cycles > 0)
      Gain = std::max(Gain, P.SourceCycles / P.Cycles);
  if (beatsConvoy(P, W.R.Loops.size()))
    FarFaster.insert_range(W.R.Loops);
  Replacement &New = Replacements.back();
  New.Variants.push_back({std::move(W.Copy), Fast, W.Hw.Level});
  Estimates = {estimateOf(P, W.Hw)};
  for (const Machine &Hw : Targets.drop_front())
    addVariant(New, W, Hw, MakePlan);
  std::ranges::stable_sort(New.Variants, std::greater(), [](const Variant &V) {
    return std::pair(V.Level, boldnessOf(guessOf(V.Copy->Case)));
  });
}

bool Builder::isReplaced(const Region &R) const {
  return !Replacements.empty() && Replacements.back().Original.Loops == R.Loops;
}

void Builder::count(const llvm::Loop &First) {
  DebugLoc Place = placeOf(First);
  if (++Progress.Transformed == Opts.BisectLimit)
    errs() << "facet: nest " << Progress.Transformed
           << ", the last to be transformed, is in "
           << demangle(First.getHeader()->getParent()->getName())
           << (Place ? " at line " + std::to_string(Place.getLine()) : "")
           << "\n";
}

void Builder::claim(const Replacement &New) {
  Taken.Blocks.insert_range(New.Original.Blocks);
  for (const Clone::Argument &A : New.copy().arguments())
    Taken.Arguments[A.Original].push_back(New.Original.entry());
}

void Builder::addVerdicts(const Work &W, const Plan &P, IslContext &Isl,
                          const std::string &GivenIn) {
  for (auto [Nest, L] : enumerate(W.R.Loops)) {
    if (!isCandidate(*L) && !P.IsGang)
      continue;
    Verdict &V = Verdicts.emplace_back(Verdict{L});
    V.Estimates = Estimates;
    V.Steps = GivenIn.empty()
                  ? summarise(P, Nest)
                  : std::vector{"followed the schedule in " + GivenIn};
    Isl.renew(Options().Budget);
    refusalFrom(Isl, [&] {
      V.Conditions = conditionsOf(P);
      if (DebugLoc First = placeOf(*W.R.Loops.front());
          Nest > 0 && First && !V.Conditions.empty())
        V.Conditions = {"the loop at line " + std::to_string(First.getLine()) +
                        " does, as they share one fast version"};
      if (Opts.Record.empty() || P.IsGang)
        return;
      V.PlanText = W.PlanText;
      V.Listing = listingOf(P, W.Words);
      V.Slices = slicesOf(P, W.D, Nest, W.Words);
    });
  }
}

} // namespace facet
