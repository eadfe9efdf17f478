#ifndef FACET_ANALYSIS_INPLACE_H
#define FACET_ANALYSIS_INPLACE_H

#include "model/Model.h"

namespace facet {

/// Those of the planned model's arrays that are assumed apart, but may as well
/// be one, with the same strides. The first of each pair is the written one.
/// Source is the model as it was lifted.
std::set<std::pair<ArrayId, ArrayId>> findInPlace(const Model &Source,
                                                  const Model &Planned);

} // namespace facet

#endif
