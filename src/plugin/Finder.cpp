// Finds the regions to describe: the largest that have one entry and one exit
// and can be modelled, and the loops that also have side exits.

#include "plugin/Finder.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/RegionInfo.h"
#include "llvm/Analysis/RegionIterator.h"

using namespace llvm;

namespace facet {
namespace {

/// How many neighbours may be added to a region.
constexpr unsigned MostExpansions = 16;

class Finder {
public:
  Finder(Function &Fn, FunctionAnalysisManager &Analyses, const Options &Opts,
         ModelVisitor Visit)
      : Fn(Fn), Analyses(Analyses), Opts(Opts), Visit(Visit), Named(Fn),
        Loops(Analyses.getResult<LoopAnalysis>(Fn)),
        Libraries(Analyses.getResult<TargetLibraryAnalysis>(Fn)) {
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&Fn))
      Number.try_emplace(Block, Number.size());
  }

  std::vector<Finding> run() {
    for (Loop *L : Loops.getLoopsInPreorder())
      if (!L->getUniqueExitBlock() && !Taken.contains(L->getHeader()))
        tryWithSideExits(*L);
    search(*Analyses.getResult<RegionInfoAnalysis>(Fn).getTopLevelRegion());
    auto InOrder = make_second_range(Found);
    return {InOrder.begin(), InOrder.end()};
  }

private:
  std::string nameOf(const Region &R) {
    return Named.operand(*R.entry()).substr(1) + " => " +
           Named.operand(*R.exit()).substr(1);
  }

  unsigned loopsIn(const Region &R) const {
    return count_if(R.Blocks, [&](BasicBlock *Block) {
      return Loops.isLoopHeader(Block) &&
             all_of(Loops.getLoopFor(Block)->blocks(),
                    [&](BasicBlock *B) { return R.Blocks.contains(B); });
    });
  }

  Finding examine(const Region &R) {
    IslContext Isl(Opts.Budget);
    Finding F{nameOf(R), R.entry()};
    F.Refused = refusalFrom(Isl, [&] {
      screenBlocks(R.Blocks.getArrayRef(), Libraries, ToDescribe);
      Description D = describe(R, Analyses, Opts, Named, Isl.get());
      if (D.Model.Statements.empty())
        throw Refusal{Why::NoEffect};
      Visit(F, R, D);
    });
    return F;
  }

  bool isWanted(const Region &R) const {
    return loopsIn(R) >= (Opts.ProcessUnprofitable ? 0U : 2U) &&
           none_of(R.Blocks,
                   [&](BasicBlock *Block) { return Taken.contains(Block); });
  }

  /// Returns whether the region is modelled.
  bool record(const Region &R, const Finding &F) {
    if (!F.Refused)
      Taken.insert_range(R.Blocks);
    if (!F.Refused || loopsIn(R))
      Found.emplace(Number[R.entry()], F);
    return !F.Refused;
  }

  void tryWithSideExits(Loop &L) {
    std::optional<Region> R;
    try {
      R = regionOf(L, Libraries, ToDescribe);
    } catch (const Refusal &) {
      return;
    }
    if (isWanted(*R))
      if (Finding F = examine(*R); !F.Refused)
        record(*R, F);
  }

  static Region convert(llvm::Region &Of) {
    Region R{.Start = Of.getEntry(), .Join = Of.getExit()};
    R.Blocks.insert_range(Of.blocks());
    return R;
  }

  /// Tries the region with as many of the regions after it as can be modelled.
  bool tryExpanded(llvm::Region &First) {
    std::vector<Region> Sizes{convert(First)};
    std::unique_ptr<llvm::Region> Wider(First.getExpandedRegion());
    for (; Wider && Wider->getExit() && Sizes.size() <= MostExpansions;
         Wider.reset(Wider->getExpandedRegion()))
      Sizes.push_back(convert(*Wider));
    for (const Region &R : reverse(Sizes))
      if (isWanted(R))
        if (Finding F = examine(R); !F.Refused || &R == Sizes.data())
          return record(R, F);
    return false;
  }

  void search(llvm::Region &Parent) {
    auto Children =
        to_vector(map_range(Parent, [](auto &Child) { return Child.get(); }));
    std::ranges::sort(Children, {},
                      [&](llvm::Region *R) { return Number[R->getEntry()]; });
    for (llvm::Region *Child : Children)
      if (!tryExpanded(*Child))
        search(*Child);
  }

  Function &Fn;
  FunctionAnalysisManager &Analyses;
  const Options &Opts;
  ModelVisitor Visit;
  Names Named;
  const LoopInfo &Loops;
  const TargetLibraryInfo &Libraries;
  DenseMap<const BasicBlock *, unsigned> Number;
  SmallPtrSet<const BasicBlock *, 32> Taken;
  std::multimap<unsigned, Finding> Found;
};

} // namespace

std::vector<Finding> findModels(Function &Fn, FunctionAnalysisManager &Analyses,
                                const Options &Opts, ModelVisitor Visit) {
  return Finder(Fn, Analyses, Opts, Visit).run();
}

} // namespace facet
