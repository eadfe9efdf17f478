#ifndef FACET_LIFT_SOURCENAMES_H
#define FACET_LIFT_SOURCENAMES_H

#include "detect/Clone.h"

#include <map>

namespace facet {

/// What the source calls a value of the clone, such as "n" or "grid->cells".
/// Empty if the IR no longer knows.
std::string sourceNameOf(llvm::Value *V, const Clone &C);

/// The counter of each of the region's loops, by the loop's line.
std::map<unsigned, std::string> counterNamesOf(const Region &R);

} // namespace facet

#endif
