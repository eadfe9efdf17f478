#ifndef FACET_DETECT_REGION_H
#define FACET_DETECT_REGION_H

#include "support/Refusal.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

namespace facet {

/// In a region that is modelled.
constexpr unsigned MostInRegion = 3000;

/// Sibling loops that run one after another, and the path between them. The
/// fast version follows that path; the guard checks that the source would too.
struct Region {
  std::vector<llvm::Loop *> Loops;
  llvm::SmallSetVector<llvm::BasicBlock *, 16> Blocks;
  /// The region ends on this successor of this block. Every other edge out of
  /// it is a side exit, which is assumed not to be taken.
  llvm::BasicBlock *Exiting = nullptr;
  unsigned ExitSuccessor = 0;

  /// A region that is only described may instead be all the blocks from Start
  /// up to Join.
  llvm::BasicBlock *Start = nullptr, *Join = nullptr;

  /// If it leaves out blocks of its loop for the calls that they make: the
  /// refusal that the first would be.
  std::optional<Refusal> RareCall;

  /// Whether its one loop is to run as a gang, in place of being modelled.
  bool IsGang = false;

  /// Whether its clone holds a copy of the function that this calls.
  bool inlines(const llvm::Instruction &I,
               const llvm::TargetLibraryInfo &Libraries) const;

  llvm::BasicBlock *entry() const {
    return Start ? Start : Loops.front()->getHeader();
  }
  llvm::BasicBlock *exit() const {
    return Join ? Join : Exiting->getTerminator()->getSuccessor(ExitSuccessor);
  }
  /// Whether an edge from this block to the entry stays in the region.
  bool loopsBackFrom(llvm::BasicBlock *Block) const {
    return Start ? Blocks.contains(Block) : Loops.front()->contains(Block);
  }
  bool endsOn(const llvm::BasicBlock *From, const llvm::BasicBlock *To) const {
    return To == exit() && (Join || From == Exiting);
  }
};

/// A region that is only described never runs. Its clone keeps the source's
/// blocks, and is not narrowed to the sizes and paths that are worth
/// optimising.
enum Purposes { ToOptimise, ToDescribe };

/// The levels of loops in L, itself included.
unsigned heightOf(const llvm::Loop &L);

/// The source's statement that starts the loop.
llvm::DebugLoc placeOf(const llvm::Loop &L);

/// Refuses blocks that are too many, or hold what a nest cannot.
void screenBlocks(llvm::ArrayRef<llvm::BasicBlock *> Blocks,
                  const llvm::TargetLibraryInfo &Libraries, Purposes Purpose);

/// The region of one loop. Refuses what is plainly out of reach, cheaply.
Region regionOf(llvm::Loop &L, const llvm::TargetLibraryInfo &Libraries,
                Purposes Purpose = ToOptimise);
/// The same, without the blocks whose calls are seldom made.
Region usualPathsOf(llvm::Loop &L, const llvm::TargetLibraryInfo &Libraries);
/// The same for a gang, which may be larger.
Region gangOf(llvm::Loop &L, const llvm::TargetLibraryInfo &Libraries);

} // namespace facet

#endif
