#ifndef FACET_REPORT_WORDING_H
#define FACET_REPORT_WORDING_H

#include "lift/Lift.h"
#include "model/Vocabulary.h"

namespace facet {

/// Call it before the clone's body is replaced.
Vocabulary vocabularyOf(const Region &R, const Clone &C,
                        const SideTable &Table);

} // namespace facet

#endif
