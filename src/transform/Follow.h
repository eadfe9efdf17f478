#ifndef FACET_TRANSFORM_FOLLOW_H
#define FACET_TRANSFORM_FOLLOW_H

#include "analysis/Dependences.h"
#include "plan/Text.h"

namespace facet {

/// Applies a user's steps. Throws PlanFault, also for a step that is illegal.
Plan follow(const PlanSection &Section, const Model &M, const Dependences &D,
            const Vocabulary &Words);

} // namespace facet

#endif
