#ifndef FACET_LIFT_DOMAINS_H
#define FACET_LIFT_DOMAINS_H

#include "symbolic/Branches.h"

namespace facet {

/// When each block of the clone's body runs.
struct Domains {
  struct Block {
    llvm::BasicBlock *Source;
    /// { [i0, ...] }, with a counter for each loop around it. In an opaque
    /// span, it may run in only some of them.
    isl::set Iterations;
    /// What the model of its branch and its accesses rests on.
    std::set<Need> Needs;
  };
  /// In source order, with the blocks of each loop together.
  std::vector<Block> Blocks;
  /// The parameters for which every loop ends and no side exit is taken.
  isl::set Context;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Index;

  /// Null if it is never reached.
  Block *find(const llvm::BasicBlock *Source) {
    auto It = Index.find(Source);
    return It == Index.end() ? nullptr : &Blocks[It->second];
  }
};

Domains findDomains(const Clone &C, Symbolic &Values,
                    const DataBranches &Branches, isl::ctx Ctx);

} // namespace facet

#endif
