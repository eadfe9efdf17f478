#ifndef FACET_LIFT_SOURCENAMES_H
#define FACET_LIFT_SOURCENAMES_H

#include "detect/Clone.h"

#include <map>

namespace facet {

/// What the source calls a value of the clone, such as "n" or "grid->cells".
/// Empty if the IR no longer knows.
std::string sourceNameOf(llvm::Value *V, const Clone &C);
/// The same for an array that holds the byte at this offset from the address.
/// It may be one member of a structure or a COMMON block.
std::string sourceNameOf(llvm::Value *Base, const Clone &C, int64_t Offset);

/// The counter of each of the region's loops, by the loop's line.
std::map<unsigned, std::string> counterNamesOf(const Region &R);

} // namespace facet

#endif
