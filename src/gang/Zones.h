#ifndef FACET_GANG_ZONES_H
#define FACET_GANG_ZONES_H

#include "emit/Frame.h"
#include "gang/Shapes.h"

namespace facet {

/// A call whose iterations fall into more zones runs the original.
constexpr unsigned MostZones = 16;

/// The shapes of the loop's body: within a zone, if that frees a store or the
/// load of a pointer from its mask.
Shapes shapesOf(const Clone &C, llvm::Loop &L, SideTable &Table);

/// One side of a cut, as an i64 within 2^62: its value now, and its
/// step.
struct Side {
  llvm::Value *Now;
  int64_t Step;
};

/// How many of the Most iterations from this one on are sure to give the cut
/// its present outcome. That is at least one.
llvm::Value *lengthOfZone(Frame &F, llvm::CmpInst::Predicate Is, Side X, Side Y,
                          llvm::Value *Most);

/// Emits a loop over the zones. Given the number of one and its first
/// iteration, Body returns the iteration after its last.
void forEachZone(
    Frame &F,
    llvm::function_ref<llvm::Value *(llvm::Value *, llvm::Value *)> Body);

/// The same for the zones that the guard has found, given the array of their
/// ends, or null for just one. Body gets a first iteration and an end.
void forEachZoneOf(Frame &F, llvm::Value *Ends,
                   llvm::function_ref<void(llvm::Value *, llvm::Value *)> Body);

} // namespace facet

#endif
