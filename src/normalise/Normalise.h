#ifndef FACET_NORMALISE_NORMALISE_H
#define FACET_NORMALISE_NORMALISE_H

#include "model/Model.h"

namespace facet {

/// Gets the scalars out of the way, so that only true dataflow orders the
/// loops.
Model normalise(Model M);
/// The same, without new partial results or private rows: the arrays stay those
/// that the user knows.
Model normaliseScalars(Model M);

/// Splits filters into an interior and borders. Returns whether there were any.
bool splitBorders(Model &M);

} // namespace facet

#endif
