#ifndef FACET_ANALYSIS_DATAFLOW_H
#define FACET_ANALYSIS_DATAFLOW_H

#include "model/Model.h"

namespace facet {

/// Which writes a read may see. Where every write is certain there is exactly
/// one for each instance, or none if it sees what the cell held on entry.
struct Sources {
  /// { Reader[j] -> Writer[i] } for each statement that has such a pair.
  std::map<StmtId, isl::map> Writers;

  bool operator==(const Sources &) const;
};

/// Exact dataflow for a read that statement Reader makes, or might make.
Sources findSources(const Model &M, StmtId Reader, const Expr &Read);

/// { Cell[e] -> Writer[i] }: whose value each cell of A may hold at the end.
/// With Near, that is exact only for the cells that this access may touch.
Sources findLastWriters(const Model &M, ArrayId A, const Expr *Near = nullptr);

} // namespace facet

#endif
