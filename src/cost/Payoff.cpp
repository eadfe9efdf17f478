#include "cost/Payoff.h"

#include "cost/Baseline.h"
#include "cost/Bottleneck.h"
#include "support/Refusal.h"

#include <algorithm>
#include <cmath>

namespace facet {
namespace {

/// The cost model is rough, so a plan must promise this much to be used.
constexpr double LeastGain = 1.4;
/// The call, the guard and the scratch memory.
constexpr double SetUpCycles = 600;

/// Counts the instances of a nest's first statement.
WorkEstimate workOf(const Model &M, const NestCost &Nest) {
  const Statement &S = M.Statements[Nest.Main];
  return {{Nest.Main, S.Domain}, naturalPositions(M, S)};
}

/// Compares a plan with the source, at any size.
class Comparison {
public:
  Comparison(const std::vector<Features> &Source, const Estimate &Ours,
             const Machine &Hw)
      : Source(Source), Nests(Ours.Nests), Hw(Hw), ForSource(Hw.ofSource()) {
    // Slanted tiles have short, ragged rows. What they save in traffic from a
    // near cache, they lose there.
    if (std::ranges::any_of(Nests, &NestCost::IsInSlantedTile))
      ForSource.FirstCache = ForSource.SecondCache =
          Hw.HasFastLastCache ? Hw.LastCache / 4 : Hw.SecondCache * 4;
  }

  /// Without a size, the axes of unknown length have typical ones.
  double source(std::optional<double> Size = {}) const {
    double Sum = 0;
    for (const Features &Body : Source)
      Sum += sourceCycles(Size ? resized(Body, *Size) : Body, ForSource);
    return Sum;
  }

  /// The least size from which the plan wins at every larger one.
  double breakEven() const {
    double Least = Sizes[0];
    for (double Size : Sizes) {
      double Ours = SetUpCycles;
      for (const NestCost &Nest : Nests)
        Ours += cyclesOf(resized(Nest.Facts, Size), Nest.How, Hw);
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

  const std::vector<Features> &Source;
  const std::vector<NestCost> &Nests;
  const Machine &Hw;
  Machine ForSource;
};

/// Small calls, and those too thin for the tiles, stay with the original.
Plan::Threshold thresholdOf(const Model &M, const NestCost &Nest, double Size) {
  const Features &Facts = Nest.Facts;
  const Mapping &How = Nest.How;
  Plan::Threshold T{workOf(M, Nest)};
  const Statement &Main = M.Statements[T.Work.Main.Stmt];
  Workload Whole{{&M}};
  double Least = 1;
  // Sweeping small data many times does not make it large.
  std::erase_if(T.Work.Positions, [&](const Poly &Position) {
    Symbol Counter = Position.symbols().back();
    bool IsSweep = std::ranges::none_of(Main.accesses(), [&](const ExprRef &E) {
      return !M.Arrays[E->Id].isScratch() &&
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
    T.LeastExtents.emplace_back(Nest.Axes[Axis].Position.at(T.Work.Main.Stmt),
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

double NestCost::cyclesEach() const {
  double Count = Facts.Runs;
  for (unsigned A = 0; A < Facts.Rank; ++A)
    Count *= Facts.Axes[A].Size.Count;
  return Cycles / Count;
}

const NestCost &Estimate::costliest() const {
  return *std::ranges::max_element(Nests, {}, &NestCost::Cycles);
}

Payoff payoffOf(const Model &M, const std::vector<Features> &Source,
                const Estimate &Ours, const Machine &Hw, const Options &Opts) {
  Comparison Race(Source, Ours, Hw);
  // Count on two threads, the fewest that the option can mean.
  Payoff Result{Ours.Cycles + SetUpCycles - Ours.SharedCycles / 2,
                Race.source()};
  if (Opts.ProcessUnprofitable)
    return Result;
  if (Result.SourceCycles <= LeastGain * Result.Cycles)
    throw Result.SourceCycles > LeastGain * Ours.Cycles
        ? Refusal{Why::LittleWork}
        : Refusal{Why::NoGain, bottleneckOf(Source, Hw.ofSource(),
                                            Ours.Cycles / Result.SourceCycles)};

  bool WinsAlone =
      Result.SourceCycles > LeastGain * (Ours.Cycles + SetUpCycles);
  double Size = WinsAlone ? Race.breakEven() : 1;
  std::vector<const NestCost *> Nests;
  for (const NestCost &Nest : Ours.Nests)
    if (!M.Statements[Nest.Main].IsBorder)
      Nests.push_back(&Nest);
  std::ranges::stable_sort(Nests, std::greater(), &NestCost::Cycles);
  for (const NestCost *Nest : Nests) {
    if (!Result.Thresholds.empty() &&
        (Nest->Cycles < Ours.costliest().Cycles / 4 ||
         Result.Thresholds.size() == 2))
      break;
    WorkEstimate &Work =
        Result.Thresholds.emplace_back(thresholdOf(M, *Nest, Size)).Work;
    if (!WinsAlone)
      Work.LeastInstances = 2 * ThreadCycles / Nest->cyclesEach();
  }
  return Result;
}

} // namespace facet
