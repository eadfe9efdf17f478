// Weighs a plan against the source at many sizes: with all extents alike, and
// with each in turn thin. That gives the sizes at which the plan is favoured.
// Where the two may be raced, a clock then has the last word.

#include "cost/Payoff.h"

#include "analysis/Positions.h"
#include "cost/Baseline.h"
#include "cost/Bottleneck.h"
#include "support/Refusal.h"

#include <algorithm>
#include <cmath>

namespace facet {
namespace {

/// The cost model is rough, so a plan must promise this much to be favoured,
/// and this much to be worth its code in a race.
constexpr double LeastGain = 1.4, LeastRacedGain = 1.25;
/// A plan that loses more than this where memory bounds it is not weighed
/// again.
constexpr double LeastHope = 0.85;
/// The call, the guard and the scratch memory.
constexpr double SetUpCycles = 600;
/// A call that asks who won the race spends about a hundredth of this.
constexpr double ShortCycles = 4000;
/// The cycle counter cannot tell much less than this.
constexpr double LeastRacedCycles = 500;
/// No program waits longer for one call.
constexpr double MostCycles = 1e12;
constexpr double UsualSize = 2000;

constexpr double Sizes[] = {4e5, 4e4, 4000, 2000, 1000, 700, 500, 350,
                            250, 180, 128,  90,   64,   45,  32,  24,
                            16,  12,  8,    6,    4,    3,   2};

/// Grids of two and of three dimensions that a last cache holds. A gain that
/// shows only there is left to a race.
constexpr double WarmSizes[] = {350, 45};
constexpr double LeastWarmGain = 1.6;

/// Nests that take turns so often that each one's lines arrive while the others
/// compute.
class Overlap {
public:
  void add(const Features &P, const Mapping &How, const Machine &Hw) {
    double Whole = cyclesOf(P, How, Hw), Own = cyclesOf(P, How, Hw, 0);
    Compute += Own;
    Traffic += std::sqrt(Whole * Whole - Own * Own);
  }
  double cycles() const { return std::max(Compute, Traffic); }

private:
  double Compute = 0, Traffic = 0;
};

/// The one that runs at these sizes.
const Mapping &mappingAt(const Features &Sized, const NestCost &Nest) {
  for (const Alternative &Other : Nest.Alternatives) {
    double Positions = 0;
    for (unsigned A = 0; A < Sized.Axes.size(); ++A)
      Positions += Other.Axes & bit(A) ? Sized.Axes[A].Size.Count : 0;
    if (Positions <= Other.MostPositions)
      return Other.How;
  }
  return Nest.How;
}

/// What is left of a nest that branches round its idle vectors, if all are.
Features whenIdle(Features P, const Mapping &How) {
  if (!P.GuardsMuch || !How.LaneAxis || P.IsWavefront ||
      How.FirstInTile + 1 != How.Loops.size() ||
      How.Loops.back().Axis != How.LaneAxis)
    return P;
  for (Features::ReferenceGroup &S : P.Groups)
    S.IsFleeting |= S.IsPredicated;
  for (Features::Work &W : P.Nodes)
    W.Varies = W.Node->When ? 0 : W.Varies;
  return P;
}

/// Compares a plan with the source, at any shape.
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

  double source(const Resize &To = {}, double Enough = INFINITY) const {
    double Sum = 0;
    for (const Features &Body : Source)
      Sum += sourceCycles(resized(Body, To), ForSource, Enough);
    return Sum;
  }

  double gain(const Resize &To, bool IsIdle = false) const {
    double Ours = SetUpCycles;
    Overlap Together;
    for (const NestCost &Nest : Nests) {
      Features Facts = resized(Nest.Facts, To);
      if (IsIdle)
        Facts = whenIdle(std::move(Facts), Nest.How);
      if (Nest.IsBesideChain)
        Together.add(Facts, Nest.How, Hw);
      else
        Ours += cyclesOf(Facts, mappingAt(Facts, Nest), Hw);
    }
    Ours += Together.cycles();
    double Theirs = source(To);
    return To.Size && Theirs > MostCycles ? 0 : Theirs / Ours;
  }

  /// A plan may show its gain only where the data fits a cache, or does not.
  double bestGain() const {
    double Best = gain({});
    for (double Size : Sizes)
      if (Best > LeastHope && Best <= LeastGain)
        Best = std::max(Best, gain({Size}));
    return Best;
  }

  /// Whether it should win where a program comes back to the same data, or
  /// where its tests mostly fail.
  bool gainsOnSomeData() const {
    auto GainsWarm = [&](double Size) {
      return gain({Size, AllParameters, true}) > LeastWarmGain;
    };
    auto MayIdle = [](const NestCost &Nest) { return Nest.Facts.GuardsMuch; };
    return std::ranges::any_of(WarmSizes, GainsWarm) ||
           (std::ranges::any_of(Nests, MayIdle) &&
            gain({}, true) > LeastWarmGain);
  }

