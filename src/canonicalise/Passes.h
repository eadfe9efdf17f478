// The passes of canonicalise. Each leaves the clone's analyses up to date.

#ifndef FACET_CANONICALISE_PASSES_H
#define FACET_CANONICALISE_PASSES_H

#include "detect/Clone.h"
#include "support/Options.h"

namespace facet {

/// Replaces complex numbers with their parts.
void splitPairs(Clone &C);

/// Unrolls the outermost loop whose iterations take turns between a few
/// buffers.
void unrollPeriods(Clone &C);

/// Moves what is invariant into the clone's preamble: arithmetic, the tests of
/// side exits, and the loads that give bounds, strides and base addresses.
void specialise(Clone &C, const Options &Opts,
                llvm::ArrayRef<llvm::Value *> Fixed = {});

/// Replaces each PHI that carries a row with a load from the row's table.
void reloadRows(Clone &C);

/// Replaces each memset, memcpy and memmove with loops over its array's
/// elements.
void expandFills(Clone &C);

/// Replaces branches on data with selects and predicates, outside opaque spans.
void flattenBranches(Clone &C, const Options &Opts);

} // namespace facet

#endif
