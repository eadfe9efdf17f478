#ifndef FACET_LIFT_LIFT_H
#define FACET_LIFT_LIFT_H

#include "detect/Clone.h"
#include "model/Model.h"
#include "support/Options.h"
#include "support/Refusal.h"

namespace facet {

/// A read that the guard makes ahead of the source.
struct Visit {
  /// The first iterations in which the source makes each distinct read.
  isl::set Domain;
  /// Its place in the source, as for a statement.
  std::vector<unsigned> Order;
  /// Either an integer that the model takes to be zero, or a Cell with only the
  /// subscripts that pick a row from its tables.
  ExprRef Value;
};

/// An access lies between the least of one sum and the greatest of another, in
/// bytes from its array's base.
struct Reach {
  RangeAssumption First, Last;
};

/// An address in a loop that runs in lockstep.
struct Walk {
  /// Which of the call's nominal indices it starts from.
  unsigned Start;
  /// The bytes for each trip of the loop, and for each unit of some PHIs, which
  /// are signed.
  Poly EachTrip;
  std::vector<std::pair<llvm::Instruction *, Poly>> Counters;
};

/// What the model's numbers stand for in the clone.
struct SideTable {
  /// An i1 parameter is 0 or 1; any other is read as signed.
  std::vector<llvm::Value *> Parameters;
  llvm::SetVector<llvm::Value *> Inputs;
  llvm::SetVector<llvm::Instruction *> Operations;
  std::vector<llvm::BasicBlock *> Blocks;
  std::vector<Visit> Visits;
  /// The arrays whose contents decide which addresses the guard reads.
  std::set<ArrayId> Steering;
  /// The arrays with rows that only their visits can list.
  std::set<ArrayId> PickedByData;
  /// The conditions on data that the deepest loops run under. The plan does
  /// their work in any case, so it pays only if they mostly hold.
  std::vector<Visit> Gates;
  /// Pairs of arrays that the language keeps apart, but for which a program may
  /// well pass the same one.
  std::vector<std::pair<ArrayId, ArrayId>> Unlike;
  /// The arrays whose first subscript may be anything, whatever Touched says.
  std::set<ArrayId> OpenEnded;
  /// The arrays that the model reads where the source may not.
  std::set<ArrayId> Speculated;
  /// The clone's results that only the original can give, if they are zero.
  std::vector<unsigned> UnsureZeros;
  /// For some arrays, that of each access.
  std::map<ArrayId, std::vector<Reach>> Reaches;
  /// The blocks in which tests of the edges of a grid guard some loads.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> AtEdges;
  /// For the steps of loops that run in lockstep: conditions, and addresses.
  Predicates InLoops = Predicates();
  std::map<const llvm::Instruction *, Walk> Walks;
  /// If there are inner loops that depend on data: why they might be in the
  /// way.
  std::optional<Refusal> Obstacle;

  unsigned input(llvm::Value *V);
  unsigned operation(llvm::Instruction *I);
};

/// Each of the first Depth counters if the value depends on it, and else 0.
std::vector<Poly> countersUsedBy(const ExprRef &Value, unsigned Depth);

/// Builds the model of a canonical clone, and fills the table.
Model lift(Clone &C, const Options &Opts, SideTable &Table, isl::ctx Ctx);

} // namespace facet

#endif
