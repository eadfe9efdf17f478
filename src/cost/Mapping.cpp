#include "cost/Mapping.h"

#include <algorithm>
#include <bit>

namespace facet {

unsigned vectorLengthOf(const Features &P, unsigned Lane, const Machine &Hw) {
  unsigned Widest = 8;
  for (const Features::Work &W : P.Nodes) {
    // Counters are narrowed as soon as they are used.
    if ((W.Varies & bit(Lane)) && W.HasCell)
      Widest = std::max(Widest, W.Node->Type.Bits);
    if (W.Node->Steps)
      for (const Expr &E : *W.Node->Steps)
        Widest = std::max(Widest, E.Type.Bits);
  }
  return std::max(Hw.VectorBits / std::bit_ceil(Widest), 1U);
}

int pullOf(const Features &P, unsigned A) {
  int Sum = 0;
  for (const Features::ReferenceGroup &S : P.Groups) {
    if (S.IsScratch)
      continue;
    // The nearer a subscript is to the last, the shorter its stride.
    for (unsigned D = 0; D < S.Steps.size(); ++D)
      if (S.Steps[D][A])
        Sum -= S.Steps.size() - 1 - D;
    Sum += S.isContiguous(A) ? 4 + S.IsWritten : 0;
  }
  return Sum;
}

bool isNearPeak(const Features &P, const Mapping &How) {
  auto Serial =
      std::count_if(P.Axes.begin(), P.Axes.begin() + P.Rank,
                    [](const Features::Dimension &D) { return !D.IsParallel; });
  if (Serial == 0 || (Serial == 1 && (How.LaneAxis || P.Rank == 1)))
    return true;
  // Such rows cannot be packed, but a strip of them can be copied.
  auto WalksDownResult = [&](const Features::ReferenceGroup &S) {
    unsigned Inner = How.Loops.back().Axis;
    return !How.CopyAxis && !S.IsDense && Inner != How.LaneAxis &&
           (S.Varies & bit(*How.LaneAxis)) && (S.Varies & bit(Inner)) &&
           std::ranges::count(P.Groups, S.Array,
                              &Features::ReferenceGroup::Array) > 1;
  };
  return How.LaneAxis &&
         std::ranges::all_of(P.Groups,
                             [&](const Features::ReferenceGroup &S) {
                               return S.IsWritten
                                          ? S.isContiguous(*How.LaneAxis)
                                          : !WalksDownResult(S);
                             }) &&
         std::ranges::all_of(
             P.Nodes, [](const Features::Work &W) { return W.Part == 0; });
}

std::vector<double> extentsInside(const Features &P, const Mapping &How,
                                  unsigned First) {
  std::vector<double> Inside;
  Inside.reserve(P.Axes.size());
  for (const Features::Dimension &D : P.Axes)
    Inside.push_back(D.Size.Count);
  for (unsigned L = 0; L < First; ++L) {
    double &Count = Inside[How.Loops[L].Axis];
    Count = std::min<double>(Count, How.Loops[L].Size);
  }
  return Inside;
}

double scoreOf(const Features &P, const Mapping &How, double Cycles) {
  // Copies of a long body lie too far apart for the core to overlap their work,
  // and their values crowd the registers.
  constexpr double ShortBody = 24;
  double Length = std::max(P.Nodes.size() / ShortBody, 1.0);
  return Cycles * (1 + (P.IsMinor ? 0.04 : 0.002) * How.Vectors * How.Copies *
                           Length * Length);
}

} // namespace facet
