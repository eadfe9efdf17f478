#ifndef FACET_LIFT_PATHS_H
#define FACET_LIFT_PATHS_H

#include "lift/Lifter.h"

namespace facet {

/// How a load or store finds its address: from a base, add each offset in turn,
/// and load a pointer after all but the last.
struct Path {
  llvm::Instruction *Access;
  Domains::Block *Block;
  llvm::Value *Base;
  std::vector<Poly> Offsets;
  /// If not zero, the first offset is the number of a row, whose address is
  /// computed as in Array::Lookup.
  Poly RowStart;
};

/// The paths of the accesses to arrays that are packed triangles.
llvm::DenseMap<llvm::Instruction *, Path> findPackedPaths(Lifter &L);

/// The paths of each array: those with one base and one length.
std::vector<std::vector<Path>> findPaths(Lifter &L);

} // namespace facet

#endif
