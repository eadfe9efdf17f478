// Walks over a function's nests: sends each through the pipeline, falls back to
// smaller regions where it is refused, and gives each its verdict.

#include "plugin/Nests.h"

#include "canonicalise/Canonicalise.h"
#include "detect/Candidates.h"
#include "detect/Chunks.h"
#include "detect/Exactness.h"
#include "detect/OffLimits.h"
#include "detect/Runs.h"
#include "detect/Steering.h"
#include "emit/FrameSize.h"
#include "plugin/Announce.h"
#include "plugin/Builder.h"
#include "plugin/Convoys.h"
#include "plugin/Exchange.h"
#include "plugin/Gangs.h"
#include "plugin/Target.h"
#include "scout/Scouts.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace facet {
namespace {

/// With fewer iterations in a call, no register tile is full.
constexpr uint64_t LeastChunk = 16;

class Optimiser : public Builder {
public:
  Optimiser(Function &Fn, FunctionAnalysisManager &Analyses,
            ArrayRef<Machine> Targets, const Options &Opts,
            ModuleProgress &Progress)
      : Builder(Fn, Analyses, Targets, Opts, Progress),
        Loops(Analyses.getResult<LoopAnalysis>(Fn)),
        Dominators(Analyses.getResult<DominatorTreeAnalysis>(Fn)),
        Libraries(Analyses.getResult<TargetLibraryAnalysis>(Fn)) {
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&Fn))
      if (Loops.isLoopHeader(Block))
        InOrder.push_back(Loops.getLoopFor(Block));
    // LLVM's copies of a nest for empty loops must not claim what follows it.
    stable_sort(InOrder, [](const llvm::Loop *A, const llvm::Loop *B) {
      return heightOf(*A) > heightOf(*B);
    });
  }

  /// Tries the nests directly inside Parent, or the outermost if it is null.
  void visit(const llvm::Loop *Parent, const Refusal *Inherited) {
    for (llvm::Loop *L : InOrder)
      if (L->getParentLoop() == Parent && isCandidate(*L) && !isFallback(*L) &&
          !Taken.Blocks.contains(L->getHeader()))
        visitNest(*L, Inherited);
  }

  /// Tries as gangs the loops that are left, of those that are wanted.
  void addGangs(Function &Fn,
                function_ref<bool(const llvm::Loop &)> IsWanted = nullptr) {
    auto Admits = [&](const llvm::Loop &L) {
      return (!IsWanted || IsWanted(L)) && mayBeGang(L);
    };
    Options Forced = Opts;
    Forced.ProcessUnprofitable = true;
    auto Start = [&](const Region &R) {
      return start(R, isForced(*R.Loops.front()) ? Forced : Opts);
    };
    for (const Region &R : chooseGangs(Fn, Analyses, Start, Admits, Verdicts)) {
      llvm::Loop &L = *R.Loops.front();
      SaveAndRestore Forcing(Opts.ProcessUnprofitable,
                             Opts.ProcessUnprofitable || isForced(L));
      std::optional<Refusal> Refused = attempt(R);
      if (!Refused)
        erase_if(Verdicts, [&](const Verdict &V) {
          return L.contains(V.Nest) && V.Refused &&
                 V.Refused->kind() != RefusalKind::Bug;
        });
      else if (Refused->kind() == RefusalKind::Bug)
        Verdicts.push_back({&L, Refused});
    }
  }

  /// Lets the nests that have gained little take turns.
  std::vector<Convoy> findConvoys(Function &Fn) {
    auto MayJoin = [&](const llvm::Loop &L) {
      return !turnedOff(L, Opts) && !isFallback(L) &&
             (Opts.PreferConvoys ||
              (!FarFaster.contains(&L) && !Opts.ProcessUnprofitable)) &&
             none_of(L.getLoopsInPreorder(), [&](const llvm::Loop *Inner) {
               return isBoxing(*Inner) || Reserved.contains(Inner);
             });
    };
    auto Counts = [&](const llvm::Loop &First) {
      if (Progress.Transformed >= Opts.BisectLimit)
        return false;
      count(First);
      return true;
    };
    return chooseConvoys(Fn, Analyses, Targets.back().ofSource(), Opts,
                         {Taken, Replacements, MayJoin, Counts}, Verdicts);
  }

  /// Orders scouts for the source's loops that are still likely to run.
  void orderScouts(Function &Fn) {
    // A bisection counts nests, and a scout is none.
    if (!Opts.Scouts || !Opts.Race || frameLimitOf(Fn) ||
        Opts.BisectLimit != Options().BisectLimit)
      return;
    auto MayRun = [&](const llvm::Loop &L) {
      return !turnedOff(L, Opts) && none_of(FarFaster, [&](llvm::Loop *Nest) {
        return Nest->contains(&L);
      }) && none_of(Verdicts, [&](const Verdict &V) {
        return V.Nest->contains(&L) && V.Refused &&
               V.Refused->Reason == Why::LittleWork;
      });
    };
    facet::orderScouts(Loops, Analyses.getResult<ScalarEvolutionAnalysis>(Fn),
                       MayRun);
  }

