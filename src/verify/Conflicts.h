// The pairs of instances whose order a plan must keep, found from the accesses
// and timestamps alone.

#ifndef FACET_VERIFY_CONFLICTS_H
#define FACET_VERIFY_CONFLICTS_H

#include "plan/Plan.h"

namespace facet {

/// Refuses the nest, as a bug, unless this holds.
void require(bool Holds, const char *Fault);

struct Conflict {
  StmtId First, Second;
  ArrayId Array;
  /// { First[i] -> Second[j] }
  isl::map Pairs;
};
using Conflicts = std::vector<Conflict>;

/// The emitter goes by an access's subscripts, and the checks by its cells. A
/// subscript that is not affine says nothing of the cells.
void checkCells(const Model &M, const Statement &S, const Expr &E);

Conflicts allConflicts(const Plan &P);

const Part *partOf(const std::vector<Part> &Parts, StmtId S);

/// The conflicts that go from an instance of From to one of To.
Conflicts across(const Conflicts &Open, const std::vector<Part> &From,
                 const std::vector<Part> &To);

/// Whether the pairs only share a cell that both fold a term into.
bool onlyOrdersTerms(const Model &M, const Conflict &C);

/// Whether some pair's second instance lies on this side of its first.
bool goes(const Conflict &C, const Axis &A, int Side);
/// The same, for either side.
bool crosses(const Conflict &C, const Axis &A);

} // namespace facet

#endif
