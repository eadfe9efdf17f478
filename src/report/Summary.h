#ifndef FACET_REPORT_SUMMARY_H
#define FACET_REPORT_SUMMARY_H

#include "plan/Plan.h"
#include "target/Machine.h"

namespace facet {

/// What the plan does to one nest, a phrase a step, in the user's terms.
std::vector<std::string> summarise(const Plan &P, unsigned Nest);

/// What a call needs for the fast version to run, a clause each. Checks that
/// only contrived calls fail are left out.
std::vector<std::string> conditionsOf(const Plan &P);

/// What the plan should gain on that machine, in one clause.
std::string estimateOf(const Plan &P, const Machine &Hw);

} // namespace facet

#endif
