#include "map/Map.h"

#include "map/Lower.h"
#include "support/Refusal.h"

#include <algorithm>
#include <cmath>

namespace facet {
namespace {

/// The cost model is rough, so a plan must promise this much to be used.
constexpr double LeastGain = 1.25;
/// The cycles that a call must save to pay for the guard, and for scratch.
constexpr double GuardCycles = 3000, ScratchCycles = 6000;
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
    if (S.ForThreads &&
        std::ranges::none_of(
            Outer, [](const Loop &L) { return L.Last.has_value(); }) &&
        (Opts.ProcessUnprofitable || S.Cycles / S.Runs > ThreadCycles)) {
      Node N{Node::Repeat, Parts};
      N.Loop = {.Position = S.ForThreads->Position,
                .Var = Vars.fresh(),
                .Step = S.ForThreads->Grain,
                .Last = Vars.fresh(),
                .LongestShare = S.ForThreads->Longest};
      N.Work = estimate(P.M, *leavesOf(S)[0], Parts);
      N.Work->LeastInstances =
          Opts.ProcessUnprofitable ? 0 : ThreadCycles / N.Work->CyclesEach;
      SharedCycles += S.Cycles;
      Outer.push_back(N.Loop);
      N.Children.push_back(lower(S, N.Loop.enter(Parts), Outer));
      return N;
    }
    if (S.Leaf)
      return lowerNest(P, *S.Leaf, Parts, Outer, Vars);
    Node N{S.Loop ? Node::Repeat : Node::Sequence, Parts};
    if (S.Loop) {
      N.Loop = *S.Loop;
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
  Plan &P;
  const Options &Opts;
  Variables &Vars;
};

/// Small calls, and those too thin for the tiles, stay with the original.
void addThresholds(Plan &P, const Schedule &S, double Gain) {
  std::vector<const Schedule *> Leaves = leavesOf(S);
  for (const Schedule *Leaf : Leaves) {
    if (Leaf->Cycles < Leaves[0]->Cycles / 4 || P.Thresholds.size() == 2)
      break;
    const Mapping &How = Leaf->Leaf->How;
    Plan::Threshold T{estimate(P.M, *Leaf, P.Root.Parts)};
    double Needed = How.Packs.empty() ? GuardCycles : ScratchCycles;
    // Small data stays in cache, where the source loses less than estimated.
    T.Work.LeastInstances =
        Gain < LeastGain
            ? 4 * ThreadCycles / T.Work.CyclesEach
            : Needed / (T.Work.CyclesEach * std::min(Gain - 1, 4.0));
    auto AtLeast = [&](unsigned Axis, double Count) {
      const Profile::Dimension &D = Leaf->Leaf->Facts.Axes[Axis];
      T.LeastExtents.emplace_back(
          Leaf->Leaf->Axes[Axis].Position.at(T.Work.Main.Stmt),
          std::min(Count, D.Size.Count));
    };
    if (How.LaneAxis)
      AtLeast(*How.LaneAxis, std::max(How.lanes() / 2, How.VectorLength));
    if (How.CopyAxis)
      AtLeast(*How.CopyAxis, (How.Copies + 1) / 2 + !How.Packs.empty());
    if (How.FirstInTile + 1 == How.Loops.size() &&
        How.Loops.back().Axis != How.LaneAxis)
      AtLeast(How.Loops.back().Axis, 3);
    P.Thresholds.push_back(std::move(T));
  }
}

} // namespace

Plan mapToMachine(const Model &M, const Dependences &D, const Schedule &S,
                  const Machine &Hw, const Options &Opts, Variables &Vars) {
  Plan P{M, static_cast<StmtId>(M.Statements.size())};
  P.Cycles = S.Cycles;
  P.SourceCycles = sourceCycles(M, D, Hw);
  bool Gains = P.SourceCycles > LeastGain * S.Cycles;
  if (!Opts.ProcessUnprofitable && !Gains && !Opts.Parallel)
    throw Refusal{Why::NoGain};
  if (!Opts.ProcessUnprofitable && P.SourceCycles - S.Cycles < GuardCycles &&
      P.SourceCycles < 4 * ThreadCycles)
    throw Refusal{Gains ? Why::LittleWork : Why::NoGain};

  Mapper Lowering(P, Opts, Vars);
  P.Root = Lowering.lower(S, S.Parts, {});
  // Count on two threads, the fewest that the option can mean.
  P.Cycles -= Lowering.SharedCycles / 2;
  if (!Opts.ProcessUnprofitable) {
    if (P.SourceCycles <= LeastGain * P.Cycles)
      throw Refusal{Why::NoGain};
    addThresholds(P, S, P.SourceCycles / S.Cycles);
  }
  placeTemporaries(P);
  return P;
}

} // namespace facet
