// A strategy is a short recipe of primitives. It only proposes: the driver in
// Search.cpp goes on inside each proposal, and the cost model chooses.

#ifndef FACET_SEARCH_STRATEGIES_H
#define FACET_SEARCH_STRATEGIES_H

#include "search/Recipe.h"

namespace facet {

/// What a strategy sees, and where it hands in its proposals.
class Situation {
public:
  Situation(const Workload &G, const Machine &Hw, Variables &Vars)
      : G(G), Band(findBand(G)), Hw(Hw), Vars(Vars) {}
  virtual ~Situation() = default;

  /// Proposes some steps, after which the search goes on.
  virtual void offer(const Recipe &Steps) = 0;
  /// Proposes to run the site as one perfect nest that starts with these axes,
  /// if it is one.
  virtual void offerNest(const std::vector<BandAxis> &Axes) = 0;
  /// The band, and the further axes that skewing adds.
  const std::vector<BandAxis> &skewedBand() {
    return Skewed ? *Skewed : Skewed.emplace(skewBand(G, Band));
  }

  const Workload &G;
  const std::vector<BandAxis> Band;
  const Machine &Hw;
  Variables &Vars;

private:
  std::optional<std::vector<BandAxis>> Skewed;
};

/// Tiles with the user's sizes, at the outermost band that can take them.
void tileAsTold(Situation &S);
/// Hands the site to the register tiles as it is.
void keepAsOneNest(Situation &S);
/// Tiles a recurrence, and cuts the bulk of each tile from its thin triangle.
void cutOffBulk(Situation &S);
/// Blocks an elimination, and keeps snapshots of its pivots for the bulk.
void snapshotPivots(Situation &S);
/// Cuts a domain with a hole into its two convex pieces.
void splitUnion(Situation &S);
/// Runs the recurrences of a loop's body apart from the rest, strip by strip.
void splitOffChains(Situation &S);
/// Cuts a table into strips of rows, if only a large temporary ties it to a
/// reduction over it. In a strip, the table can run as a wavefront.
void stripRecurrences(Situation &S);
/// Narrows the parallel axes, which keeps the data and the temporaries small.
void stripParallelAxes(Situation &S);
/// Splits an axis at a pivot, on either side of which it is parallel.
void splitAtPivot(Situation &S);
/// Runs one serial axis, which carries some dependences away.
void runSerialAxis(Situation &S);
/// The same, with each step's last pass moved to the start of the next.
void rotatePasses(Situation &S);
/// Finishes one panel of columns after another, so that each stays in cache.
void finishPanels(Situation &S);
/// Runs the rows of a recurrence side by side, as copies or in the lanes.
void slantRows(Situation &S);
/// Skews a stencil, and takes each tile through several steps of time.
void tileInTime(Situation &S);
/// Joins passes that stream through the same array, strip by strip.
void fuseStrips(Situation &S);

} // namespace facet

#endif
