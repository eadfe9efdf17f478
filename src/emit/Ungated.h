#ifndef FACET_EMIT_UNGATED_H
#define FACET_EMIT_UNGATED_H

#include "emit/Frame.h"

namespace facet {

/// The nodes of a tile's body that run as if their gate were open.
using Ungated = llvm::SmallPtrSet<const Expr *, 8>;

/// Empty unless all of the tile's members are sums, to which a shut gate would
/// add only zeros and NaNs.
Ungated findUngated(const Frame &F, const Node &Tile, const TileShape &Shape);

/// Emits Run as a try, where that is wanted and safe. Run gives whether it has
/// dropped its sums, and so stored nothing. Returns whether the work is left.
llvm::Value *tryUngated(Frame &F, llvm::Value *IsWanted,
                        llvm::function_ref<llvm::Value *()> Run);

} // namespace facet

#endif
