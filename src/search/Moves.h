// The candidates that the search in Schedule.cpp weighs.

#ifndef FACET_SEARCH_MOVES_H
#define FACET_SEARCH_MOVES_H

#include "target/Machine.h"
#include "transform/Bands.h"

namespace facet {

/// A tile size for each axis of a band; 0 leaves the axis whole.
using TileSizes = std::vector<int64_t>;

/// Statements that share a temporary stay together while it would be large, or
/// if it could then live in registers. So do those of one unit.
std::vector<std::pair<StmtId, StmtId>> tiesOf(const Group &G);

/// Ways to narrow the parallel axes that no loop has narrowed yet.
std::vector<TileSizes> stripsOf(const Group &G,
                                const std::vector<BandAxis> &Band);

/// Ways to tile a skewed band whose first axis sweeps the same data repeatedly.
std::vector<TileSizes> timeTilesOf(const Group &G,
                                   const std::vector<BandAxis> &Band,
                                   const Machine &Hw);

/// Whether both groups stream through an array that is as large as their work,
/// so that running them strip by strip saves a trip to memory.
bool streamSameData(const Group &A, const Group &B);

/// The user's arrays of which each instance of some part touches a new cell.
std::set<ArrayId> streamedBy(const Group &G);

/// Whether some part moves along the rows of a matrix as the axis advances.
bool followsRows(const Group &G, const Axis &Along);

/// The axis along the rows of a matrix that a serial nest updates many times,
/// if the band allows a panel of its columns to be finished before the next.
std::optional<unsigned> panelAxisOf(const Group &G,
                                    const std::vector<BandAxis> &Band);

/// The group before, at and after a pivot: the one position along the axis that
/// writes what all the others read. Empty unless the axis is parallel in each.
std::vector<Group> splitAtPivot(const Group &G, const Axis &Along);

/// A tile of a solver, cut in two. The bulk reads only cells that the tile does
/// not write, so it runs like a product.
struct Cut {
  Group Bulk, Rest;
  bool IsBulkFirst;
};

/// The serial axes along which a solver's result is written.
std::vector<unsigned> resultAxesOf(const Group &G,
                                   const std::vector<BandAxis> &Band);
/// Tiles are the innermost loops around the group.
std::optional<Cut> cutOffBulk(const Group &Tile,
                              const std::vector<Loop> &Tiles);

/// Whether each component accumulates along one axis, and is parallel
/// otherwise.
bool isProductLike(const Group &G);

/// With two tiled axes: the tiles below, on and above the diagonal. Off it, one
/// of the axes is parallel. With one axis, the group as it is.
std::vector<Group> casesOf(const Group &G, const std::vector<Loop> &Tiles);

} // namespace facet

#endif
