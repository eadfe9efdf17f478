#ifndef FACET_CANONICALISE_SPLIT_H
#define FACET_CANONICALISE_SPLIT_H

#include "canonicalise/Evolution.h"
#include "symbolic/Symbolic.h"

namespace facet {

/// Whether the preamble can compute it.
bool isKnownBefore(const llvm::SCEV *S, const Clone &C);

/// Whether the loop has one exit, after trips that the preamble can compute.
bool isCounted(const llvm::Loop &L, const Clone &C,
               llvm::ScalarEvolution &Evolution);

/// The loop's trips, if its test makes them a product of parameters, or a
/// constant as large as a grid.
std::optional<Poly> areaOf(const llvm::Loop &L, Symbolic &Values);

/// Tests that it is from 1 to INT32_MAX, so that a product of two cannot wrap.
llvm::Value *isModest(llvm::IRBuilder<> &B, llvm::Value *V);

/// Makes a counted loop into a nest with these trips, the innermost first,
/// whose product must be its own. Returns their counters. The clone needs a
/// refresh.
llvm::SmallVector<llvm::Value *> splitLoop(llvm::Loop &L,
                                           llvm::ArrayRef<llvm::Value *> Trips);

} // namespace facet

#endif
