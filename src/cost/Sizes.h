// The sizes worth trying. Strategies hold no numbers of their own: they take
// them from here, and the cost model picks among the results.

#ifndef FACET_COST_SIZES_H
#define FACET_COST_SIZES_H

#include "cost/Cost.h"

namespace facet {

/// A tile size for each axis of a band; 0 leaves the axis whole.
using TileSizes = std::vector<int64_t>;

/// Strips of axes along which data is reused. Both are multiples of every
/// number of lanes and copies that a register tile is likely to have.
constexpr int64_t WideStrip = 384, NarrowStrip = 48;
/// Wide strips along more axes than this would overflow any cache.
constexpr unsigned MostWideAxes = 2;
/// A strip of rows that serve only as independent chains.
constexpr int64_t ChainStrip = 16;
/// A strip of a row that is handed from vectors to a recurrence.
constexpr int64_t ChainRow = 128;
/// Threads cut a strip no finer than this, and need no more shares than this.
constexpr int64_t FinestStrip = 48;
constexpr double PlentyOfShares = 8;
/// The stages of a pipeline overlap only if a row takes several steps.
constexpr int64_t LongestAdvance = 256;

/// The rows, or planes, in a strip of fused nests.
std::vector<int64_t> fusedRowsOf(const Workload &G);
/// Fusion must promise this much, as it makes for more and shorter loops.
constexpr double LeastFusionGain = 1.08;
/// A version for thin rows must promise this much, as it doubles the code.
constexpr double LeastVersionGain = 1.6;
/// The side of the block that a small version is made for, those that it may
/// serve as well, and what it must promise.
constexpr int64_t SmallSide = 14, SmallSides[] = {24, 32, 48, 64};
constexpr double LeastSmallGain = 1.2;
/// Up to this length, LLVM spends much of its time on the ends of a row.
constexpr int64_t LongestBlockRow = 24;
/// A temporary of at most this many cells may be passed between loops.
constexpr double SmallTemporary = 1 << 18;

/// The sides of a solver's tiles, and of the tiles within their triangles.
constexpr int64_t SolverSides[] = {192, 24};
/// The same for a solver of one row, whose tile must fit the registers.
constexpr int64_t RowSide = 96;
/// The steps of an elimination that are taken together, and the rows that go
/// through them together.
constexpr int64_t PivotBlock = 32, PivotStrip = 48;
/// Columns in a panel whose sums stay in registers, and the rows that share
/// its loads.
constexpr int64_t PanelWidth = 64, PanelRows = 12;

/// Where every array has rows this long along one axis, it takes the lanes.
constexpr double LongRow = 100;
/// A grid, or an image with its channels, has this many parallel axes.
constexpr unsigned MostSpaceAxes = 3;
/// The shapes of register tiles.
constexpr unsigned VectorCounts[] = {1, 2, 3, 4, 6, 8};
constexpr unsigned CopyCounts[] = {2, 3, 4, 6, 8, 12};
/// Enough copies that a wavefront's rows can be read and written in blocks.
constexpr unsigned WavefrontVectors[] = {1, 2, 3, 4};
constexpr unsigned WavefrontCopies[] = {4, 8, 16};
/// Each lane of a wavefront walks along a row, and prefetchers follow few.
constexpr unsigned MostWavefrontLanes = 32;
/// Two vectors of 32-bit cells. More rows would make larger triangles.
inline int64_t rowsInWavefront(const Machine &Hw) { return Hw.VectorBits / 16; }
/// Bounds the code of one tile, in operations, and so the compile time.
constexpr unsigned LargestTile = 640;
constexpr unsigned MostPacks = 6;
/// Narrower cells cannot be broadcast straight from memory.
constexpr unsigned BroadcastBytes = 4;
/// Cells along a side of a tile that is read by rows and written by columns.
constexpr int64_t CrossingSides[] = {64, 256};
/// Bytes of each row in a strip that is kept in cache across a serial loop, and
/// the longest row that needs no such strip.
constexpr int64_t StripBytes = 4096, ShortRow = 512;

/// About this many positions, in whole steps, and cutting a known length
/// evenly.
int64_t evenTile(const Extent &Whole, double Size, int64_t Step);

/// The width along the lanes and the depth along the first serial loop of the
/// blocks of an accumulation, whose tile has the loops Inside.
struct BlockSize {
  double Width, Depth;
};
std::vector<BlockSize> blockSizesOf(const Features &P, const Mapping &Shape,
                                    const std::vector<unsigned> &Inside,
                                    const Machine &Hw);

/// Tiles of a skewed band whose first axis sweeps the same grids repeatedly.
std::vector<TileSizes> timeTileSizesOf(const Workload &G,
                                       const std::vector<BandAxis> &Band,
                                       const Machine &Hw);
/// The share of such a tile's cells that its steps bring in anew.
double fringeOf(const TileSizes &Sizes);

/// Columns in a panel that the second cache keeps from one pass to the next.
int64_t copiedPanelOf(unsigned CellBytes, const Machine &Hw);

/// The positions in a strip whose temporaries take so many bytes each, or 0 if
/// the limit leaves too few.
int64_t scratchStripOf(double Bytes, const Machine &Hw, const Options &Opts);

} // namespace facet

#endif
