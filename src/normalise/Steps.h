// The steps of normalise. Each returns whether it changed the model.

#ifndef FACET_NORMALISE_STEPS_H
#define FACET_NORMALISE_STEPS_H

#include "model/Model.h"

namespace facet {

/// Keeps a scalar in the cell where its value ends up, if that cell is free.
bool mapOntoCell(Model &M, ArrayId Scalar);

/// Replaces a read of a scalar with a read of the cell that has the same value,
/// or with the computation that set it.
bool forwardRead(Model &M, StmtId Reader, const ExprRef &Read);

} // namespace facet

#endif
