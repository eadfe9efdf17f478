// The search within a perfect nest. All of its orders are legal because a
// band's axes may be tiled and permuted, a parallel axis may go anywhere, and
// the later bands keep their order.

#ifndef FACET_SEARCH_MAPPINGS_H
#define FACET_SEARCH_MAPPINGS_H

#include "search/Recipe.h"

namespace facet {

struct Choice {
  Mapping How;
  double Cycles;
};

/// The cheapest legal mapping of a perfect nest, after Rank better shapes of
/// tile.
Choice chooseMapping(const Features &P, const Machine &Hw, bool MayPack,
                     unsigned Rank = 0);

/// The steps that give a site this mapping.
std::vector<PlanStep> stepsOf(const Site &G, const NestCost &Nest,
                              Variables &Vars);

/// The best steps for a site that these axes make a perfect nest.
Candidate mapNest(const Workload &G, const std::vector<BandAxis> &Axes,
                  const Machine &Hw, const Options &Opts, Variables &Vars);

/// What a strategy for the loops round a register tile sees. There are
/// thousands of proposals, so they are numbers, and only the best becomes
/// steps.
class Mappings {
public:
  Mappings(const Features &P, const Machine &Hw, bool MayPack);

  void offer(const Mapping &How);
  const Choice &best() const { return Best; }

  bool isTooLarge(const Mapping &How) const;
  /// An axis is also parallel if a condition pins it to one position.
  bool movesAllStores(unsigned A) const;

  static void addLoop(Mapping &How, unsigned A) {
    How.Loops.push_back({A, How.stepOf(A)});
  }
  /// Adds a loop over tiles of about this size.
  void addTile(Mapping &How, unsigned A, double Size) const {
    How.Loops.push_back({A, evenTile(P.Axes[A].Size, Size, How.stepOf(A))});
  }
  /// Offers the mapping with these loops inside its tile.
  void offer(Mapping How, const std::vector<unsigned> &Inside);

  const Features &P;
  const Machine &Hw;
  const bool MayPack;
  /// The axes. Of the parallel ones, those along memory come last.
  std::vector<unsigned> Parallel, Serial;
  /// Shapes of tile that are not to be taken.
  std::vector<Mapping> Barred;

private:
  Choice Best{{}, INFINITY};
  double BestScore = INFINITY;
};

/// Tries each axis for the lanes and for the copies, in each size of tile.
void shapeRegisterTiles(Mappings &S);
/// The same for a nest whose first axis may take the lanes, though it is
/// serial.
void shapeWavefronts(Mappings &S);
/// Runs the loop along Inner innermost, along rows of memory.
void stream(Mappings &S, const Mapping &Shape, unsigned Inner);
/// Runs the serial loops innermost, with their sums in registers.
void accumulate(Mappings &S, const Mapping &Shape);
/// The same in blocks for the caches, with the operands packed or not. The
/// serial loops are Around the tile or Inside it.
void accumulateInBlocks(Mappings &S, const Mapping &Shape,
                        const std::vector<unsigned> &Around,
                        const std::vector<unsigned> &Inside);

} // namespace facet

#endif