  /// The least size of the stretch over which the plan gains so much.
  std::optional<double> breakEven(double Gain, ParameterMask Which) const {
    std::optional<double> Least;
    for (double Size : Sizes)
      if (gain({Size, Which}) > Gain)
        Least = Size;
      else if (Least)
        break;
    return Least;
  }

private:
  const std::vector<Features> &Source;
  const std::vector<NestCost> &Nests;
  const Machine &Hw;
  Machine ForSource;
};

/// A statement's instances, with those that have been split off as its borders.
Part wholeOf(const Model &M, StmtId Id) {
  const Statement &Main = M.Statements[Id];
  isl::set Domain = Main.Domain;
  for (const Statement &S : M.Statements)
    if (S.IsBorder && S.Block == Main.Block && S.depth() == Main.depth())
      Domain = Domain.unite(
          callIsl(isl_set_set_tuple_name, S.Domain, statementName(Id).c_str()));
  return {Id, Domain.get() == Main.Domain.get() ? Domain : simplified(Domain)};
}

/// Small calls, and those too thin for the tiles, stay with the original.
Plan::Threshold thresholdOf(const Model &M, const NestCost &Nest, double Size,
                            double Gain, const Comparison &Both) {
  const Features &Facts = Nest.Facts;
  const Mapping &How = Nest.How;
  const Statement &Main = M.Statements[Nest.Main];
  Plan::Threshold T{{wholeOf(M, Nest.Main), naturalPositions(M, Main)}};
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
    if (IsSweep) {
      T.LeastExtents.emplace_back(
          Position, Facts.Outer.size() > Facts.Axes.size() ? 3 : 1);
      return true;
    }
    Least *= Length.IsBounded ? std::min(Length.Count, Size) : Size;
    if (Length.IsBounded)
      return false;
    // A slanted tile's first and last rows are ragged, whatever its shape.
    double Thinnest =
        Nest.IsInSlantedTile
            ? std::min(Size, UsualSize) / 4
            : Both.breakEven(1, parametersAlong(Main, Position)).value_or(1);
    if (Thinnest > std::end(Sizes)[-1])
      T.LeastExtents.emplace_back(Position, std::min(Thinnest, Size));
    return false;
  });
  T.Work.LeastInstances = std::min(Least, 0x1p40);
  auto AtLeast = [&](unsigned Axis, double Count) {
    T.LeastExtents.emplace_back(Nest.Axes[Axis].Position.at(T.Work.Main.Stmt),
                                std::min(Count, Facts.Axes[Axis].Size.Count));
  };
  if (How.LaneAxis)
    AtLeast(*How.LaneAxis,
            std::ranges::count(Nest.Alternatives, bit(*How.LaneAxis),
                               &Alternative::Axes) ||
                    Facts.Axes[*How.LaneAxis].Size.IsShort
                ? 2
                : std::max(How.lanes() / 2, How.VectorLength));
  if (How.CopyAxis)
    AtLeast(*How.CopyAxis, std::ceil(How.Copies / 2.0) + !How.Packs.empty());
  // A tile's loop must repay its loads and stores, unless the source is far
  // behind.
  constexpr double SureGain = 8;
  if (How.FirstInTile + 1 == How.Loops.size() &&
      How.Loops.back().Axis != How.LaneAxis && Gain < SureGain)
    AtLeast(How.Loops.back().Axis, 3);
  return T;
}

/// Whether the body changes what decides if it works, as by a flag for
/// convergence, or has a loop that ends on data. Nothing can tell beforehand
/// how much the source then skips.
bool mayTurnIdle(const Features &Body) {
  return std::ranges::any_of(Body.Nodes, [&](const Features::Work &W) {
    return W.Node->Kind == Expr::Op &&
           (W.Node->Class == OpClass::Loop ||
            (W.Node->When && !W.Node->IsConditional &&
             !Body.Nodes[W.Operands.back()].IsSteady));
  });
}

/// Whether LLVM's vectors, which gather nothing, must be for the case that a
/// stride turns out to be 1. The model knows only the general one.
bool hasUnitStrideVersion(const Features &Body) {
  return Body.ByLlvm.IsVectorised && Body.ByLlvm.Gathers == 0 &&
         Body.Rank > 0 &&
         std::ranges::any_of(
             Body.Groups, [&](const Features::ReferenceGroup &G) {
               return !G.IsScratch && (G.Varies & bit(Body.Rank - 1)) &&
                      G.Row && G.Steps[*G.Row][Body.Rank - 1] == 0;
             });
}

