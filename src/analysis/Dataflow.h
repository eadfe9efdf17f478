#ifndef FACET_ANALYSIS_DATAFLOW_H
#define FACET_ANALYSIS_DATAFLOW_H

#include "model/Model.h"

namespace facet {

/// Which writes a read may see. Where every write is certain there is exactly
/// one for each instance, or none if it sees what the cell held on entry.
struct Sources {
  /// { Reader[j] -> Writer[i] } for each statement that has such a pair.
  std::map<StmtId, isl::map> Writers;

  /// Whether each of these instances of the reader has a writer.
  bool feed(isl::set Readers) const;
  bool operator==(const Sources &) const;
};

/// { Writer[i] -> Other[j] }: where the access of Other may touch the cell that
/// is stored, in the same iteration of the first Depth loops.
isl::map touchesOf(const Statement &Writer, const Statement &Other,
                   const Expr &Access, unsigned Depth);

/// Exact dataflow for a read that statement Reader makes, or might make.
Sources findSources(const Model &M, StmtId Reader, const Expr &Read);

/// { Cell[e] -> Writer[i] }: whose value each cell of A may hold at the end.
/// With Near, that is exact only for the cells that this access may touch.
Sources findLastWriters(const Model &M, ArrayId A, const Expr *Near = nullptr);

} // namespace facet

#endif
