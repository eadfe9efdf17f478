#ifndef FACET_DETECT_LASTING_H
#define FACET_DETECT_LASTING_H

#include "detect/Region.h"

#include "llvm/Analysis/AliasAnalysis.h"

namespace facet {

/// Whether a place still holds what was loaded from it. If that is only likely,
/// it can at least be read again.
enum class Lasting { No, Likely, Surely };

/// For a load that comes before the region, at the start of the region.
Lasting lastingOf(llvm::LoadInst &Load, const Region &R,
                  llvm::AAResults &Aliases);

} // namespace facet

#endif
