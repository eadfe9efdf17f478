#ifndef FACET_ANALYSIS_DEPENDENCES_H
#define FACET_ANALYSIS_DEPENDENCES_H

#include "model/Model.h"

namespace facet {

/// Instances that touch a common cell, at least one of them to write it.
struct Dependence {
  StmtId From, To;
  /// { From[i] -> To[j] }, with From[i] first in the source. Never empty.
  isl::map Pairs;
};

/// At most one entry for each ordered pair of statements.
using Dependences = std::vector<Dependence>;

Dependences findDependences(const Model &M);

} // namespace facet

#endif
