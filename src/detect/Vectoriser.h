#ifndef FACET_DETECT_VECTORISER_H
#define FACET_DETECT_VECTORISER_H

#include "detect/Clone.h"

namespace facet {

/// The clone's blocks from those innermost loops of the region whose accesses
/// LLVM's vectoriser cannot tell apart, and which it so leaves scalar.
llvm::SmallPtrSet<const llvm::Value *, 8> blocksLeftScalar(const Region &R,
                                                           const Clone &C);

} // namespace facet

#endif
