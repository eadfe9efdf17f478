#ifndef FACET_SCOUT_COPY_H
#define FACET_SCOUT_COPY_H

#include "scout/Streams.h"
#include "support/Options.h"
#include "target/Machine.h"

namespace facet {

/// Whether a copy of the nest, in another function, would do just the same.
bool isCopyable(const llvm::Loop &Nest);

/// Gives the nest a copy that prefetches these streams, and races the two. The
/// nest is in simplified and LCSSA form, and its preheader has the number of
/// Bytes that it walks. Leaves all analyses out of date.
void addScout(const llvm::Loop &Nest, llvm::ArrayRef<Stream> Streams,
              llvm::Value *Bytes, const Machine &Hw, const Options &Opts);

} // namespace facet

#endif
