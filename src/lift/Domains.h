#ifndef FACET_LIFT_DOMAINS_H
#define FACET_LIFT_DOMAINS_H

#include "lift/Symbolic.h"

namespace facet {

/// When each block of the clone's body runs.
struct Domains {
  struct Block {
    llvm::BasicBlock *Source;
    /// { [i0, ...] }, with a counter for each loop around it.
    isl::set Iterations;
    /// What the model of its branch and its accesses rests on.
    std::set<Need> Needs;
  };
  /// In source order, with the blocks of each loop together.
  std::vector<Block> Blocks;
  /// The parameters for which every loop ends and no side exit is taken.
  isl::set Context;
};

Domains findDomains(const Clone &C, Symbolic &Values, isl::ctx Ctx);

} // namespace facet

#endif
