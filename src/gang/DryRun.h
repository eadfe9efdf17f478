// Where reals, a search or a test decide which cell is loaded, no rehearsal can
// tell whether a store may hit it:
//
//   for i: k = x[i] / h; y[i] = lerp(table[k], table[k + 1])
//
// So the guard runs all gangs dry: it computes those addresses and nothing
// else, and compares each with the bytes that the loop stores to.
//
// It stores nothing, and loads only cells that no earlier step of the source
// would have changed. So it sees the source's values, and raises no flag that
// the source does not.

#ifndef FACET_GANG_DRYRUN_H
#define FACET_GANG_DRYRUN_H

#include "emit/Frame.h"
#include "gang/Gang.h"

namespace facet {

/// The blocks and instructions that decide whether the watched loads run, and
/// their addresses. Refuses a gang in which those depend on a store.
llvm::SmallPtrSet<const llvm::Value *, 8> findDryRun(const Gang &G);

/// The runtime's list of stretches, once they have been found apart.
struct StretchList {
  llvm::Value *First, *End;
};

/// Emits the dry run, given the ends of the zones. Returns whether the watched
/// loads miss all stores of the list.
llvm::Value *runDry(Frame &F, const Gang &G, StretchList Stores,
                    llvm::Value *ZoneEnds);

} // namespace facet

#endif
