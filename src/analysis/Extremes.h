#ifndef FACET_ANALYSIS_EXTREMES_H
#define FACET_ANALYSIS_EXTREMES_H

#include "model/Model.h"

namespace facet {

/// The vectors in a block of iterations that is tried at once.
constexpr unsigned VectorsInSieve = 4;

struct Store {
  ExprRef Target, Value;
};

/// Whether the statements of a loop's body only keep an extreme, and perhaps
/// where it lies, so that most iterations change nothing. All can then be
/// evaluated ahead with an older extreme, and no fault or exception comes of
/// it. The fleeting arrays hand values on within one iteration.
bool onlyKeepExtremes(const std::vector<Store> &Body,
                      const std::set<ArrayId> &Fleeting);

} // namespace facet

#endif
