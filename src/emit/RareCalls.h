#ifndef FACET_EMIT_RARECALLS_H
#define FACET_EMIT_RARECALLS_H

#include "emit/Frame.h"

namespace facet {

/// Whether the tile has rare calls, and the NaNs that stand in for their
/// results can do no harm until its loops end.
bool mayDeferRareCalls(const Frame &F, const RegisterTile &T);

} // namespace facet

#endif
