#ifndef FACET_POLLY_SPELLING_H
#define FACET_POLLY_SPELLING_H

#include "lift/Lift.h"

namespace facet {

/// The names under which a model is stored. They come from the IR alone, so
/// that debug information does not change them.
struct Spelling {
  Spelling(const Region &R, const Clone &C, const SideTable &Table,
           const Model &M);

  /// As in "%for.body---%for.end", and "solve___%for.body---%for.end.jscop".
  std::string RegionName, FileName;
  std::string Location;
  std::vector<std::string> Parameters, Statements, Arrays;

  /// The text of a set of parameters, or of a statement's instances.
  std::string operator()(isl::set Points) const;
  /// The text of a map from a statement.
  std::string operator()(isl::map Relation) const;
};

/// A statement's accesses in the order of its file: the reads, then the write.
std::vector<ExprRef> listedAccesses(const Statement &S);
/// Such as "double" or "i32".
std::string typeName(ValueType Type);

} // namespace facet

#endif
