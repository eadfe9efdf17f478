// A *convoy* runs nests that follow each other in turns, a few iterations of
// their outermost loops at a time, so that each finds in the cache what the
// last has left there:
//
//   for k: a[k] = ...                 for each pass:
//   if (wet) for k: b[k] = ...   =>     for some more k: a[k] = ...
//   for k: ... = a[k + 1] + b[k]        if (wet) for some more k: b[k] = ...
//                                       for some more k: ... = a[k + 1] + b[k]
//
// There is no model and no new loop: the source's own loops stop and resume,
// and the code between them runs in every pass. A *survey* first follows that
// code, and lists the addresses of each nest on the way. From those the runtime
// tells how far each may go (runtime/Convoy.cpp). So flags, descriptors and
// overlapping arrays need no case of their own.
//
// It is legal because conflicting accesses keep their order, and every pass
// takes the same way: the code between the members has no effect, uses no
// member's result, and loads nothing that a member writes.

#ifndef FACET_CONVOY_ROUTE_H
#define FACET_CONVOY_ROUTE_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"

namespace facet {

/// The ways that a convoy may take from its first nest. They have no cycle.
struct Route {
  /// The members' headers and the blocks between them. Each comes before those
  /// that it leads to.
  llvm::SetVector<llvm::BasicBlock *> Stops;
  /// The members: the loops, and the stores and fills between them.
  llvm::SmallSetVector<llvm::Loop *, 8> Nests;
  llvm::SmallSetVector<llvm::Instruction *, 8> Stores;
  /// The PHIs that hand on what such a loop has computed.
  llvm::SmallPtrSet<const llvm::Value *, 8> Results;
};

/// Where a member's loop ends. Null unless that is in its one latch.
llvm::BasicBlock *exitOfMember(const llvm::Loop &L);

/// Whether the member stops between iterations. A single loop runs all at once,
/// so that LLVM's vectoriser finds it as it was.
inline bool takesTurns(const llvm::Loop &L) { return !L.isInnermost(); }

/// The one loop inside a member, if that can stop and resume too. Else null.
llvm::Loop *rowsOfMember(const llvm::Loop &L);

/// The route as far as the last nest that shares memory with an earlier one;
/// empty if none does. Order is a reverse post-order, from the start's header.
Route routeFrom(llvm::ArrayRef<llvm::BasicBlock *> Order,
                const llvm::LoopInfo &Loops,
                llvm::function_ref<bool(llvm::Loop &)> Admits);

} // namespace facet

#endif
