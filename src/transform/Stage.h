// `stage` decides where values live: in registers across a tile's loops, in a
// packed operand, in a working copy, in a ring, in a snapshot, or in a buffer
// for a temporary. Snapshots make other orders legal, and so come early. The
// rest work on finished tiles, as a buffer's layout follows the loops that read
// it.

#ifndef FACET_TRANSFORM_STAGE_H
#define FACET_TRANSFORM_STAGE_H

#include "transform/Primitives.h"

namespace facet {

/// The tile that runs a site whose loops name one instance of each statement,
/// if the statements may run in their own order.
std::optional<Node> closeTile(const Site &S);

/// Moves the innermost loops of a nest into its tile, where the cells that do
/// not change along them stay in registers. Branch is a chain of loops.
void stageRegisters(Node &Branch, const step::StageRegisters &How);
/// Whether the chain ends in a loop that its tile could take.
bool canStageRegisters(const Node &Branch);

/// Takes the bulk out of a serial loop, and leaves snapshots behind for it.
/// Adds their arrays and fills to Whole, the model of all of the plan.
Subtree stageSnapshots(const Site &S, const step::StageSnapshots &How,
                       Model &Whole, Variables &Vars);

/// Wraps the finished subtree of a site, so that it works on a dense copy of
/// the cells that it writes. Adds that array and its two statements to Whole.
Node stageCopy(const Site &S, const step::StageCopy &How, Node Body,
               Model &Whole, Variables &Vars);
/// The subscript along which that copy's cells touch. Throws what it would.
unsigned rowOfCopy(const Site &S, const step::StageCopy &How);

/// Makes the finished subtree of a site keep an array in a ring of rows. Adds
/// that array to Whole, and returns its buffer, which the innermost loop around
/// the site must hold.
Buffer stageRing(const Site &S, const step::StageRing &How, Node &Body,
                 Model &Whole);
/// How many rows that ring would have. Throws if there can be none.
int64_t rowsInRing(const Site &S, const step::StageRing &How);

/// Computes an operand of the chain's tile ahead, into a buffer that is laid
/// out in the order of its use. Adds that array and its fill to the model.
void stageOperand(Model &M, Node &Branch, StmtId Reader, const ExprRef &Operand,
                  Symbol Scope, Variables &Vars);

/// Gives each temporary the least storage that the plan's order allows.
void stageTemporaries(Plan &P);

/// The counters of statement S, given the loops around it and its tile.
std::optional<std::vector<Poly>> countersIn(const std::vector<Loop> &Loops,
                                            const RegisterTile &T, StmtId S,
                                            unsigned Depth);

/// The loops that a fill still needs inside these, of which LLVM may vectorise
/// the last.
Node plainLoops(const Part &Filling, const Statement &Fill,
                std::vector<Loop> Loops, Variables &Vars);

/// How many cells subscript D of Touched spans, for any value of the variables.
isl::pw_aff widestSpan(const isl::set &Touched, unsigned D);

} // namespace facet

#endif