private:
  void visitNest(llvm::Loop &L, const Refusal *Inherited) {
    // The loops over OpenMP's chunks and over boxes are none of the user's.
    if (isBoxing(L) || chunkTakenBy(L, Loops, Dominators))
      return visit(&L, Inherited);
    SaveAndRestore Forcing(Opts.ProcessUnprofitable,
                           Opts.ProcessUnprofitable || isForced(L));
    std::optional<Refusal> Refused;
    try {
      if (std::optional<Refusal> Off = turnedOff(L, Opts))
        throw *Off;
      if (auto Chunk = L.getParentLoop() && !Opts.ProcessUnprofitable
                           ? chunkTakenBy(*L.getParentLoop(), Loops, Dominators)
                           : std::nullopt;
          Chunk && *Chunk < LeastChunk)
        throw Refusal{Why::SmallChunks, std::to_string(*Chunk)};
      if (!Opts.ProcessUnprofitable && heightOf(L) > 1 && reducesWindow(L))
        throw Refusal{Why::LittleWork};
      auto Admits = [&](const Region &R) {
        return !turnedOff(*R.Loops.back(), Opts) &&
               !isBoxing(*R.Loops.back()) &&
               isForced(*R.Loops.back()) == isForced(L) &&
               none_of(R.Blocks,
                       [&](BasicBlock *B) { return Taken.Blocks.contains(B); });
      };
      RunFinder Runs{Loops, Dominators, Libraries, Admits};
      // A JSCoP file describes all paths of its region.
      bool Exchanges = Opts.Export || Opts.Import;
      Region Alone =
          Exchanges ? regionOf(L, Libraries) : usualPathsOf(L, Libraries);
      Region Run = Alone.RareCall ? Alone : Runs.sureRunFrom(Alone);
      if (Exchanges &&
          (Files.decide(Runs.longestRunFrom(Alone)) || Files.decide(Alone)))
        return;
      if (Run.Loops.size() > 1) {
        std::optional<Refusal> Together = attempt(Run);
        if (!Together)
          return;
        if (Together->kind() == RefusalKind::Bug)
          Verdicts.push_back({&L, Together});
      }
      Refused = attempt(Alone);
      if (Refused && Refused->Reason == Why::LargeFrame && Targets.size() > 1) {
        SaveAndRestore Narrow(Targets, Targets.take_back());
        Refused = attempt(Alone);
      }
    } catch (const Refusal &R) {
      Refused = R;
    }
    if (!Refused)
      return;
    // An obstacle in an inner nest has been reported with the outer.
    if (!Inherited || Inherited->Reason != Refused->Reason ||
        Inherited->Line != Refused->Line || Refused->kind() == RefusalKind::Bug)
      Verdicts.push_back({&L, Refused});
    // One of a time loop's nests may gain much, though all together do not.
    if (Refused->Reason == Why::NoGain
            ? count_if(
                  L, [](llvm::Loop *Inner) { return !Inner->isInnermost(); }) >
                  1
            : Refused->Reason != Why::LittleWork)
      visit(&L, &*Refused);
  }

  bool mayBeGang(const llvm::Loop &L) const {
    auto IsSettled = [&](const Verdict &V) {
      return V.Nest->contains(&L) && V.Refused &&
             is_contained({Why::TurnedOff, Why::SmallChunks, Why::LittleWork},
                          V.Refused->Reason);
    };
    // A light nest that the model has weighed would gain no more as a gang.
    auto IsUnmodelled = [&](const Verdict &V) {
      return V.Nest->contains(&L) && V.Refused &&
             is_contained({Why::UnknownTripCount, Why::UnknownExtent,
                           Why::ConditionalLoop, Why::UnknownBase},
                          V.Refused->Reason);
    };
    return (Opts.PreferGangs || isHeavy(L) || isSteered(L) ||
            ((hasInnerChain(L) || looksUp(L)) &&
             any_of(Verdicts, IsUnmodelled))) &&
           !Taken.Blocks.contains(L.getHeader()) && Opts.ScratchLimit > 0 &&
           !isBoxing(L) && !turnedOff(L, Opts) &&
           none_of(Verdicts, IsSettled) &&
           none_of(L.getLoopsInPreorder(), [&](const llvm::Loop *Inner) {
             return isFallback(*Inner) || isRegrouped(*Inner) ||
                    Reserved.contains(Inner);
           });
  }

  /// A single loop's plan that is not expected to win must not keep out a gang
  /// that is.
  bool yieldsToGang(const Region &R, const Plan &P) {
    llvm::Loop &L = *R.Loops.front();
    if (R.IsGang || R.Loops.size() > 1 || !L.isInnermost() || !P.Race ||
        !P.Race->IsOutsider || !mayBeGang(L))
      return false;
    try {
      Region Own = gangOf(L, Libraries);
      Work W = start(Own, Opts);
      weighGang(W);
      return true;
    } catch (const Refusal &) {
      return false;
    }
  }

  /// Tries each case of the region's flags. It is refused if all of them are.
  std::optional<Refusal> attempt(const Region &R) {
    if (Progress.Transformed >= Opts.BisectLimit)
      return Refusal{Why::PastBisectLimit};
    std::optional<Refusal> Refused;
    std::vector<unsigned> Cases{0};
    size_t Before = Replacements.size();
    for (unsigned N = 0; N < Cases.size(); ++N) {
      std::optional<Refusal> Own = attempt(R, Cases[N], Cases);
      if (Own && Own->kind() == RefusalKind::Bug && N > 0)
        Verdicts.push_back({R.Loops.front(), Own});
      Refused = Refused ? Refused : Own;
    }
    if (Replacements.size() == Before)
      return Refused;
    count(*R.Loops.front());
    // A draft may be too large, or be dropped, and a call be made after all.
    // The original then gains what its inner nests can.
    if ((R.RareCall && !R.IsGang) ||
        any_of(Replacements.back().Variants, [](const Variant &V) {
          return V.Copy->FirstAlarm.has_value();
        })) {
      std::vector<Verdict> Outer = std::exchange(Verdicts, {});
      visit(R.Loops.front(), nullptr);
      copy_if(Verdicts, std::back_inserter(Outer), [](const Verdict &V) {
        return !V.Refused || V.Refused->kind() == RefusalKind::Bug;
      });
      Verdicts = std::move(Outer);
    }
    // A model's guard counts cells that flags and zones leave alone, and its
    // vectors mask them. So the original may well run, and gains from a gang.
    if (!R.IsGang && !Reserved.contains(R.Loops.front()))
      addGangs(*R.entry()->getParent(), [&](const llvm::Loop &L) {
        return R.Blocks.contains(L.getHeader()) && !is_contained(R.Loops, &L) &&
               isSteered(L);
      });
    claim(Replacements[Before]);
    return std::nullopt;
  }

  /// Adds the cases that branch off from this one to the list.
  std::optional<Refusal> attempt(const Region &R, unsigned Case,
                                 std::vector<unsigned> &Cases) {
    if (Opts.FunctionBudget == 0 && !R.IsGang)
      return Refusal{Why::OverFunctionBudget};
    bool IsShort = Opts.FunctionBudget < Opts.Budget && !R.IsGang;
    TimeTraceScope Scope("FacetNest", [&] {
      const DebugLoc Place = placeOf(*R.Loops.front());
      return R.entry()->getParent()->getName().str() +
             (Place ? ":" + std::to_string(Place.getLine()) : "");
    });
    IslContext Isl(IsShort ? Opts.FunctionBudget : Opts.Budget);
    Work W = start(R, Opts);
    W.Case = Case;
    std::optional<Plan> P;
    std::optional<Refusal> Refused =
        refusalFrom(Isl, [&] { P = plan(W, Isl.get()); });
    if (!Refused && yieldsToGang(R, *P))
      Refused = Refusal{Why::NoGain, "its loads and stores"};
    if (W.Copy)
      append_range(Cases, casesAfter(*W.Copy, Refused));
    bool IsFirst = !isReplaced(W.R);
    if (!Refused) {
      charge(Isl);
      Isl.renew(Opts.Budget);
      Refused = refusalFrom(Isl, [&] { replace(W, *P, plan); });
    }
    timeTraceAddInstantEvent("FacetVerdict", [&] {
      return std::string(Refused ? Refused->name() : "Transformed") +
             (Case ? " in case " + std::to_string(Case + 1) : "");
    });
    charge(Isl);
    if (!Refused) {
      if (IsFirst)
        addVerdicts(W, *P, Isl);
      else if (!W.PlanText.empty() && !Verdicts.empty())
        Verdicts.back().PlanText += W.PlanText;
      return std::nullopt;
    }
    if (Refused->Reason == Why::OverBudget && IsShort)
      return Refusal{Why::OverFunctionBudget};
    // What follows from a call, an exit or an opaque loop is best explained by
    // that.
    if (R.RareCall && Refused->kind() != RefusalKind::Bug)
      return R.RareCall;
    if (W.Copy && W.Copy->FirstAlarm && Refused->kind() != RefusalKind::Bug)
      return W.Copy->FirstAlarm;
    if (W.Table.Obstacle && Refused->kind() != RefusalKind::Bug &&
        Refused->Reason != Why::UnknownExtent)
      return W.Table.Obstacle;
    return Refused;
  }

  void charge(const IslContext &Isl) {
    Opts.FunctionBudget -=
        std::min<unsigned long>(Isl.used(), Opts.FunctionBudget);
  }

  const LoopInfo &Loops;
  const DominatorTree &Dominators;
  const TargetLibraryInfo &Libraries;
  std::vector<llvm::Loop *> InOrder;
  Exchange Files{*this};
};

