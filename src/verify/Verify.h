#ifndef FACET_VERIFY_VERIFY_H
#define FACET_VERIFY_VERIFY_H

#include "plan/Plan.h"

namespace facet {

/// Refuses the nest, as a bug, unless the plan runs every instance once and
/// every read sees the value that it sees in the source.
void verify(const Plan &P);

} // namespace facet

#endif
