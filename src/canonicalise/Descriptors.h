#ifndef FACET_CANONICALISE_DESCRIPTORS_H
#define FACET_CANONICALISE_DESCRIPTORS_H

#include "support/Poly.h"

#include "llvm/IR/Instruction.h"

#include <set>

namespace facet {

class Clone;
class Symbolic;

/// Whether it loads a bound or a stride of a Fortran array.
bool isDescriptorField(const llvm::Instruction &I);

/// Where the source loads a value from: a pointer, and bytes past it.
std::optional<std::pair<llvm::Value *, int64_t>> originOf(llvm::Value &V,
                                                          const Clone &C);

/// The parameters that make each stride of the Fortran array with this base, as
/// far as they are in use. The first dimension's comes first.
std::vector<Poly> describedStrides(llvm::Value &Base,
                                   const std::set<Symbol> &Used,
                                   const Symbolic &Values, const Clone &C);

} // namespace facet

#endif
