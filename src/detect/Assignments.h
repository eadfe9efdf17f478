// flang leaves an assignment between arrays to its library if they may overlap,
// or if the left may need new storage. It passes a descriptor for each.

#ifndef FACET_DETECT_ASSIGNMENTS_H
#define FACET_DETECT_ASSIGNMENTS_H

#include "llvm/IR/Instructions.h"

#include <map>

namespace facet {

/// Offsets in CFI_cdesc_t, from flang's ISO_Fortran_binding.h, with 64-bit
/// pointers.
namespace descriptor {
constexpr int64_t Base = 0, ElementBytes = 8, Rank = 20, TypeCode = 21,
                  FirstDimension = 24, DimensionBytes = 24;
enum Field { LowerBound = 0, Extent = 8, Stride = 16 };

constexpr int64_t offsetOf(Field F, unsigned Dimension) {
  return FirstDimension + Dimension * DimensionBytes + F;
}
} // namespace descriptor

struct Assignment {
  /// The stores that fill a descriptor just for this call, by their offsets.
  using Fields = std::map<int64_t, llvm::StoreInst *>;
  /// The left has none if it is an allocatable array's own.
  Fields Left, Right;
  unsigned Rank;
  /// An element is one of these, or two if it is complex.
  llvm::Type *Part;
  unsigned Parts;
};

/// Nothing unless it is such a call, between arrays of numbers.
std::optional<Assignment> assignmentOf(const llvm::Instruction &I);

} // namespace facet

#endif
