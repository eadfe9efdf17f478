// Runs an axis in blocks.
//   for i, for j: A   =>   for J by 64: for i, for j in J..J + 63: A
// Legal if no dependence goes backwards along it. Those within one block stay
// open, so the axes that are tiled together must form a permutable band.

#include "transform/Primitives.h"

namespace facet {

Subtree tile(const Site &S, const step::Tile &How) {
  return inLoop(S, How.Tiles);
}

} // namespace facet
