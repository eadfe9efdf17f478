// Loads and stores of one value for each lane.

#ifndef FACET_EMIT_MEMORY_H
#define FACET_EMIT_MEMORY_H

#include "emit/Location.h"

namespace facet {

/// Lanes outside the mask touch no memory, and read as NaN or zero.
llvm::Value *load(Points &At, const Location &From, llvm::Value *Mask);
llvm::Value *loadLane(Points &At, const Location &From, unsigned Lane,
                      llvm::Value *Mask);
/// Always emits at the frame's builder.
void store(Points &At, const Location &To, llvm::Value *Content,
           llvm::Value *Mask);

} // namespace facet

#endif
