#ifndef FACET_DETECT_SPECIALISE_H
#define FACET_DETECT_SPECIALISE_H

#include "detect/Clone.h"

namespace facet {

/// Moves what is invariant into the clone's preamble: arithmetic, the tests of
/// side exits, and the loads that give bounds, strides and base addresses.
void specialise(Clone &C);

/// Whether control can only go from this block to the clone's Fail.
bool isSideExit(const Clone &C, const llvm::BasicBlock *Block);

/// Whether the types of two accesses show that they touch different memory.
bool areApartByType(const Clone &C, const llvm::Instruction &A,
                    const llvm::Instruction &B);

} // namespace facet

#endif
