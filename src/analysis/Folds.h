#ifndef FACET_ANALYSIS_FOLDS_H
#define FACET_ANALYSIS_FOLDS_H

#include "model/Model.h"

namespace facet {

/// Whether the statement combines its target once with other terms, by an
/// operation that may be regrouped.
bool isFold(const Statement &S);

/// Whether all these pairs { S[i] -> S[j] } may run in either order: S is a
/// fold, and neither instance has the other's target among its terms.
bool mayTradePlaces(const Statement &S, const isl::map &Pairs);

} // namespace facet

#endif
