#ifndef FACET_DETECT_LIFETIMES_H
#define FACET_DETECT_LIFETIMES_H

#include "detect/Clone.h"

namespace facet {

/// Whether a pointer of the clone is into the function's own work space, which
/// nothing reads once the region has ended.
bool isDeadAfter(const Clone &C, llvm::Value *Pointer);

} // namespace facet

#endif
