// Estimates the cycles spent moving data between the levels of cache.
//
// For each cache, find the outermost loop one of whose iterations fits in it.
// That loop brings in each line that it touches once, every time it runs. Lines
// cost little while they come in long runs, which the prefetcher follows.

#include "cost/Cost.h"

#include <algorithm>
#include <cmath>

namespace facet {
namespace {

/// The streams that a prefetcher can follow at once.
constexpr double MostFollowed = 16;
/// The share of a cache that can be filled before conflicts evict live lines.
constexpr double Usable = 0.8;

struct Footprint {
  double Runs = 0, Lines = 0;
};

Footprint footprintOf(const Features::ReferenceGroup &S,
                      const std::vector<double> &Extents,
                      const std::vector<double> &Whole) {
  // A whole row runs on into the next.
  bool IsWholeRow = S.Row && *S.Row > 0;
  for (unsigned A = 0; IsWholeRow && A < Extents.size(); ++A)
    IsWholeRow = !S.Steps[*S.Row][A] || Extents[A] >= Whole[A];
  double Joined = 1;
  double Points = S.Offsets.size(), Rows = 1, Length = 1;
  AxisMask ByData = S.Jumps;
  for (AxisMask Drift : S.Drifts)
    ByData &= ~Drift;
  // An axis that picks the row anyway finds no further ones by data.
  for (unsigned D = 0; D < S.Steps.size(); ++D)
    for (unsigned A = 0; A < Extents.size(); ++A)
      if (D != S.Row && S.Steps[D][A])
        ByData &= ~bit(A);
  for (unsigned A = 0; A < Extents.size(); ++A) {
    if (S.Varies & bit(A))
      Points *= Extents[A];
    if (ByData & bit(A))
      Rows *= Extents[A];
  }
  for (unsigned D = 0; D < S.Steps.size(); ++D) {
    auto [Low, High] = std::ranges::minmax_element(
        S.Offsets, {}, [&](const std::vector<int64_t> &O) { return O[D]; });
    double Span = (*High)[D] - (*Low)[D] + 1;
    for (unsigned A = 0; A < Extents.size(); ++A)
      Span += (std::abs(S.Steps[D][A]) + bool(S.Drifts[D] & bit(A))) *
              (Extents[A] - 1);
    if (D == 0)
      Span = std::min(Span, S.MostRows);
    (D == S.Row || S.IsScratch || S.IsDense ? Length : Rows) *= Span;
    if (IsWholeRow && D + 1 == S.Row)
      Joined = Span;
  }
  double Bytes = Length * S.Bytes / S.CellsEach;
  double Lines = std::min(Rows * (1 + (Bytes - S.Bytes) / CacheLine), Points);
  return {std::min(Bytes > CacheLine ? Rows / Joined : Rows, Lines), Lines};
}

/// Bins that the data alone picks, and that are added to, are few.
bool isHistogram(const Features::ReferenceGroup &S) {
  return S.IsRead && S.IsWritten && S.Jumps && S.Steps.size() == 1 &&
         std::ranges::all_of(S.Steps[0], std::logical_not());
}

} // namespace

double trafficCycles(const Features &P, const Mapping &How,
                     const std::vector<bool> &IsPacked, const Machine &Hw) {
  // Level n is the inside of the first n loops, the enclosing ones included.
  std::vector<std::vector<double>> Extents{P.WholeExtents};
  std::vector<double> Runs{1};
  for (const auto *Loops : {&P.Outer, &How.Loops})
    for (const Features::Stride &L : *Loops) {
      std::vector<double> Inside = Extents.back();
      Inside[L.Axis] = std::min<double>(Inside[L.Axis], L.Size);
      Runs.push_back(Runs.back() * Extents.back()[L.Axis] / Inside[L.Axis]);
      Extents.push_back(std::move(Inside));
    }
  double Scale = P.Runs / Runs[P.Outer.size()];
  for (unsigned A = 0; A < P.Rank; ++A)
    Scale *= P.Axes[A].Size.Count / Extents[P.Outer.size()][A];

  // A packed operand is read from its array outside the pack's scope, and from
  // a dense buffer inside.
  auto ScopeOf = [&](const Mapping::Pack &Pack) {
    return P.Outer.size() + Pack.Scope;
  };
  auto FillLevel = [&](const Features::ReferenceGroup &S) {
    size_t Level = 0;
    for (const Mapping::Pack &Pack : How.Packs)
      if (!(S.Varies & ~P.Nodes[Pack.Node].Varies))
        Level = std::max(Level, ScopeOf(Pack));
    return Level;
  };
  auto BufferLines = [&](const Mapping::Pack &Pack, size_t Level) {
    const Features::Work &W = P.Nodes[Pack.Node];
    double Bytes = W.Node->Type.bytes();
    for (unsigned A = 0; A < P.Rank; ++A)
      if (W.Varies & bit(A))
        Bytes *= Extents[std::max(Level, ScopeOf(Pack))][A];
    return Bytes / CacheLine;
  };
  std::vector<std::vector<Footprint>> Prints(Extents.size());
  std::vector<double> Totals(Extents.size());
  for (size_t Level = 0; Level < Extents.size(); ++Level) {
    for (unsigned S = 0; S < P.Groups.size(); ++S) {
      Prints[Level].push_back(
          P.Groups[S].IsFleeting || P.Groups[S].IsNearby ||
                  P.Groups[S].IsByPairs || isHistogram(P.Groups[S])
              ? Footprint()
              : footprintOf(P.Groups[S], Extents[Level], P.WholeExtents));
      if (!IsPacked[S] || Level <= FillLevel(P.Groups[S]))
        Totals[Level] += Prints[Level].back().Lines;
    }
    for (const Mapping::Pack &Pack : How.Packs)
      Totals[Level] += BufferLines(Pack, Level);
  }

  struct Cache {
    double Bytes, CyclesPerLine, CyclesPerRun;
  };
  // A last cache that many cores share is nearer to memory than to the second.
  constexpr double PastSecond = 8;
  double FromLast = Hw.HasFastLastCache ? 2 : 5;
  const Cache Caches[] = {{double(Hw.FirstCache), 2, 1},
                          {double(Hw.SecondCache), FromLast, 12},
                          {double(Hw.LastCache), PastSecond - FromLast, 20}};
  double Cycles = 0;
  for (const Cache &C : Caches) {
    if (P.IsWarm && Totals[0] * CacheLine <= Usable * C.Bytes)
      break;
    size_t Fits = 1;
    while (Fits + 1 < Extents.size() &&
           Totals[Fits] * CacheLine > Usable * C.Bytes)
      ++Fits;
    if (Fits >= Extents.size())
      break;
    double Followed = 0;
    for (unsigned S = 0; S < P.Groups.size(); ++S)
      Followed += IsPacked[S] ? 0 : Prints[Fits][S].Runs;
    for (unsigned S = 0; S < P.Groups.size(); ++S) {
      const Features::ReferenceGroup &Stream = P.Groups[S];
      size_t Level = Fits - 1;
      if (IsPacked[S])
        Level = std::min(Level, FillLevel(Stream));
      const Footprint &All = Prints[Level][S], &One = Prints[Level + 1][S];
      if (!All.Lines ||
          (P.Warm.contains(Stream.Array) && Fits <= P.Warm.at(Stream.Array)))
        continue;
      double Starts = !IsPacked[S] && Followed > MostFollowed
                          ? All.Lines * One.Runs / One.Lines
                          : All.Runs;
      Cycles += Runs[Level] *
                (All.Lines * C.CyclesPerLine + Starts * C.CyclesPerRun) *
                (Stream.IsWritten ? 1.5 : 1);
    }
    for (const Mapping::Pack &Pack : How.Packs)
      if (Fits > ScopeOf(Pack))
        Cycles +=
            Runs[Fits - 1] * BufferLines(Pack, Fits - 1) * C.CyclesPerLine;
  }
  return Cycles * Scale;
}

} // namespace facet
