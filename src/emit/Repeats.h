#ifndef FACET_EMIT_REPEATS_H
#define FACET_EMIT_REPEATS_H

#include "emit/Install.h"

namespace facet {

/// Ends the life of replacements that have been installed, and keeps one of
/// each set of equal fast versions.
void mergeRepeats(llvm::SmallVector<Replacement, 0> Installed);

} // namespace facet

#endif
