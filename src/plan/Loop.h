#ifndef FACET_PLAN_LOOP_H
#define FACET_PLAN_LOOP_H

#include "model/Model.h"

namespace facet {

/// Some of a statement's instances.
struct Part {
  StmtId Stmt;
  isl::set Domain;
};

/// A schedule dimension: each statement's position along it.
using Axis = std::map<StmtId, Poly>;

/// Runs the instances in the order of their position, Step positions at a time.
struct Loop {
  Axis Position;
  Symbol Var;
  int64_t Step = 1;
  /// If set, Var counts whole steps from here. Otherwise it is a position.
  std::optional<Poly> Anchor;
  /// If set, the iterations run on several threads. Each covers the positions
  /// from Var to this variable: a multiple of Step, chosen at run time.
  std::optional<Symbol> Last;
  /// For threads: the most positions that one iteration should cover, or 0.
  int64_t LongestShare = 0;
  /// If set, the iterations run on several threads, each a step behind the one
  /// before it along the next loop.
  bool IsPipelined = false;
  /// For reports: whether the position leans on an outer loop, to be legal.
  bool IsSkewed = false;

  bool isOnThreads() const { return Last || IsPipelined; }
  /// The first position of the current iteration.
  Poly first() const { return Anchor ? *Anchor + Poly(Var) * Step : Var; }
  Poly last() const { return Last ? Poly(*Last) : first() + (Step - 1); }
  /// The instances of the current iteration.
  Part enter(const Part &P) const;
  std::vector<Part> enter(const std::vector<Part> &Parts) const;
};

/// Hands out the variables of the generated code.
class Variables {
public:
  Symbol fresh() { return {Symbol::Var, Count++}; }

private:
  unsigned Count = 0;
};

/// Every instance of every statement.
std::vector<Part> partsOf(const Model &M);

} // namespace facet

#endif
