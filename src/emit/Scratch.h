#ifndef FACET_EMIT_SCRATCH_H
#define FACET_EMIT_SCRATCH_H

#include "emit/Guard.h"

namespace facet {

/// A block that starts on a cache line. Bytes is an i64. The guard fails if
/// there is none.
llvm::Value *allocate(Frame &F, Guard &G, llvm::Value *Bytes);
void deallocate(Frame &F, llvm::Value *Block);

/// The memory for a plan's buffers: one block for each call, which buffers take
/// from and give back like a stack.
class Scratch {
public:
  /// Lays the buffers out and allocates for this many threads. If that would
  /// pass the limit or fails, the original loops run. All threads share the
  /// block's first bytes, so many.
  Scratch(Frame &F, Guard &G, llvm::Value *Threads, llvm::Value *Shared,
          uint64_t Limit);

  llvm::Value *shared() const { return Block; }

  /// Gives the buffer the next free bytes of the running thread.
  void open(const Buffer &Opened);
  /// Whether a working copy is small enough to be made.
  llvm::Value *isMade(const Buffer &Copy) const {
    return Shapes.at(&Copy).IsMade;
  }
  /// Moves to the share of the thread with this number.
  void enterThread(llvm::Value *Number);
  void release();

private:
  struct Shape {
    std::vector<Poly> Strides;
    llvm::Value *Bytes, *IsMade = nullptr;
  };
  llvm::Value *layOut(const Node &N, Guard &G);
  void makeOptional(Shape &Copy, ArrayId Origin);

  Frame &F;
  uint64_t Limit;
  std::map<const Buffer *, Shape> Shapes;
  llvm::Value *PerThread, *Block = nullptr;
};

} // namespace facet

#endif
