#ifndef FACET_CANONICALISE_DESCRIPTORS_H
#define FACET_CANONICALISE_DESCRIPTORS_H

#include "support/Poly.h"

#include "llvm/IR/Instruction.h"

namespace facet {

class Clone;
class Symbolic;

/// Whether it loads a bound or a stride of a Fortran array.
bool isDescriptorField(const llvm::Instruction &I);

/// The parameters that make each stride of the Fortran array with this base, as
/// far as its offsets use them. The first dimension's comes first.
std::vector<Poly> describedStrides(llvm::Value &Base,
                                   llvm::ArrayRef<Poly> Offsets,
                                   const Symbolic &Values, const Clone &C);

} // namespace facet

#endif
