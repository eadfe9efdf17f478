#ifndef FACET_TRANSFORM_APPLY_H
#define FACET_TRANSFORM_APPLY_H

#include "transform/Primitives.h"

namespace facet {

/// The plan that the steps make of the source's order. What they leave open
/// stays in that order. Vars has handed out the steps' variables. Throws
/// Illegal.
Plan applySteps(Model M, Dependences D, std::vector<PlanStep> Steps,
                Variables Vars);

/// The source's own next loop or sequence at a site.
Primitive nextInSource(const Site &S, Variables &Vars);

} // namespace facet

#endif
