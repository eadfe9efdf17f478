#ifndef FACET_DETECT_EXACTNESS_H
#define FACET_DETECT_EXACTNESS_H

#include "detect/Region.h"
#include "target/Machine.h"

namespace facet {

/// Refuses a region whose bits depend on how LLVM goes on to compile its loops.
/// Returns the reals that it may compute with the wrong sign of a zero. They
/// reach nothing but its results, and it can be run again.
llvm::SmallPtrSet<llvm::Value *, 8>
screenExactness(const Region &R, const llvm::TargetLibraryInfo &Libraries,
                const Machine &Hw, bool IsBeforeLink);

/// Whether it is an fmin or an fmax, which may give either zero.
bool isExtremum(const llvm::Value *V);

/// Whether the source's flags leave the compiler no choice of result, so that
/// every correct version of the region gives the same bits.
bool hasOneResult(const llvm::Function &Fn, const Machine &Hw);

/// Whether a directive lets LLVM regroup the reals that the loop carries.
bool isRegrouped(const llvm::Loop &L);

} // namespace facet

#endif
