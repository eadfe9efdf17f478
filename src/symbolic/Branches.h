#ifndef FACET_SYMBOLIC_BRANCHES_H
#define FACET_SYMBOLIC_BRANCHES_H

#include "detect/Span.h"
#include "support/Options.h"
#include "support/Refusal.h"
#include "symbolic/Symbolic.h"

namespace facet {

/// The control flow that depends on data. Within an opaque span, the model says
/// only what may run.
struct DataBranches {
  /// The largest such spans. A clone to optimise lists only those with loops.
  std::vector<Span> Opaque;
  /// What the user should hear of them, if they are in the way.
  std::optional<Refusal> Obstacle;
  /// The first branch on data that no span holds, if there is one.
  llvm::BasicBlock *Unheld = nullptr;

  /// The span of which the block is an arm, or null.
  const Span *around(llvm::BasicBlock *Block) const;
  /// The span that starts with the block's branch, or null.
  const Span *openedBy(const llvm::BasicBlock *Block) const;
};

DataBranches findDataBranches(const Clone &C, Symbolic &Values,
                              const Options &Opts);

/// Whether the loop is sure to end at this block's branch, if its test is met,
/// and that test is affine.
bool isCertainExit(const Clone &C, Symbolic &Values, const llvm::Loop &L,
                   llvm::BasicBlock *Block);

/// The loops in opaque spans that have no such exit.
Symbolic::LoopSet findEndlessLoops(Clone &C, const DataBranches &Branches);

/// The trips of a loop that counts by one, as its last test suggests, if they
/// are invariant.
std::optional<Poly> tripsOf(const llvm::Loop &L, Symbolic &Values);

} // namespace facet

#endif
