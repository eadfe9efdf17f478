#ifndef FACET_SEARCH_SCHEDULE_H
#define FACET_SEARCH_SCHEDULE_H

#include "search/Choose.h"

namespace facet {

/// A tree of loops and sequences whose leaves are perfect nests.
struct Schedule {
  struct Nest {
    std::vector<BandAxis> Axes;
    Profile Facts;
    Mapping How;
  };
  /// An axis that threads could share out, in multiples of Grain.
  struct Share {
    Axis Position;
    int64_t Grain, Longest;
  };

  /// The instances, as far as the loops of this tree narrow them.
  std::vector<Part> Parts;
  /// If set, the children run in this loop.
  std::optional<facet::Loop> Loop;
  std::vector<Schedule> Children;
  std::optional<Nest> Leaf;
  std::optional<Share> ForThreads;
  /// For all of its runs together.
  double Cycles = 0;
  double Runs = 1;
  /// Whether threads may take this loop and the next as a pipeline.
  bool IsPipeline = false;
};

/// Hands out the variables of the generated code.
class Variables {
public:
  Symbol fresh() { return {Symbol::Var, Count++}; }

private:
  unsigned Count = 0;
};

/// The fastest legal schedule that the cost model can find.
Schedule chooseSchedule(const Model &M, const Dependences &D, const Machine &Hw,
                        const Options &Opts, Variables &Vars);

/// Whether two of the source's outermost loops stream through the same array.
bool mayFuseNests(const Model &M);
/// Whether some loop of the schedule serves two of the source's outermost
/// loops.
bool fusesNests(const Model &M, const Schedule &S);

} // namespace facet

#endif
