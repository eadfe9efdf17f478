#ifndef FACET_GANG_LANES_H
#define FACET_GANG_LANES_H

#include "gang/Checks.h"

namespace facet {

/// Emits the loop over the gangs. The private arrays end as the last iteration
/// leaves them. Returns the values for the PHIs after the loop.
std::vector<llvm::Value *> runGangs(Frame &F, const Gang &G,
                                    const GangStorage &Storage);

} // namespace facet

#endif
