#include "cost/MappedNest.h"

#include <cmath>

namespace facet {

MappedNest::MappedNest(const Features &P, const Mapping &How, const Machine &Hw)
    : P(P), How(How), Hw(Hw), Lane(How.LaneAxis ? bit(*How.LaneAxis) : 0),
      Copy(How.CopyAxis ? bit(*How.CopyAxis) : 0) {
  for (unsigned L = How.FirstInTile; L < How.Loops.size(); ++L)
    Looped |= bit(How.Loops[L].Axis);
  Clashes = !How.IsByLlvm && P.Clashes(Looped | Lane | Copy);
}

bool MappedNest::isExact(unsigned A) const {
  const Features::Dimension &D = P.Axes[A];
  return D.IsRectangular && D.Size.IsBounded && !D.Size.IsShort &&
         (!(P.Open & bit(A)) || D.Size.Count < P.WholeExtents[A]);
}

double MappedNest::executions(unsigned End) const {
  std::vector<double> Inside = extentsInside(P, How, End);
  double Count = P.Runs;
  for (unsigned A = 0; A < P.Rank; ++A) {
    const Extent &Whole = P.Axes[A].Size;
    if (Inside[A] == 1)
      Count *= Whole.Count;
    else if (Inside[A] < Whole.Count)
      Count *= isExact(A) ? std::ceil(Whole.Count / Inside[A])
                          : Whole.Count / Inside[A] + 0.5;
  }
  return Count;
}

int64_t strideInRow(const Features::ReferenceGroup &S, unsigned Axis) {
  for (unsigned D = 0; D < S.Steps.size(); ++D)
    if (D != S.Row && S.Steps[D][Axis])
      return 0;
  return S.Row && !(S.Jumps & bit(Axis)) ? S.Steps[*S.Row][Axis] : 0;
}

} // namespace facet
