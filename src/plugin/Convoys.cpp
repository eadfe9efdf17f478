// Chooses where a function's convoys start, and tells of them.

#include "plugin/Convoys.h"

#include "canonicalise/Canonicalise.h"
#include "detect/Exactness.h"
#include "emit/FrameSize.h"
#include "plan/Sieved.h"
#include "support/Timed.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace facet {
namespace {

/// Each costs time to compile.
constexpr unsigned MostConvoys = 64;

/// Makes each nest's footprint once.
class Footprints {
public:
  Footprints(FunctionAnalysisManager &Analyses, const Machine &Hw,
             const Options &Opts, const Settled &Nests)
      : Analyses(Analyses), Hw(Hw), Opts(Opts), Nests(Nests) {}

  const std::optional<Footprint> &of(llvm::Loop &L) {
    auto [It, IsNew] = Made.try_emplace(&L);
    if (IsNew)
      try {
        It->second = make(L);
      } catch (const Refusal &) {
        It->second.reset();
      }
    return It->second;
  }
  bool isKnownToFail(llvm::Loop &L) const {
    return Made.contains(&L) && !Made.at(&L);
  }

private:
  std::optional<Footprint> make(llvm::Loop &L) {
    const auto &Libraries =
        Analyses.getResult<TargetLibraryAnalysis>(*L.getHeader()->getParent());
    Region R = regionOf(L, Libraries);
    if (R.Exiting != L.getLoopLatch() ||
        !screenExactness(R, Libraries, Hw, Opts.IsBeforeLink).empty())
      return std::nullopt;
    Clone C(R, Analyses, ToOptimise, Nests.Taken, true);
    prepareToSurvey(C, Opts);
    // A fast version of the loop over rows would run them all.
    llvm::Loop *Rows = rowsOfMember(L);
    return footprintOf(C, takesTurns(L),
                       Rows && none_of(Nests.Replacements, [&](auto &Own) {
                         return is_contained(Own.Original.Loops, Rows);
                       }));
  }

  FunctionAnalysisManager &Analyses;
  const Machine &Hw;
  const Options &Opts;
  const Settled &Nests;
  std::map<llvm::Loop *, std::optional<Footprint>> Made;
};

/// A small nest at the start would turn the whole convoy away.
bool startsDeepest(const Route &R) {
  return !R.Nests.empty() && none_of(R.Nests, [&](const llvm::Loop *L) {
    return heightOf(*L) > heightOf(*R.Nests.front());
  });
}

/// A run's fast version takes over at its first loop, and may be timed from
/// there.
bool liesInReplaced(const llvm::Loop &L, ArrayRef<Replacement> All,
                    bool OrInRun) {
  return any_of(All, [&](const Replacement &R) {
    return R.Original.Blocks.contains(L.getHeader()) &&
           (OrInRun ? R.Original.Loops.front() != &L
                    : !is_contained(R.Original.Loops, &L));
  });
}

bool skipsVectors(const Node &N, const Plan &P) {
  return N.Kind == Node::Tile ? idleTestOf(N.Registers, P).has_value()
                              : any_of(N.Children, [&](const Node &Child) {
                                  return skipsVectors(Child, P);
                                });
}

/// Adds to a member's verdict the convoy that starts at First.
void tell(Verdict &V, const llvm::Loop &First) {
  DebugLoc Start = placeOf(First);
  std::string Step = V.Nest == &First
                         ? "interleaved it with the nests that follow"
                     : Start ? "interleaved it with the nests from line " +
                                   std::to_string(Start.getLine()) + " on"
                             : "interleaved it with the nests before it";
  if (!V.Refused)
    V.Steps.push_back("and for large arrays instead " + Step);
  else if (V.Refused->kind() != RefusalKind::Bug)
    V = {V.Nest,
         std::nullopt,
         {Step},
         {"they share arrays that the second cache cannot hold"},
         {"its loops stay as they are, and wait less for memory"}};
}

} // namespace

