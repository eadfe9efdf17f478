#ifndef FACET_DETECT_SPAN_H
#define FACET_DETECT_SPAN_H

#include "detect/Clone.h"

namespace facet {

/// Control enters at Head's branch, and runs through some of Arms to Join,
/// within one iteration of their loop.
struct Span {
  llvm::BasicBlock *Head, *Join = nullptr;
  /// Apart from back edges, each block comes after its predecessors.
  llvm::SmallSetVector<llvm::BasicBlock *, 8> Arms;
  /// The levels of loops among the arms.
  unsigned Height = 0;
};

/// Finds spans, while the clone's control flow at most loses edges.
class Spans {
public:
  explicit Spans(const Clone &C);

  /// The smallest span that holds the block's branch. There is none if it would
  /// have a side exit, or be one of the region's outermost loops.
  std::optional<Span> around(llvm::BasicBlock *Block) const;

  /// The body's blocks, in reverse post-order.
  std::vector<llvm::BasicBlock *> Blocks;

private:
  const Clone &C;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Number;
};

/// Whether control can only go from this block to the clone's Fail.
bool isSideExit(const Clone &C, const llvm::BasicBlock *Block);
/// Whether the block is in a loop, and one side of its branch starts with a
/// test for a side exit that the other goes round.
bool turnsOnCheck(const Clone &C, const llvm::BasicBlock &Block);

} // namespace facet

#endif
