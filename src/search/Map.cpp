#include "search/Map.h"

#include "cost/Baseline.h"
#include "search/Lower.h"
#include "support/Refusal.h"

#include <algorithm>
#include <cmath>

namespace facet {
namespace {

/// The cost model is rough, so a plan must promise this much to be used.
constexpr double LeastGain = 1.4;
/// The call, the guard and the scratch memory.
constexpr double SetUpCycles = 600;
/// The least cycles of work for which waking the threads pays.
constexpr double ThreadCycles = 40000;

/// The leaves of a schedule, costliest first.
std::vector<const Schedule *> leavesOf(const Schedule &Root) {
  std::vector<const Schedule *> Leaves, Work{&Root};
  for (unsigned N = 0; N < Work.size(); ++N) {
    if (Work[N]->Leaf)
      Leaves.push_back(Work[N]);
    for (const Schedule &Child : Work[N]->Children)
      Work.push_back(&Child);
  }
  std::ranges::stable_sort(Leaves, std::greater(), &Schedule::Cycles);
  return Leaves;
}

double instancesOf(const Schedule &Leaf) {
  double Count = Leaf.Runs;
  for (unsigned A = 0; A < Leaf.Leaf->Facts.Rank; ++A)
    Count *= Leaf.Leaf->Facts.Axes[A].Size.Count;
  return Count;
}

/// Counts the instances of a leaf's first statement among these parts.
WorkEstimate estimate(const Model &M, const Schedule &Leaf,
                      const std::vector<Part> &Parts) {
  StmtId Main = Leaf.Parts[0].Stmt;
  return {*std::ranges::find(Parts, Main, &Part::Stmt),
          naturalPositions(M, M.Statements[Main]),
          Leaf.Cycles / instancesOf(Leaf)};
}

class Mapper {
public:
  Mapper(Plan &P, const Options &Opts, Variables &Vars)
      : P(P), Opts(Opts), Vars(Vars) {}

  Node lower(const Schedule &S, const std::vector<Part> &Parts,
             std::vector<Loop> Outer) {
    bool PaysForThreads =
        std::ranges::none_of(Outer, &Loop::isOnThreads) &&
        (Opts.ProcessUnprofitable || S.Cycles / S.Runs > ThreadCycles);
    if (S.ForThreads && PaysForThreads) {
      Node N{Node::Repeat, Parts};
      N.Loop = {.Position = S.ForThreads->Position,
                .Var = Vars.fresh(),
                .Step = S.ForThreads->Grain,
                .Last = Vars.fresh(),
                .LongestShare = S.ForThreads->Longest};
      share(N, S);
      Outer.push_back(N.Loop);
      N.Children.push_back(lower(S, N.Loop.enter(Parts), Outer));
      return N;
    }
    if (S.Leaf)
      return lowerNest(P, *S.Leaf, Parts, Outer, Vars);
    Node N{S.Loop ? Node::Repeat : Node::Sequence, Parts};
    if (S.Loop) {
      N.Loop = *S.Loop;
      N.Loop.IsPipelined = S.IsPipeline && PaysForThreads;
      if (N.Loop.IsPipelined)
        share(N, S);
      Outer.push_back(N.Loop);
      N.Children.push_back(lower(S.Children[0], N.Loop.enter(Parts), Outer));
      return N;
    }
    for (const Schedule &Child : S.Children) {
      std::vector<Part> Subset;
      for (const Part &X : Child.Parts) {
        const Part &Whole = *std::ranges::find(Parts, X.Stmt, &Part::Stmt);
        bool IsSplit =
            X.Domain.get() !=
            std::ranges::find(S.Parts, X.Stmt, &Part::Stmt)->Domain.get();
        Subset.push_back({X.Stmt, IsSplit ? Whole.Domain.intersect(X.Domain)
                                          : Whole.Domain});
      }
      N.Children.push_back(lower(Child, Subset, Outer));
    }
    return N;
  }

  /// The cycles that run on threads.
  double SharedCycles = 0;

private:
  void share(Node &N, const Schedule &S) {
    N.Work = estimate(P.M, *leavesOf(S)[0], N.Parts);
    N.Work->LeastInstances =
        Opts.ProcessUnprofitable ? 0 : ThreadCycles / N.Work->CyclesEach;
    SharedCycles += S.Cycles;
  }

  Plan &P;
  const Options &Opts;
  Variables &Vars;
};

bool tilesInTime(const Schedule &S) {
  return (S.Loop && S.Loop->IsSkewed && S.Loop->Step > 1) ||
         std::ranges::any_of(S.Children, tilesInTime);
}

/// Compares a schedule with the source, at any size.
class Comparison {
public:
  Comparison(const std::vector<Profile> &Source, const Schedule &S,
             const Machine &Hw)
      : Source(Source), Leaves(leavesOf(S)), Hw(Hw), ForSource(Hw) {
    // Slanted tiles have short, ragged rows. What they save in traffic from a
    // near cache, they lose there.
    if (tilesInTime(S))
      ForSource.FirstCache = ForSource.SecondCache =
          Hw.HasFastLastCache ? Hw.LastCache / 4 : Hw.SecondCache * 4;
  }