bool beatsConvoy(const Plan &P, unsigned Nests) {
  // What convoys gain on sweeps that wait for memory.
  constexpr double UsualGain = 1.6;
  double Gain = P.SourceCycles / P.Cycles;
  bool OnlyFuses =
      Gain < Nests &&
      none_of(
          P.M.Arrays,
          [](const Array &A) { return A.Kind == Array::Ring || A.LocalTo; });
  return !P.M.ShortRows && ((Gain > UsualGain && !OnlyFuses) ||
                            P.SourceWork > P.Cycles || skipsVectors(P.Root, P));
}

std::vector<Convoy> chooseConvoys(Function &Fn,
                                  FunctionAnalysisManager &Analyses,
                                  const Machine &Hw, const Options &Opts,
                                  const Settled &Nests,
                                  std::vector<Verdict> &Verdicts) {
  std::vector<Convoy> Chosen;
  // What is carried from pass to pass needs room on the stack.
  if (!Opts.Convoys || Opts.ScratchLimit == 0 || frameLimitOf(Fn) ||
      Fn.getDataLayout().getPointerSizeInBits() != 64)
    return Chosen;
  TimeTraceScope Scope("FacetConvoys");
  const LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(Fn);
  auto Order = to_vector(ReversePostOrderTraversal<Function *>(&Fn));
  Footprints Prints(Analyses, Hw, Opts, Nests);
  auto MayJoin = [&](llvm::Loop &L) {
    return Nests.MayJoin(L) && !liesInReplaced(L, Nests.Replacements, false) &&
           !Prints.isKnownToFail(L);
  };
  SmallPtrSet<const llvm::Loop *, 16> Joined;
  for (auto [N, Block] : enumerate(Order)) {
    llvm::Loop *L = Loops.getLoopFor(Block);
    ArrayRef<BasicBlock *> Rest = ArrayRef(Order).drop_front(N);
    // Footprints are made only where a first look finds a route.
    if (!L || L->getHeader() != Block || !takesTurns(*L) ||
        Chosen.size() == MostConvoys ||
        liesInReplaced(*L, Nests.Replacements, true) ||
        any_of(Joined,
               [&](const llvm::Loop *Outer) { return Outer->contains(L); }) ||
        !startsDeepest(routeFrom(Rest, Loops, MayJoin)))
      continue;
    Route Way = routeFrom(Rest, Loops, [&](llvm::Loop &Next) {
      return MayJoin(Next) && Prints.of(Next);
    });
    std::optional<Survey> Start;
    if (startsDeepest(Way))
      Start = surveyOf(
          Way, Chosen.size(),
          Opts.PreferConvoys ? Caches() : Caches{Hw.SecondCache, Hw.LastCache},
          [&](llvm::Loop &Member) -> const Footprint & {
            return *Prints.of(Member);
          },
          Analyses);
    if (!Start)
      continue;
    std::string Fault;
    raw_string_ostream Faults(Fault);
    if (verifyFunction(*Start->Code, &Faults))
      Verdicts.push_back(
          {L, Refusal{Why::Bug, Fault.substr(0, Fault.find('\n'))}});
    if (!Fault.empty() || !Nests.Counts(*L)) {
      Start->Code->eraseFromParent();
      continue;
    }
    for (const llvm::Loop *Member : Way.Nests)
      if (auto Own = std::ranges::find(Verdicts, Member, &Verdict::Nest);
          Joined.insert(Member).second && takesTurns(*Member) &&
          Own != Verdicts.end())
        tell(*Own, *L);
    Convoy &New = Chosen.emplace_back(std::move(Way), std::move(*Start));
    for (llvm::Loop *Member : New.Way.Nests)
      if (Prints.of(*Member)->HasRows)
        New.Rows[Member] = rowsOfMember(*Member);
  }
  return Chosen;
}

} // namespace facet
