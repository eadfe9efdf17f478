#ifndef FACET_PLUGIN_PLANNING_H
#define FACET_PLUGIN_PLANNING_H

#include "plugin/Pipeline.h"

namespace facet {

/// Finds the model's dependences, and then its plan. A batch of blocks that
/// gains nothing is planned once more, for short rows alone.
Plan choosePlan(Work &W, const Model &M, bool IsRun);

/// Puts the plan into the user's words, if a report or an option asks for it.
void spellOut(Work &W, const Plan &P);

} // namespace facet

#endif