  /// Without a size, the axes of unknown length have typical ones.
  double source(std::optional<double> Size = {}) const {
    double Sum = 0;
    for (const Profile &Body : Source)
      Sum += sourceCycles(Size ? resized(Body, *Size) : Body, ForSource);
    return Sum;
  }

  /// The least size from which the schedule wins at every larger one.
  double breakEven() const {
    double Least = Sizes[0];
    for (double Size : Sizes) {
      double Ours = SetUpCycles;
      for (const Schedule *Leaf : Leaves)
        Ours += cyclesOf(resized(Leaf->Leaf->Facts, Size), Leaf->Leaf->How, Hw);
      if (source(Size) > LeastGain * Ours)
        Least = Size;
      else if (Least < Sizes[0])
        break;
    }
    return Least;
  }

private:
  static constexpr double Sizes[] = {2000, 1000, 700, 500, 350, 250, 128, 90,
                                     64,   45,   32,  24,  16,  12,  8,   6};

  const std::vector<Profile> &Source;
  std::vector<const Schedule *> Leaves;
  const Machine &Hw;
  Machine ForSource;
};

/// Small calls, and those too thin for the tiles, stay with the original.
Plan::Threshold thresholdOf(const Plan &P, const Schedule &Leaf, double Size) {
  const Profile &Facts = Leaf.Leaf->Facts;
  const Mapping &How = Leaf.Leaf->How;
  Plan::Threshold T{estimate(P.M, Leaf, P.Root.Parts)};
  const Statement &Main = P.M.Statements[T.Work.Main.Stmt];
  Group Whole{&P.M};
  double Least = 1;
  // Sweeping small data many times does not make it large.
  std::erase_if(T.Work.Positions, [&](const Poly &Position) {
    Symbol Counter = Position.symbols().back();
    bool IsSweep = std::ranges::none_of(Main.accesses(), [&](const ExprRef &E) {
      return !P.M.Arrays[E->Id].isScratch() &&
             std::ranges::any_of(E->Subscripts,
                                 [&](const Poly &X) { return X.has(Counter); });
    });
    Extent Length = Whole.extentOf(T.Work.Main, Position);
    if (IsSweep)
      T.LeastExtents.emplace_back(
          Position, Facts.Outer.size() > Facts.Axes.size() ? 3 : 1);
    else
      Least *= Length.IsBounded ? std::min(Length.Count, Size) : Size;
    return IsSweep;
  });
  T.Work.LeastInstances = std::min(Least, 0x1p40);
  auto AtLeast = [&](unsigned Axis, double Count) {
    T.LeastExtents.emplace_back(
        Leaf.Leaf->Axes[Axis].Position.at(T.Work.Main.Stmt),
        std::min(Count, Facts.Axes[Axis].Size.Count));
  };
  if (How.LaneAxis)
    AtLeast(*How.LaneAxis, std::max(How.lanes() / 2, How.VectorLength));
  if (How.CopyAxis)
    AtLeast(*How.CopyAxis, std::ceil(How.Copies / 2.0) + !How.Packs.empty());
  if (How.FirstInTile + 1 == How.Loops.size() &&
      How.Loops.back().Axis != How.LaneAxis)
    AtLeast(How.Loops.back().Axis, 3);
  return T;
}

} // namespace

Plan mapToMachine(const Model &M, const std::vector<Profile> &Source,
                  const Schedule &S, const Machine &Hw, const Options &Opts,
                  Variables &Vars) {
  Plan P{M, static_cast<StmtId>(M.Statements.size())};
  Comparison Race(Source, S, Hw);
  P.Cycles = S.Cycles + SetUpCycles;
  P.SourceCycles = Race.source();
  bool WinsAlone = P.SourceCycles > LeastGain * P.Cycles;
  Refusal Pointless{P.SourceCycles > LeastGain * S.Cycles ? Why::LittleWork
                                                          : Why::NoGain};
  if (!Opts.ProcessUnprofitable && !WinsAlone && !Opts.Parallel)
    throw Pointless;

  Mapper Lowering(P, Opts, Vars);
  P.Root = Lowering.lower(S, S.Parts, {});
  // Count on two threads, the fewest that the option can mean.
  P.Cycles -= Lowering.SharedCycles / 2;
  if (!Opts.ProcessUnprofitable) {
    if (P.SourceCycles <= LeastGain * P.Cycles)
      throw Pointless;
    std::vector<const Schedule *> Leaves = leavesOf(S);
    double Size = WinsAlone ? Race.breakEven() : 1;
    for (const Schedule *Leaf : Leaves) {
      if (M.Statements[Leaf->Parts[0].Stmt].IsBorder)
        continue;
      if (!P.Thresholds.empty() &&
          (Leaf->Cycles < Leaves[0]->Cycles / 4 || P.Thresholds.size() == 2))
        break;
      WorkEstimate &Work =
          P.Thresholds.emplace_back(thresholdOf(P, *Leaf, Size)).Work;
      if (!WinsAlone)
        Work.LeastInstances = 2 * ThreadCycles / Work.CyclesEach;
    }
  }
  placeTemporaries(P);
  return P;
}

} // namespace facet
