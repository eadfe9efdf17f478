// A tile that suits long rows wastes most of its lanes on a few channels or
// columns. Those calls get a mapping of their own:
//   version 8 < n;  1: the usual steps;  2: the best for rows of 5

#include "search/Versions.h"

#include <algorithm>

namespace facet {
namespace {

/// The number of positions, if that is one affine function of the parameters.
std::optional<Poly> lengthOf(const Part &P, const Poly &Position) {
  std::vector<Poly> Ends[2];
  for (const Poly &C : constraintsOf(
           hullOf(P.Domain.apply(toMap({Position}, P.Domain.space())))))
    if (int64_t Factor = C.coefficient(counter(0)); std::abs(Factor) == 1)
      Ends[Factor > 0].push_back(C);
    else if (Factor)
      return std::nullopt;
  if (Ends[0].size() != 1 || Ends[1].size() != 1)
    return std::nullopt;
  return Ends[0][0] + Ends[1][0] + 1;
}

} // namespace

void addThinVersion(Candidate &C, const Workload &G, const Machine &Hw,
                    Variables &Vars) {
  NestCost &Nest = C.Cost.Nests[0];
  const Part &Lead = G.lead();
  if (!Nest.How.LaneAxis || Nest.Facts.IsWavefront || !G.Outer.empty() ||
      G.statement(Lead).depth() < G.M->depth())
    return;
  unsigned Lane = *Nest.How.LaneAxis;
  unsigned Most = longestThinRow(Nest.How);
  Features Thin = resized(Nest.Facts, {std::ceil((Most + 2) / 2.0),
                                       Nest.Facts.Axes[Lane].Parameters});
  // Some other axis must stay long, or there is little work.
  if (Nest.Facts.Axes[Lane].Size.IsBounded ||
      std::ranges::none_of(Thin.Axes, [&](const Features::Dimension &D) {
        return !D.Size.IsBounded && D.Size.Count > Most;
      }))
    return;
  // Short rows usually lie end to end, which the features cannot show.
  Thin.IsInCache = true;
  Choice Best = chooseMapping(Thin, Hw, false);
  std::optional<Poly> Length =
      lengthOf(Lead, Nest.Axes[Lane].Position.at(Lead.Stmt));
  if (!Length || Best.Cycles * LeastVersionGain > cyclesOf(Thin, Nest.How, Hw))
    return;
  Recipe R(G);
  try {
    R.then(step::Version{*Length - (Most + 1)});
  } catch (const Illegal &) {
    return;
  }
  NestCost Other = Nest;
  Nest.ForThinRows = Other.How = Best.How;
  Candidate Both{R.Steps, std::move(C.Cost), true};
  Both.add({0}, {std::move(C.Steps)});
  Both.add({1}, {stepsOf(G, Other, Vars)});
  C = std::move(Both);
}

} // namespace facet
