#ifndef FACET_SCOUT_STREAMS_H
#define FACET_SCOUT_STREAMS_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace facet {

/// An access that walks along memory, and stands for all others within a line
/// of it.
struct Stream {
  llvm::Instruction *Access;
  llvm::Value *Address;
  /// In bytes, for each iteration.
  int64_t Step;
};

/// Those of an innermost loop that start somewhere else as its nest goes on.
llvm::SmallVector<Stream> streamsOf(const llvm::Loop &L,
                                    llvm::ScalarEvolution &Evolution);

/// The outermost loop round it whose counter moves one of the streams, which a
/// loop over time does not.
const llvm::Loop *sweepOf(const llvm::Loop &L, llvm::ArrayRef<Stream> Streams,
                          llvm::ScalarEvolution &Evolution);

} // namespace facet

#endif
