#ifndef FACET_REPORT_LISTING_H
#define FACET_REPORT_LISTING_H

#include "model/Vocabulary.h"
#include "plan/Plan.h"

namespace facet {

/// The plan's loops as pseudo-C, for people to read.
std::string listingOf(const Plan &P, const Vocabulary &Words);

} // namespace facet

#endif
