#ifndef FACET_COST_PAYOFF_H
#define FACET_COST_PAYOFF_H

#include "cost/Cost.h"

namespace facet {

/// A mapping for the calls in which some axes have few positions between them.
struct Alternative {
  Mapping How;
  AxisMask Axes;
  int64_t MostPositions;
};

/// A perfect nest of a plan, as the cost model sees it.
struct NestCost {
  /// Its first statement.
  StmtId Main;
  std::vector<BandAxis> Axes;
  Features Facts;
  Mapping How;
  /// For all of its runs together.
  double Cycles;
  bool IsInSlantedTile;
  /// The first that suits a call runs in place of the usual mapping.
  std::vector<Alternative> Alternatives;
  bool IsBesideChain = false;

  double cyclesEach() const { return Cycles / Facts.iterations(); }
};

/// What a subtree should take at typical sizes.
struct Estimate {
  /// On one thread, and the part of that which threads share.
  double Cycles = 0, SharedCycles = 0;
  std::vector<NestCost> Nests;

  const NestCost &costliest() const;
};

/// Notes that the nests are the pieces of a short strip with a chain, which
/// hides their traffic. Returns their cycles then.
double hideTraffic(Estimate &Pieces, const Machine &Hw);

/// The least cycles of work for which waking the threads pays.
constexpr double ThreadCycles = 40000;

/// How a plan compares with the source, and from which sizes it wins.
struct Payoff {
  double Cycles, SourceCycles, SourceWork;
  std::vector<Plan::Threshold> Thresholds;
  std::optional<Plan::Contest> Race;
};

/// Refuses the nest unless the plan should beat the source's loop bodies.
Payoff payoffOf(const Model &M, const std::vector<Features> &Source,
                const Estimate &Ours, const Machine &Hw, const Options &Opts);

} // namespace facet

#endif
