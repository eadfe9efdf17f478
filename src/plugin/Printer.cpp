// Finds the regions to print: the largest that have one entry and one exit and
// can be modelled, and the loops that also have side exits.

#include "plugin/Printer.h"

#include "detect/Steering.h"
#include "lift/Describe.h"
#include "support/Refusal.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/RegionInfo.h"
#include "llvm/Analysis/RegionIterator.h"

using namespace llvm;

namespace facet {
namespace {

/// How many neighbours may be added to a region.
constexpr unsigned MostExpansions = 16;

struct Finding {
  /// As in "for.cond => for.end".
  std::string Name;
  /// What is printed of the region, unless it is refused.
  std::string Text;
  std::optional<Refusal> Refused;
};

class Finder {
public:
  Finder(Function &Fn, FunctionAnalysisManager &Analyses, const Options &Opts)
      : Fn(Fn), Analyses(Analyses), Opts(Opts), Named(Fn),
        Loops(Analyses.getResult<LoopAnalysis>(Fn)),
        Libraries(Analyses.getResult<TargetLibraryAnalysis>(Fn)) {
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&Fn))
      Number.try_emplace(Block, Number.size());
  }

  /// In the order of their entries.
  std::multimap<unsigned, Finding> run() {
    for (Loop *L : Loops.getLoopsInPreorder())
      if (!L->getUniqueExitBlock() && !Taken.contains(L->getHeader()))
        tryWithSideExits(*L);
    search(*Analyses.getResult<RegionInfoAnalysis>(Fn).getTopLevelRegion());
    return std::move(Found);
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

  std::string textOf(const Scop &S, const std::string &Name) const {
    auto Title = [&](const char *What) {
      return (Twine("Printing analysis 'Facet - ") + What + "' for region: '" +
              Name + "' in function '" + Fn.getName() + "':\n")
          .str();
    };
    std::string Text;
    if (Opts.PrintScops || Opts.PrintInstructions)
      Text += Title("Create polyhedral description of Scops") +
              modelText(S, Opts.PrintInstructions);
    if (Opts.PrintDeps)
      Text += Title("Calculate dependences") + dependencesText(S);
    if (Opts.PrintAst)
      Text += Title("Generate an AST from the SCoP") + loopsText(S);
    return Text;
  }

  Finding examine(const Region &R) {
    IslContext Isl(Opts.Budget);
    Finding F{nameOf(R)};
    F.Refused = refusalFrom(Isl, [&] {
      screenBlocks(R.Blocks.getArrayRef(), Libraries);
      Scop S = describe(R, Analyses, Opts, Named, Isl.get());
      if (S.Statements.empty())
        throw Refusal{Why::NoEffect};
      F.Text = textOf(S, F.Name);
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
      R = regionOf(L, Libraries);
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
  Names Named;
  const LoopInfo &Loops;
  const TargetLibraryInfo &Libraries;
  DenseMap<const BasicBlock *, unsigned> Number;
  SmallPtrSet<const BasicBlock *, 32> Taken;
  std::multimap<unsigned, Finding> Found;
};

} // namespace

void printModels(Function &Fn, FunctionAnalysisManager &Analyses,
                 const Options &Opts) {
  if (Fn.isDeclaration() ||
      !(Opts.PrintScops || Opts.PrintInstructions || Opts.PrintDetect ||
        Opts.PrintDeps || Opts.PrintAst) ||
      isTurnedOff(Fn, Opts))
    return;
  std::multimap<unsigned, Finding> Found = Finder(Fn, Analyses, Opts).run();
  if (Opts.PrintDetect) {
    outs() << "Detected Scops in Function " << Fn.getName() << "\n";
    for (const Finding &F : make_second_range(Found))
      if (F.Refused)
        outs() << "Refused Region: " << F.Name << ": " << F.Refused->explain()
               << "\n";
      else
        outs() << "Valid Region for Scop: " << F.Name << "\n";
    outs() << "\n";
  }
  for (const Finding &F : make_second_range(Found))
    outs() << F.Text;
  outs().flush();
}

} // namespace facet
