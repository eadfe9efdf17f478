#ifndef FACET_CANONICALISE_CANONICALISE_H
#define FACET_CANONICALISE_CANONICALISE_H

#include "detect/Clone.h"
#include "support/Options.h"

namespace facet {

/// Rewrites the clone until it holds only counted loops, loads, stores, pure
/// operations and affine branches, as far as that is possible. The clone's
/// loads in Fixed stay where they are.
void canonicalise(Clone &C, const Options &Opts,
                  llvm::ArrayRef<llvm::Value *> Fixed = {});

} // namespace facet

#endif
