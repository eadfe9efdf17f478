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

/// Guesses the dimensions of an array. Any guess gives the right addresses; the
/// guard checks that different subscripts mean different cells.
/// Rows are the constant strides that the source's types show. They settle
/// doubts, and unless it MayGuess they are the only ones.
/// Written has the factors that the source multiplies by.
ArrayShape delinearise(const std::vector<FlatAccess> &Accesses,
                       const std::set<int64_t> &Rows = {}, bool MayGuess = true,
                       const std::set<Poly> &Written = {});

} // namespace facet

#endif
