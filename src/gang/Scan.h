#ifndef FACET_GANG_SCAN_H
#define FACET_GANG_SCAN_H

#include "gang/Rehearsal.h"

namespace facet {

/// Goes through the subscripts of all iterations. Then hands over the least and
/// the greatest address of each scanned stretch, in code that runs only if the
/// body reaches it.
void scanStretches(Frame &F, const Gang &G, Rehearsal::Visitor Each);

/// The value of which the scan keeps the bounds for it.
const llvm::Value *subscriptOf(const Stretch &S, const Clone &C);

} // namespace facet

#endif
