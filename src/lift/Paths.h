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
  /// The first offset counts from this many bytes past the base.
  Poly Origin;
  /// An offset from the base that lies within the array, and so names it.
  int64_t Inside = 0;
};

/// The paths of the accesses to arrays that are packed triangles.
llvm::DenseMap<llvm::Instruction *, Path> findPackedPaths(Lifter &L);

/// Sorts paths of one step from one base into the arrays that they seem to be
/// in.
std::vector<std::vector<Path>> splitIntoMembers(const std::vector<Path> &Paths,
                                                const Lifter &L);

/// Sorts the paths from one base by offsets whose distance the nest does not
/// know.
std::vector<std::vector<Path>> splitIntoViews(const std::vector<Path> &Paths,
                                              const Lifter &L);

/// The paths of each array. They have one base, one length and one origin.
std::vector<std::vector<Path>> findPaths(Lifter &L);

} // namespace facet

#endif
