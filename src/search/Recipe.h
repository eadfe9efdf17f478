#ifndef FACET_SEARCH_RECIPE_H
#define FACET_SEARCH_RECIPE_H

#include "cost/Payoff.h"
#include "cost/Sizes.h"
#include "transform/Primitives.h"

namespace facet {

/// The first few steps for a site. The driver searches the leaves that they
/// leave open.
struct Recipe {
  explicit Recipe(const Workload &G) : Open{{{}, G}} {}

  /// Applies a primitive at an open leaf. Throws Illegal.
  Recipe &then(Primitive What, const TreePath &At = {});
  /// A loop along the axis: over blocks of this size, or over each position.
  Recipe &loop(const Axis &Along, int64_t Size, Variables &Vars);
  /// Loops over tiles of a band.
  Recipe &tiles(const std::vector<BandAxis> &Band, const TileSizes &Sizes,
                Variables &Vars);

  std::vector<PlanStep> Steps;
  std::map<TreePath, Workload> Open;
  /// The share of its gain over the other strategies that it gives back, for a
  /// cause that the features of its nests do not show.
  double Fringe = 0;
  /// The cycles that go into filling and emptying its copies.
  double Moves = 0;
  /// Whether its pieces are so short that prefetches run on beside a chain.
  bool HidesTraffic = false;
  /// Whether nearly all of its work runs in full register tiles.
  bool IsNearPeak = false;
  /// Whether threads may take its second and third tile loops as a pipeline.
  bool IsPipeline = false;
};

/// All the steps for a site, and their cost.
struct Candidate {
  std::vector<PlanStep> Steps;
  Estimate Cost;
  /// Whether the steps are just those of one perfect nest.
  bool IsOneNest = false;

  /// Adds the steps and the cost of what runs at an open leaf.
  void add(const TreePath &At, Candidate Inner);
};

} // namespace facet

#endif