Plan::Contest raceOf(const Model &M, const std::vector<Features> &Source,
                     StmtId Main, const Comparison &Both, const Machine &Hw) {
  // A cycle counter may run slower than the core, and a triangle has as little
  // as a sixth of its box's points.
  constexpr double Size = 1000, Doubt = 3, Triangle = 6;
  const Statement &S = M.Statements[Main];
  Plan::Contest Race{{wholeOf(M, Main), firstCounters(S.depth())}};
  double Bounded = 1, Open = 0, Unchained = 0;
  for (const Poly &Counter : Race.Work.Positions) {
    Extent Length = Workload{{&M}}.extentOf(Race.Work.Main, Counter);
    Bounded *= Length.IsBounded ? Length.Count : 1;
    Open += !Length.IsBounded;
  }
  double Instances = Bounded * std::pow(Size, Open);
  // In a small call, each instance bears more of the loops' overhead.
  auto InstancesFor = [&](double Cycles) {
    double Side = Size;
    for (double Smaller : Sizes)
      if (Smaller < Size && Both.source({Smaller}, 0) >= Cycles)
        Side = Smaller;
    return Cycles * Bounded * std::pow(Side, Open) / Both.source({Side}, 0);
  };
  Race.Work.LeastInstances = std::min(InstancesFor(LeastRacedCycles), 0x1p40);
  Race.ShortInstances = std::min<double>(InstancesFor(ShortCycles), INT32_MAX);
  // The chains of short inner loops overlap one another.
  for (Features Body : Source) {
    if (mayTurnIdle(Body))
      continue;
    double Lanes = hasUnitStrideVersion(Body)
                       ? vectorLengthOf(Body, Body.Rank - 1, Hw.ofSource())
                       : 1;
    Body.Latency = Body.ByLlvm.Gathers = 0;
    // The library copies a section that happens to be contiguous all at once.
    Body.ByLlvm.IsByLibrary = false;
    Unchained += sourceCycles(resized(Body, {Size}), Hw.ofSource(), 0) / Lanes;
  }
  bool IsBox = std::ranges::all_of(Source, [](const Features &Body) {
    return std::ranges::all_of(Body.Axes, &Features::Dimension::IsRectangular);
  });
  Race.Unbeatable = Unchained / Instances / Doubt / (IsBox ? 1 : Triangle);
  return Race;
}

} // namespace

const NestCost &Estimate::costliest() const {
  return *std::ranges::max_element(Nests, {}, &NestCost::Cycles);
}

double hideTraffic(Estimate &Pieces, const Machine &Hw) {
  Overlap Together;
  for (NestCost &Nest : Pieces.Nests) {
    Nest.IsBesideChain = true;
    Together.add(Nest.Facts, Nest.How, Hw);
  }
  return Together.cycles();
}

Payoff payoffOf(const Model &M, const std::vector<Features> &Source,
                const Estimate &Ours, const Machine &Hw, const Options &Opts) {
  Comparison Both(Source, Ours, Hw);
  // Count on two threads, the fewest that the option can mean.
  Payoff Result{Ours.Cycles + SetUpCycles - Ours.SharedCycles / 2,
                Both.source(), Both.source({}, 0)};
  if (Opts.ProcessUnprofitable)
    return Result;
  double Alone = Both.bestGain(),
         Gain = std::max(Alone, Result.SourceCycles / Result.Cycles);
  // A fast version keeps LLVM from joining a tiny nest with the code around it,
  // so one that loses its race is not free.
  bool MayRace = Opts.Race && Result.SourceWork > ShortCycles;
  if (Gain <= LeastGain &&
      !(MayRace && (Gain > LeastRacedGain || Both.gainsOnSomeData())))
    throw Result.SourceCycles > LeastGain * Ours.Cycles
        ? Refusal{Why::LittleWork}
        : Refusal{Why::NoGain, bottleneckOf(Source, Hw.ofSource(),
                                            Ours.Cycles / Result.SourceCycles)};

  double Size =
      Alone > LeastGain
          ? Both.breakEven(LeastGain, AllParameters).value_or(UsualSize)
          : 1;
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
        Result.Thresholds
            .emplace_back(thresholdOf(
                M, *Nest, Size, Result.SourceCycles / Result.Cycles, Both))
            .Work;
    if (Alone <= LeastGain)
      Work.LeastInstances = 2 * ThreadCycles / Nest->cyclesEach();
  }
  if (Opts.Race && !Nests.empty()) {
    Result.Race = raceOf(M, Source, Nests[0]->Main, Both, Hw);
    Result.Race->IsOutsider = Gain <= LeastGain;
  }
  return Result;
}

} // namespace facet
