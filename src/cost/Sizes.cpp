#include "cost/Sizes.h"

#include "analysis/Positions.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace facet {
namespace {

/// A time tile's steps, and its fewest rows.
constexpr int64_t StepsPerTile = 64, ShortestSide = 4;

} // namespace

std::vector<int64_t> fusedRowsOf(const Workload &G) {
  // Few, and a multiple of any lanes or copies; but few planes fill a cache.
  const Part &Lead = G.lead();
  if (freedomOf(G, Lead, *G.statement(Lead).Target) > 2)
    return {2, 12};
  return {12, 32};
}

int64_t evenTile(const Extent &Whole, double Size, int64_t Step) {
  if (Whole.IsBounded)
    Size =
        std::ceil(Whole.Count / std::ceil(Whole.Count / Size / 1.25) / Step) *
        Step;
  return std::max<int64_t>(Size / Step, 1) * Step;
}

// A block of the operands that vary along the lanes stays in the second cache,
// and a sliver of the others in the first.
std::vector<BlockSize> blockSizesOf(const Features &P, const Mapping &Shape,
                                    const std::vector<unsigned> &Inside,
                                    const Machine &Hw) {
  AxisMask Looped = 0;
  double BlockBytes = 0, SliverBytes = 0, Tail = 1;
  for (unsigned A : Inside) {
    Looped |= bit(A);
    Tail *= A == Inside[0] ? 1 : P.Axes[A].Size.Count;
  }
  AxisMask Copy = Shape.CopyAxis ? bit(*Shape.CopyAxis) & ~Looped : 0;
  for (const Features::ReferenceGroup &S : P.Groups) {
    if (!(S.Varies & Looped))
      continue;
    double Bytes = std::max(S.Bytes, Hw.VectorBits / 8 / Shape.VectorLength);
    if (S.Varies & bit(*Shape.LaneAxis))
      BlockBytes += Bytes * std::ceil(std::sqrt(S.Offsets.size()));
    else
      SliverBytes +=
          Bytes * S.Offsets.size() * (S.Varies & Copy ? Shape.Copies : 1);
  }
  if (!BlockBytes)
    return {};
  double Fits =
      std::min(Hw.FirstCache * 0.4 / std::max(SliverBytes, 1.0),
               Hw.SecondCache * 0.5 / BlockBytes / (4 * Shape.lanes()));
  Fits = std::max(std::floor(std::min(Fits, 512.0) / Tail), 1.0);
  std::vector<BlockSize> Sizes;
  for (double Depth : {Fits, 4 * Fits}) {
    if (Depth > 32)
      Depth = std::floor(Depth / 16) * 16;
    double Width = Hw.SecondCache * 0.5 / BlockBytes / Tail /
                   std::min(Depth, P.Axes[Inside[0]].Size.Count);
    Sizes.push_back({std::min(Width, 1024.0), Depth});
    if (Tail == 1)
      break;
  }
  return Sizes;
}

std::vector<TileSizes> timeTileSizesOf(const Workload &G,
                                       const std::vector<BandAxis> &Band,
                                       const Machine &Hw) {
  const Part &Lead = G.lead();
  unsigned Space = G.rank(Lead) - 1;
  std::map<ArrayId, unsigned> Grids;
  for (const Part &P : G.Parts)
    for (const ExprRef &E : G.statement(P).accesses())
      if (freedomOf(G, P, *E) >= Space)
        Grids[E->Id] = std::max(Grids[E->Id],
                                E->Type.bytes() * (1 + !E->Operands.empty()));
  double PointBytes = 0;
  for (const auto &Entry : Grids)
    PointBytes += Entry.second;
  // A recurrence runs as a wavefront, whose ends are slow.
  Site Step = G;
  Step.fix(Band[0].Position);
  bool Recurs = std::ranges::any_of(
      Step.Edges, [](const Dependence &D) { return D.From == D.To; });
  if (Space == 1) {
    auto Cells = static_cast<int64_t>(Hw.FirstCache / 2.0 / PointBytes);
    if (Recurs || Grids.empty())
      return {};
    return {{StepsPerTile, int64_t(std::bit_floor(uint64_t(Cells)))}};
  }
  // Rows are long, so that their ragged ends are few.
  struct Level {
    double Cache;
    int64_t RowBytes, Grain;
  };
  std::vector<Level> Levels{{Hw.SecondCache / 2.0, 4096, 6},
                            {Hw.LastCache / 4.0, 4096, 6}};
  if (Recurs)
    Levels = {{Hw.LastCache / 4.0, 16384, 96}};
  // In three dimensions, rows are short enough to stay whole.
  bool CutsRows = Space == 2 && Band.size() > Space;
  // A slanted row is not aligned, and vectors that straddle two lines are fast
  // only in the first cache. Where a miss costs more, a squarer tile has fewer.
  if (CutsRows && !Recurs)
    Levels = {Hw.HasFastLastCache ? Level{Hw.FirstCache * 0.55, 2048, 2}
                                  : Level{Hw.FirstCache * 0.6, 1024, 3}};
  std::vector<TileSizes> Result;
  for (const Level &L : Levels) {
    int64_t Row = L.RowBytes / G.statement(Lead).Target->Type.bytes();
    double RowCells =
        CutsRows
            ? Row
            : G.extentOf(Lead, naturalPositions(*G.M, G.statement(Lead)).back())
                      .Count *
                  2;
    auto Side = static_cast<int64_t>(
        std::pow(L.Cache / PointBytes / RowCells, 1.0 / (Space - 1)));
    if (Side < L.Grain && !CutsRows)
      continue;
    TileSizes &Sizes = Result.emplace_back(
        Space + 1, std::max({Side / L.Grain * L.Grain, L.Grain, ShortestSide}));
    Sizes.front() = StepsPerTile;
    Sizes.back() = CutsRows ? Row : 0;
    Sizes.resize(Band.size());
  }
  return Result;
}

double fringeOf(const TileSizes &Sizes) {
  double Fringe = 0;
  for (unsigned A = 1; A < Sizes.size(); ++A)
    Fringe += Sizes[A] ? 2.0 / Sizes[A] : 0;
  return std::min(Fringe, 1.0);
}

int64_t copiedPanelOf(unsigned CellBytes, const Machine &Hw) {
  constexpr unsigned Rows = 1024, Narrowest = 2 * CacheLine,
                     Widest = 8 * CacheLine;
  return std::clamp(std::bit_floor(Hw.SecondCache / 2 / Rows), Narrowest,
                    Widest) /
         CellBytes;
}

int64_t scratchStripOf(double Bytes, const Machine &Hw, const Options &Opts) {
  // Long enough that the plan inside is the one that was weighed.
  constexpr uint64_t Shortest = 2048;
  uint64_t Count = std::min(Hw.LastCache / 4, Opts.ScratchLimit / 2) / Bytes;
  return Count < Shortest ? 0 : std::bit_floor(Count);
}

} // namespace facet
