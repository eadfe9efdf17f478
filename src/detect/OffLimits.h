#ifndef FACET_DETECT_OFFLIMITS_H
#define FACET_DETECT_OFFLIMITS_H

#include "llvm/IR/Function.h"

namespace facet {

/// If Facet must leave the whole function alone, the end of the sentence "it is
/// compiled ...". Otherwise null.
const char *howOffLimits(const llvm::Function &Fn);

} // namespace facet

#endif
