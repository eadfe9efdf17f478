#ifndef FACET_DETECT_ORIGINS_H
#define FACET_DETECT_ORIGINS_H

#include "detect/Clone.h"

namespace facet {

/// Where the source loads a value from: a pointer, and bytes past it.
std::optional<std::pair<llvm::Value *, int64_t>> originOf(llvm::Value &V,
                                                          const Clone &C);

} // namespace facet

#endif
