#ifndef FACET_NORMALISE_NORMALISE_H
#define FACET_NORMALISE_NORMALISE_H

#include "model/Model.h"

namespace facet {

/// Gets the scalars out of the way, so that only true dataflow orders the
/// loops.
Model normalise(Model M);

} // namespace facet

#endif
