#ifndef FACET_COST_WINDOWS_H
#define FACET_COST_WINDOWS_H

#include "model/Model.h"

namespace facet {

/// Notes the loops that seem to go over a window, so that estimates take them
/// to be short. No plan relies on it.
void guessWindows(Model &M);

} // namespace facet

#endif
