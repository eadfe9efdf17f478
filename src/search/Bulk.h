#ifndef FACET_SEARCH_BULK_H
#define FACET_SEARCH_BULK_H

#include "search/Recipe.h"

namespace facet {

/// Splits the one open leaf of a recipe, which lies inside these tile loops, in
/// two. Its bulk reads only cells that the tile does not write, and so runs
/// like a product. Returns the place of the rest, if there is such a bulk.
std::optional<TreePath> splitOffBulk(Recipe &R, const std::vector<Loop> &Tiles);

} // namespace facet

#endif
