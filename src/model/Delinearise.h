#ifndef FACET_MODEL_DELINEARISE_H
#define FACET_MODEL_DELINEARISE_H

#include "support/Isl.h"

namespace facet {

/// An access of Bytes bytes, Offset bytes past its array's base.
struct FlatAccess {
  Poly Offset;
  unsigned Bytes;
  isl::set Domain;
};

/// Each access's offset is the sum of its subscripts times the strides.
struct ArrayShape {
  unsigned Unit;
  /// Largest first, as far as that can be told. The last one is Unit.
  std::vector<Poly> Strides;
  /// For each access. They may have products of parameters, but no others.
  std::vector<std::vector<Poly>> Subscripts;
};

/// What the source's own spelling says of an array's rows. It settles doubts.
struct RowHints {
  /// The constant strides that its types show.
  std::set<int64_t> Declared;
  /// The parameters that it multiplies by.
  std::set<Poly> Factors;
  /// The bytes that its products with constants come to.
  std::set<int64_t> Products;
  /// The products of parameters that a descriptor gives as strides, least
  /// first.
  std::vector<Poly> Described;
  /// Whether an outer loop is taken to have the larger of two unrelated
  /// strides.
  bool FollowsLoops = false;
};

/// Guesses the dimensions of an array. Any guess gives the right addresses; the
/// guard checks that different subscripts mean different cells. Unless it
/// MayGuess, the declared strides are the only constant ones.
ArrayShape delinearise(const std::vector<FlatAccess> &Accesses,
                       const RowHints &Hints = {}, bool MayGuess = true);

} // namespace facet

#endif
