// Tries each axis for the lanes and for the copies, and each size of tile, in
// two orders of the loops: accumulating and streaming.

#include "search/Mappings.h"

#include <algorithm>

namespace facet {
namespace {

/// The outermost of many parallel axes is often a batch of one. Of three, it
/// is a grid's if some cell has neighbours along it, or if there are sums.
bool mayBeBatch(const Mappings &S, unsigned A) {
  auto HasNeighbours = [&](const Features::ReferenceGroup &G) {
    return (G.Varies & bit(A)) && G.Offsets.size() > 1;
  };
  return S.P.Axes[A].IsOutermost && (S.P.Open & bit(A)) &&
         S.Parallel.size() + (S.Serial.empty() &&
                              std::ranges::none_of(S.P.Groups, HasNeighbours)) >
             MostSpaceAxes;
}

/// A loop across the rows keeps a short row's mask in a register, or the
/// operands that all rows share.
bool mayRunAcross(const Mappings &S, unsigned Lane, unsigned Inner) {
  auto Suits = [&](const Features::ReferenceGroup &G) {
    return G.IsDense || (G.isContiguous(Lane) && !(G.Varies & bit(Inner)) &&
                         G.Offsets.size() > 1);
  };
  // Each array that it walks down waits for memory at every step.
  auto Misses = [&](const Features::ReferenceGroup &G) {
    return !G.IsDense && !G.IsScratch && (G.Varies & bit(Lane)) &&
           (G.Varies & bit(Inner));
  };
  return S.P.Axes[Lane].Size.IsShort ||
         (S.Serial.empty() && std::ranges::any_of(S.P.Groups, Suits) &&
          std::ranges::count_if(S.P.Groups, Misses) <= 2);
}

void tryOrders(Mappings &S, const Mapping &How) {
  if (S.isTooLarge(How))
    return;
  if (!S.Serial.empty())
    accumulate(S, How);
  if (S.P.Rank == 0)
    S.offer(How);
  // Without lanes, ties go to the axis whose cells lie closest in memory.
  std::vector<unsigned> Axes = S.Parallel;
  if (!How.LaneAxis)
    std::ranges::reverse(Axes);
  for (unsigned A : Axes)
    if (!How.LaneAxis || A == How.LaneAxis || mayRunAcross(S, *How.LaneAxis, A))
      stream(S, How, A);
}

void tryCopies(Mappings &S, Mapping How) {
  tryOrders(S, How);
  // Ties go to the first: the axis whose copies lie closest in memory.
  std::vector<unsigned> Axes(S.Parallel.rbegin(), S.Parallel.rend());
  Axes.insert(Axes.end(), S.Serial.rbegin(), S.Serial.rend());
  for (unsigned A : Axes) {
    const Features::Dimension &D = S.P.Axes[A];
    if (A == How.LaneAxis || mayBeBatch(S, A) ||
        (!D.IsParallel && D.Level != S.P.Axes[S.Serial.back()].Level))
      continue;
    How.CopyAxis = A;
    for (unsigned Copies : CopyCounts) {
      How.Copies = Copies;
      if (Copies <= D.Size.Count)
        tryOrders(S, How);
    }
  }
}

} // namespace

void shapeRegisterTiles(Mappings &S) {
  const Features &P = S.P;
  if (P.IsWavefront)
    return shapeWavefronts(S);
  if (P.IsBorder)
    return tryOrders(S, {});
  tryCopies(S, {});
  auto IsAlongRows = [&](unsigned A) {
    return std::ranges::all_of(
        P.Groups, [&](const Features::ReferenceGroup &G) {
          return G.isContiguous(A) || (!G.IsWritten && !(G.Varies & bit(A)));
        });
  };
  bool HasLongRows = std::ranges::any_of(S.Parallel, [&](unsigned A) {
    return IsAlongRows(A) && P.Axes[A].Size.Count >= LongRow;
  });
  for (unsigned Lane : S.Parallel) {
    if ((HasLongRows && !IsAlongRows(Lane)) || !S.movesAllStores(Lane))
      continue;
    Mapping How{.LaneAxis = Lane,
                .VectorLength = vectorLengthOf(P, Lane, S.Hw)};
    double Length = P.Axes[Lane].Size.Count;
    while (How.VectorLength > 2 && How.VectorLength >= 2 * Length)
      How.VectorLength /= 2;
    if (How.VectorLength < 2 || Length < 2)
      continue;
    for (unsigned Vectors : VectorCounts) {
      How.Vectors = Vectors;
      if (How.lanes() < Length + How.VectorLength)
        tryCopies(S, How);
    }
  }
}

} // namespace facet
