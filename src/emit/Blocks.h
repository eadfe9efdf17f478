#ifndef FACET_EMIT_BLOCKS_H
#define FACET_EMIT_BLOCKS_H

#include "emit/Limits.h"

namespace facet {

/// The cells that a nest touches in an array without tables.
struct Block {
  Limits Bytes;
  std::vector<Limits> Subscripts;
};

struct BlockPair {
  ArrayId First, Second;
  /// Whether they are one array, and may be. That passes only if no other
  /// pair's ranges meet.
  llvm::Value *AreOne;
};

/// Whether the two arrays might be blocks of one, which the guard can tell
/// apart though their ranges of addresses meet.
bool mayAlternate(const Model &M, ArrayId First, ArrayId Second);

/// Requires that no such pair shares a byte.
void requireBlocksApart(Frame &F, Guard &G,
                        const std::map<ArrayId, Block> &Blocks,
                        llvm::ArrayRef<BlockPair> Pairs);

} // namespace facet

#endif
