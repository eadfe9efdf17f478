#ifndef FACET_REPORT_SUMMARY_H
#define FACET_REPORT_SUMMARY_H

#include "map/Plan.h"

namespace facet {

/// What the plan does to one nest, a phrase a step, in the user's terms.
std::vector<std::string> summarise(const Plan &P, unsigned Nest);

} // namespace facet

#endif
