#ifndef FACET_COST_BASELINE_H
#define FACET_COST_BASELINE_H

#include "cost/Cost.h"

namespace facet {

/// Each loop body of the source, in the source's own loops.
std::vector<Features> featuresOfSource(const Model &M, const Dependences &D);

/// The cycles that such a body takes without Facet, with LLVM's vectoriser.
double sourceCycles(Features Body, const Machine &Hw);

} // namespace facet

#endif
