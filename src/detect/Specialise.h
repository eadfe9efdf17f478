#ifndef FACET_DETECT_SPECIALISE_H
#define FACET_DETECT_SPECIALISE_H

#include "detect/Clone.h"
#include "support/Options.h"

namespace facet {

/// Moves what is invariant into the clone's preamble: arithmetic, the tests of
/// side exits, and the loads that give bounds, strides and base addresses.
/// The clone's loads in Fixed stay where they are.
void specialise(Clone &C, const Options &Opts,
                llvm::ArrayRef<llvm::Value *> Fixed = {});

/// Replaces complex numbers with their parts.
void splitPairs(Clone &C);

/// Unrolls the outermost loop whose iterations take turns between a few
/// buffers.
void unrollPeriods(Clone &C);

} // namespace facet

#endif
