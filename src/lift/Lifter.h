#ifndef FACET_LIFT_LIFTER_H
#define FACET_LIFT_LIFTER_H

#include "lift/Domains.h"
#include "lift/Lift.h"
#include "lift/Outline.h"

namespace facet {

/// Where a load or store goes. Atoms are numbered as in Symbolic.
struct Placement {
  ArrayId Array;
  std::vector<Poly> Subscripts;
  /// { [i] -> Array[e] }
  isl::map Cells;
  /// Whether it touches all of those cells, if it runs.
  bool IsExact = true;
};

/// A clone with its control flow and its arrays modelled: what the statements
/// that are optimised and those that are printed are both built from.
struct Lifter {
  Lifter(Clone &C, const Options &Opts, SideTable &Table, isl::ctx Ctx);

  Clone &C;
  const Options &Opts;
  SideTable &Table;
  const Predicates &When = C.When;
  DataBranches Branches;
  LoopCalls Calls;
  /// For the spans that run in lockstep. All results of one share them.
  std::map<const Span *, std::shared_ptr<const std::vector<Expr>>> Steps;
  Symbolic Values;
  Domains Blocks;
  Model M;
  llvm::DenseMap<const llvm::Instruction *, Placement> Placed;
  /// For each load that tests of the edges guard: where it may run, and what
  /// its address needs there.
  llvm::MapVector<const llvm::Instruction *, Domains::Block> WithinEdges;
  /// The loads and stores of each of the model's first arrays.
  std::vector<std::vector<llvm::Instruction *>> Accesses;
  /// Loads of rows that the source makes only under a condition.
  llvm::SetVector<llvm::Instruction *> ProbedRows;
  /// Arrays of whose rows the data picks some, from a range that is known.
  std::set<ArrayId> RowsInRange;
  /// The value of each of the model's scans.
  llvm::SetVector<llvm::Instruction *> Scanned;

  /// Whether two accesses of one block may touch a cell in the same iteration,
  /// one of them to write it.
  bool conflict(const llvm::Instruction &A, const llvm::Instruction &B) const;
  /// Splits the polynomial into affine indices, each times a product of
  /// parameters, so that the guard can bound it term by term.
  RangeAssumption assumptionOf(const Need &N, const isl::set &Domain);
  /// Adds what the integers' forms rest on, once every need is known.
  void addAssumptions();

private:
  /// Outlines the loops that depend on data, and returns the endless ones.
  Symbolic::LoopSet findOpaqueLoops();
};

/// Adds the user's arrays to the model, and their subscripts' needs to the
/// blocks.
void liftArrays(Lifter &L);

/// Lists the pairs of arrays that the guard must find apart.
void findOverlaps(Lifter &L);

/// Lists the lengths that the guard must check, and the rows that are written
/// or picked by data.
void findVisits(Lifter &L);

/// Takes the predicate off the loads that are safe or worth making anyway, and
/// lists the gates.
void liftGates(Lifter &L);

/// Has the guard check that the table of this array's rows can be read.
void probeTableOf(Lifter &L, ArrayId Rows);

/// Refuses a nest with alarms unless it can run on a draft, and has the guard
/// check that its arrays can be read.
void liftAlarms(Lifter &L);

/// Lists the arrays whose predicates keep them within fewer bytes than their
/// subscripts show.
void narrowReach(Lifter &L);

/// Adds a statement for each store, and for each value that must be kept in a
/// scalar. Returns the block of each.
std::vector<llvm::BasicBlock *> liftStatements(Lifter &L);

/// Gives scalars that are copied to one another one name, where their values
/// are never both needed, and drops those copies.
void coalesceScalars(Model &M, const std::vector<llvm::BasicBlock *> &BlockOf,
                     const llvm::Function &Fn);

} // namespace facet

#endif
