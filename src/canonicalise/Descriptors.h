#ifndef FACET_CANONICALISE_DESCRIPTORS_H
#define FACET_CANONICALISE_DESCRIPTORS_H

#include "llvm/IR/Instruction.h"

namespace facet {

/// Whether it loads a bound or a stride of a Fortran array.
bool isDescriptorField(const llvm::Instruction &I);

} // namespace facet

#endif
