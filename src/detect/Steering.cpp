#include "detect/Steering.h"

#include "detect/Region.h"
#include "support/NamePatterns.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace facet {
namespace {

bool isNamedIn(const Function &Fn, StringRef List) {
  return any_of(patternsIn(List), [&](StringRef Pattern) {
    Regex Name(Pattern);
    return Name.match(Fn.getName()) || Name.match(demangle(Fn.getName()));
  });
}

/// An entry of llvm.global.annotations starts with the function and the text.
bool isAnnotated(const Function &Fn, StringRef Wanted) {
  return any_of(Fn.users(), [&](const User *Entry) {
    StringRef Text;
    return isa<ConstantStruct>(Entry) && Entry->getNumOperands() == 5 &&
           getConstantStringInfo(Entry->getOperand(1), Text) && Text == Wanted;
  });
}

bool hasOffAttribute(const Function &Fn, const Options &) {
  return Fn.hasFnAttribute("polly.skip.fn") || isAnnotated(Fn, "facet-off");
}

/// Something that is said of a function, and the mark that its loops get.
struct Choice {
  const char *Mark, *Cause;
  bool (*IsSaidOf)(const Function &, const Options &);

  bool covers(const Loop &L, const Options &Opts) const {
    return findOptionMDForLoop(&L, Mark) ||
           IsSaidOf(*L.getHeader()->getParent(), Opts);
  }
};

constexpr Choice ByAttribute{"facet.off", "an attribute of its function",
                             hasOffAttribute};
constexpr Choice Ignored{"facet.ignored", "--facet-ignore-func",
                         [](const Function &Fn, const Options &Opts) {
                           return isNamedIn(Fn, Opts.IgnoredFunctions);
                         }};
constexpr Choice Only{"facet.chosen", "--facet-only-func",
                      [](const Function &Fn, const Options &Opts) {
                        return isNamedIn(Fn, Opts.OnlyFunctions);
                      }};

constexpr Choice Forced{"facet.forced", "",
                        [](const Function &Fn, const Options &) {
                          return isAnnotated(Fn, "facet-force");
                        }};

/// OpenMP's simd and a promise of independence set the same flag. Real code has
/// those on outer loops, and does not ask for Facet by them.
bool asksForOuterVectors(const Loop *L) {
  return !L->isInnermost() &&
         hasVectorizeTransformation(L) == TM_ForcedByUser &&
         !findOptionMDForLoop(L, "llvm.loop.parallel_accesses");
}

/// clang spells vectorize(disable) as a width of 1; flang's novector does not.
bool forbidsVectors(const Loop &L) {
  return getOptionalBoolLoopAttribute(&L, "llvm.loop.vectorize.enable") ==
             false ||
         getOptionalElementCountLoopAttribute(&L) == ElementCount::getFixed(1);
}

} // namespace

bool markSteeredLoops(Function &Fn, FunctionAnalysisManager &Analyses,
                      const Options &Opts) {
  bool Marked = false;
  for (const Choice &C : {ByAttribute, Ignored, Only, Forced})
    if (C.IsSaidOf(Fn, Opts))
      for (Loop *L :
           Analyses.getResult<LoopAnalysis>(Fn).getLoopsInPreorder()) {
        addStringMetadataToLoop(L, C.Mark, 1);
        Marked = true;
      }
  return Marked;
}

bool isTurnedOff(const Function &Fn, const Options &Opts) {
  return ByAttribute.IsSaidOf(Fn, Opts) || Ignored.IsSaidOf(Fn, Opts) ||
         (!Opts.OnlyFunctions.empty() && !Only.IsSaidOf(Fn, Opts));
}

std::optional<Refusal> turnedOff(const Loop &Nest, const Options &Opts) {
  SmallVector<const Loop *, 4> Loops;
  for (const Loop *L = Nest.getParentLoop(); L; L = L->getParentLoop())
    Loops.insert(Loops.begin(), L);
  Loops.push_back(&Nest);
  if (!Opts.OnlyFunctions.empty() &&
      none_of(Loops, [&](const Loop *L) { return Only.covers(*L, Opts); }))
    return Refusal{Why::TurnedOff, Only.Cause};
  Loop::getInnerLoopsInPreorder(Nest, Loops);
  for (const Loop *L : Loops) {
    for (const Choice &C : {ByAttribute, Ignored})
      if (C.covers(*L, Opts))
        return Refusal{Why::TurnedOff, C.Cause};
    if (forbidsVectors(*L)) {
      DebugLoc Place = placeOf(*L);
      return Refusal{Why::TurnedOff, "a loop's directive against vectorising",
                     Place ? Place.getLine() : 0};
    }
  }
  return std::nullopt;
}

bool isForced(const Loop &Nest) {
  return Forced.covers(Nest, {}) ||
         any_of(Nest.getLoopsInPreorder(), asksForOuterVectors);
}

void settleForcing(Loop &Nest) {
  for (Loop *L : Nest.getLoopsInPreorder())
    if (asksForOuterVectors(L))
      addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
}

} // namespace facet
