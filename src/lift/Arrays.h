#ifndef FACET_LIFT_ARRAYS_H
#define FACET_LIFT_ARRAYS_H

#include "lift/Domains.h"
#include "lift/Lift.h"

namespace facet {

/// Where a load or store goes. Atoms are numbered as in Symbolic.
struct Placement {
  ArrayId Array;
  std::vector<Poly> Subscripts;
  /// { [i] -> Array[e] }
  isl::map Cells;
};

using Placements = llvm::DenseMap<const llvm::Instruction *, Placement>;

/// Adds the user's arrays to the model, with the pairs that must not overlap,
/// and adds the needs of their subscripts to the blocks.
Placements liftArrays(Model &M, Domains &Blocks, const Clone &C,
                      Symbolic &Values, SideTable &Table);

} // namespace facet

#endif
