#ifndef FACET_COST_BOTTLENECK_H
#define FACET_COST_BOTTLENECK_H

#include "cost/Cost.h"

namespace facet {

/// In words, what bounds the source's loop bodies, with its cycles for each
/// iteration and those of a plan that takes this share of its time.
std::string bottleneckOf(const std::vector<Features> &Source, const Machine &Hw,
                         double PlansShare);

} // namespace facet

#endif
