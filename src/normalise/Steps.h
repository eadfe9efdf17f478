// The steps of normalise. Those that may fail return whether they changed the
// model.

#ifndef FACET_NORMALISE_STEPS_H
#define FACET_NORMALISE_STEPS_H

#include "model/Model.h"

namespace facet {

/// Whether the first statement lies within all loops of the second.
inline bool isInLoopOf(const Statement &Inner, const Statement &S) {
  return commonDepth(S, Inner) == S.depth();
}

/// Makes each loop that starts at a maximum count from there, so that its
/// subscripts are affine.
void countFromStarts(Model &M);

/// Keeps a scalar in the cell where its value ends up, if that cell is free.
bool mapOntoCell(Model &M, ArrayId Scalar);

/// Replaces a read of a scalar with a read of the cell that has the same value,
/// or with the computation that set it.
bool forwardRead(Model &M, StmtId Reader, const ExprRef &Read);

/// Makes a temporary of each variable in memory that the loops use as one.
void ownVariables(Model &M);

/// Moves the first iteration of an elimination's inner loop to after the
/// others.
void postponePivotColumns(Model &M);

/// Moves each read of a scalar after its loops into their last iteration.
bool sinkResults(Model &M);

/// Gives an inner loop its own copy of a scalar that is set after it, for its
/// next run.
void splitHandovers(Model &M);

/// Gives reductions partial results, where that frees a loop for the lanes.
void splitReductions(Model &M);

/// Adds a statement at its place in the order, ahead of any that is there.
StmtId insertInBody(Model &M, const Statement &New);

/// Moves a part of a statement's value into a new statement, at this place in
/// the same body. Returns that.
StmtId computeAhead(Model &M, StmtId Id, const ExprRef &Term, unsigned Place);

/// Takes the term out of a reduction that reads what its sweep then overwrites.
void splitOffTerms(Model &M);

/// Parts the work of a body from the chains that it feeds, or that feed it. The
/// scalars must be expanded; the new ones are not.
void splitAtChains(Model &M);

/// Moves the accesses to the array, of these statements or else of all, to a
/// new temporary, which has the first Depth counters as further subscripts.
ArrayId giveEachItsOwn(Model &M, ArrayId A, unsigned Depth,
                       const std::set<StmtId> &Users = {});

/// How many outer loops fill the array in each iteration before they read it.
/// So many are Known to.
unsigned freshDepthOf(const Model &M, ArrayId A, unsigned Known);
/// Gives each iteration its own of each local array. It comes first, so that
/// the other steps see which iteration owns a cell.
void privatiseLocals(Model &M);

/// Gives each iteration its own copy of a row of work space, if that makes a
/// loop parallel. The scalars must have been expanded.
void privatiseRows(Model &M);

/// Marks the reads whose subscripts seem to come from tables of neighbours.
void guessNeighbours(Model &M);

} // namespace facet

#endif