/// A loop has a block of its own, between an entry and an exit.
bool hasNest(Function &Fn, FunctionAnalysisManager &Analyses,
             const Options &Opts) {
  return Fn.size() >= 3 && !Fn.hasFnAttribute("facet-done") &&
         any_of(Analyses.getResult<LoopAnalysis>(Fn), [&](const llvm::Loop *L) {
           return Opts.PreferGangs || isCandidate(*L) || isHeavy(*L) ||
                  isSteered(*L);
         });
}

} // namespace

void skip(Function &Fn, const char *How, FunctionAnalysisManager &Analyses,
          const Options &Opts, ModuleProgress &Progress) {
  std::vector<Verdict> All;
  if ((!Opts.Record.empty() || Opts.Trace || Opts.Dot ||
       OptimizationRemarkEmitter::allowExtraAnalysis(Fn, "facet")) &&
      hasNest(Fn, Analyses, Opts))
    for (const llvm::Loop *L : Analyses.getResult<LoopAnalysis>(Fn))
      if (isCandidate(*L))
        All.push_back({L, Refusal{Why::Skipped, How}});
  announceAll(Fn, All, Analyses, Opts, Progress);
}

Changes optimise(Function &Fn, FunctionAnalysisManager &Analyses,
                 const Options &Opts, ModuleProgress &Progress) {
  const char *How = Fn.isDeclaration() ? nullptr : howOffLimits(Fn);
  std::vector<Machine> Targets;
  if (!How && hasNest(Fn, Analyses, Opts))
    Targets = describeTargets(Fn, Analyses, Opts);
  if (Targets.empty()) {
    skip(Fn, How ? How : "for a target other than Linux with SSE2 or AArch64",
         Analyses, Opts, Progress);
    return {};
  }
  // A JSCoP file names the source's blocks.
  SmallVector<Boxing, 0> Boxings;
  if (!Opts.Export && !Opts.Import)
    Boxings = addBoxing(Fn, Analyses);
  Optimiser Nests(Fn, Analyses, Targets, Opts, Progress);
  // Only the model can tell which nests have the user's code, or threads.
  bool GangsGoFirst = Opts.PreferGangs && !Opts.Parallel && !Opts.Export &&
                      !Opts.Import && !Progress.Plans.mentions(Fn);
  if (GangsGoFirst)
    Nests.addGangs(Fn);
  Nests.visit(nullptr, nullptr);
  if (!GangsGoFirst)
    Nests.addGangs(Fn);
  std::vector<Convoy> Convoys;
  if (!Opts.Export && !Opts.Import)
    Convoys = Nests.findConvoys(Fn);
  Nests.orderScouts(Fn);
  announceAll(Fn, Nests.Verdicts, Analyses, Opts, Progress);
  Changes Made{std::move(Nests.Replacements), std::move(Convoys)};
  for (Boxing &Around : Boxings)
    if (any_of(Made.Replacements, [&](const Replacement &R) {
          return R.Original.entry() == Around.Header && R.copy().IsBoxed;
        }))
      Made.Boxed.push_back(std::move(Around));
    else
      Made.Idle.push_back(std::move(Around));
  return Made;
}

} // namespace facet
