#ifndef FACET_LIFT_EXTENTS_H
#define FACET_LIFT_EXTENTS_H

#include "lift/Lifter.h"

namespace facet {

/// The values of an atom that is data.
struct DataRange {
  isl::set Values;
  /// Whether the source really reaches both ends.
  bool IsTight;
};

/// Bounds an atom in a subscript of an access that has Depth loops around it:
/// by a scan, if that is an order less work than the access, by the counters
/// that it is chosen from, or else by its type. Written holds the bases of the
/// arrays that are stored to.
std::optional<DataRange>
rangeOfData(Symbol Atom, unsigned Depth,
            const llvm::DenseSet<llvm::Value *> &Written, Lifter &L);

/// Refuses the nest unless the guard can compute each value that the clone
/// takes to be zero.
void screenAssumedValues(const llvm::DenseSet<llvm::Value *> &Written,
                         Lifter &L);

} // namespace facet

#endif
