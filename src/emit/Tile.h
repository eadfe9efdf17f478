#ifndef FACET_EMIT_TILE_H
#define FACET_EMIT_TILE_H

#include "emit/Frame.h"

namespace facet {

/// Emits a register tile and its loops.
void emitTile(Frame &F, const Node &Tile);

} // namespace facet

#endif
