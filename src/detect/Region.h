#ifndef FACET_DETECT_REGION_H
#define FACET_DETECT_REGION_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

namespace facet {

/// Sibling loops that run one after another, and the path between them. The
/// fast version follows that path; the guard checks that the source would too.
struct Region {
  std::vector<llvm::Loop *> Loops;
  llvm::SmallSetVector<llvm::BasicBlock *, 16> Blocks;
  /// The region ends on this successor of this block. Every other edge out of
  /// it is a side exit, which is assumed not to be taken.
  llvm::BasicBlock *Exiting = nullptr;
  unsigned ExitSuccessor = 0;

  llvm::BasicBlock *entry() const { return Loops.front()->getHeader(); }
};

/// The levels of loops in L, itself included.
unsigned heightOf(const llvm::Loop &L);

/// The region of one loop. Refuses what is plainly out of reach, cheaply.
Region regionOf(llvm::Loop &L, const llvm::TargetLibraryInfo &Libraries);

/// Adds the next sibling loop to the region, if there is one that is fit to be
/// modelled and works on the same memory.
bool extendRegion(Region &R, const llvm::LoopInfo &Loops,
                  const llvm::TargetLibraryInfo &Libraries);

} // namespace facet

#endif
