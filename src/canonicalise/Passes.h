// The passes of canonicalise. Each leaves the clone's analyses up to date.

#ifndef FACET_CANONICALISE_PASSES_H
#define FACET_CANONICALISE_PASSES_H

#include "detect/Clone.h"
#include "detect/Digits.h"
#include "support/Options.h"

namespace facet {

/// Inlines small functions, and replaces the fills that _FORTIFY_SOURCE checks.
/// The clone must be fresh, and needs a refresh afterwards.
void openCalls(const Region &R, Clone &C);

/// Replaces flang's calls that assign arrays with loops. The same holds.
void expandAssignments(const Region &R, Clone &C);

/// Hides the operands of arithmetic on reals from the other passes; and shows
/// again those that still vary.
void fenceOperands(llvm::Function &Fn);
void dropFences(Clone &C);

/// Restores the steps of counters that LLVM has folded on some paths.
void unfoldSteps(Clone &C);

/// Makes the addresses of neighbouring cells offsets from one of them.
void joinNeighbours(Clone &C);

/// Gives the low half of a word that holds two integers a name of its own.
void splitWords(Clone &C);

/// Unrolls the short loops over constant tables of offsets.
void unrollDirections(Clone &C);

/// Drops what flang computes only for empty or tiny arrays.
void assumeUsualExtents(Clone &C);

/// Undoes what LLVM has done to the counts of trips and of elements.
void showCounts(Clone &C);

/// Lists the arrays that live within one iteration, and drops their allocation.
void findLocals(Clone &C);

/// Keeps in registers the variables that were in memory only for the sake of a
/// call, which has been inlined.
void promoteScalars(Clone &C);

/// The headers of the loops that may start after this side of a branch, in the
/// same iteration.
llvm::SmallPtrSet<llvm::BasicBlock *, 8>
loopsAfter(llvm::BranchInst &Branch, unsigned Side, const Clone &C);

/// Drops the paths that LLVM has made for sizes of zero or one.
void dropEmptyPaths(Clone &C);

/// Merges repeated loads and stores, on the assumption that different objects
/// share no cell that is written.
void mergeReloads(Clone &C);

/// Takes the sizes that checks load as reals from their bits.
void decodeWholeReals(Clone &C);

/// Turns the PHIs that choose between two integers into selects.
void foldDiamonds(Clone &C);

/// Gives each row that data chooses for a load its own load, in a branch.
void branchOnChosenAddresses(Clone &C);

/// Replaces complex numbers with their parts.
void splitPairs(Clone &C);

/// In flang's version of a nest for contiguous arguments, makes their first
/// strides constants.
void fixTestedStrides(const Region &R, Clone &C);

/// Gives the first dimension of Fortran's pointer arrays a constant stride.
void assumeUnitStrides(Clone &C);

/// Requires the strides that flang turns from bytes into elements to be whole.
void assumeWholeStrides(Clone &C);

/// Keeps in registers the pointers that the outermost loops swap in memory.
void promoteSwaps(Clone &C);

/// Gives constants the signs that LLVM has dropped.
void restoreSigns(Clone &C);

/// Gives counters of 8 or 16 bits their own type.
void narrowCounters(Clone &C);

/// Takes apart the masks into which LLVM has merged a product and a division.
void splitMasks(Clone &C);

/// Unrolls the loops whose iterations take turns between a few buffers, or
/// between two colours.
void unrollPeriods(Clone &C);

/// Moves what is invariant into the clone's preamble: arithmetic, the tests of
/// side exits, and the loads that give bounds, strides and base addresses.
void specialise(Clone &C, const Options &Opts,
                llvm::ArrayRef<llvm::Value *> Fixed = {});

/// Fixes the flags that choose among bounds, addresses or main loops, as the
/// clone's case says.
void chooseCase(Clone &C, const Options &Opts);

/// Requires the flag to have this value, and folds what that decides.
void assumeFlag(llvm::Value *Flag, bool Truth, Clone &C);

/// Notes whether vectors of a few components have a length to guess. In the
/// case for that, requires it and unrolls their loops.
void guessComponents(Clone &C, const Options &Opts);
/// Requires a parameter to have this value, which the model then takes for it.
void requireValue(llvm::Value *Parameter, int64_t Number, Clone &C);

/// Relates the invariant minima and maxima to their operands and one another.
void relateExtremes(Clone &C);

/// Notes what there is to guess, and requires what the clone's case guesses.
void makeGuess(Clone &C);

/// Replaces a loop whose counter is taken apart by divisions with a nest.
void splitCollapsedLoops(Clone &C);

/// Does the same to one loop over a whole grid that others walk by rows.
void splitFlatLoops(Clone &C);

/// Replaces each PHI that carries a row with a load from the row's table.
void reloadRows(Clone &C);

/// Does the same for a real that a loop carries only to test it.
void reloadTested(Clone &C);

/// Gives a copy of one real that LLVM makes as an integer its own type.
void retypeMoves(Clone &C);
/// Replaces each memset, memcpy and memmove with loops over its array's
/// elements.
void expandFills(Clone &C);

/// Replaces each exit from the nest that a test of reals decides with an alarm.
void turnExitsIntoAlarms(Clone &C, const Options &Opts);

/// Replaces branches on data with selects and predicates, outside opaque spans.
void flattenBranches(Clone &C, const Options &Opts);

/// Makes one store of those that the arms of a flattened branch make to one
/// cell.
void mergeArms(Clone &C);

/// Makes one store of a plain one and a conditional one to the same cell.
void mergeOverwrites(Clone &C);

/// Replaces branches on data round innermost loops with predicates.
void gateLoops(Clone &C);

/// Makes a factor of each product behind such a gate zero while that is shut.
void zeroGatedFactors(Clone &C);

/// Rewrites a choice between offsets that lie whole rows apart as one of rows.
void factorChosenOffsets(Clone &C);

/// Replaces an access whose address is chosen with a choice among accesses.
void splitChosenAddresses(Clone &C);

/// Moves checks of subscripts out from behind branches on data.
void moveChecksUp(Clone &C);

} // namespace facet

#endif
