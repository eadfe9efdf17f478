#ifndef FACET_TRANSFORM_GROUP_H
#define FACET_TRANSFORM_GROUP_H

#include "analysis/Dependences.h"
#include "plan/Plan.h"

namespace facet {

/// How many positions an axis has, as far as the compiler can tell.
struct Extent {
  double Count;
  /// If false, Count is only a typical size.
  bool IsBounded;
};

/// The instances within one iteration of the loops chosen so far, and the
/// dependences among them.
struct Group {
  struct Level {
    facet::Loop Loop;
    double Trips;
    /// Whether the loop's length depends on the parameters.
    bool IsOpen;
  };

  const Model *M;
  /// In source order, and at most one for each statement.
  std::vector<Part> Parts;
  Dependences Edges;
  std::vector<Level> Outer;
  /// Arrays that earlier statements touch within the same iteration of this
  /// many enclosing loops.
  std::map<ArrayId, unsigned> Warm;
  unsigned TimesBlocked = 0;
  /// The part of its typical extents that the group covers, once it is split.
  double Share = 1;

  const Statement &statement(const Part &P) const {
    return M->Statements[P.Stmt];
  }
  /// The statement's positions along the enclosing loops that step by one.
  std::vector<Poly> fixedPositions(StmtId S) const;
  /// How many loops the part still needs.
  unsigned rank(const Part &P) const;
  /// The first part of the highest rank, and then of the most work.
  const Part &lead() const;
  Extent extentOf(const Part &P, const Poly &Position) const;
  /// How often the enclosing loops run the group.
  double runs() const;
  bool isUntiled() const;

  /// The group within one iteration of a new loop.
  Group enter(const Loop &L) const;
  /// The group cut down to these parts, which may have smaller domains.
  Group only(std::vector<Part> Subset) const;
  /// Drops the dependences that a loop along the axis would carry.
  void fix(const Axis &A);
  /// Whether no dependence has a distance along the axis.
  bool isParallel(const Axis &A) const;
};

/// The strongly connected components, in an order that keeps the dependences.
/// Each tied pair of statements counts as connected both ways.
std::vector<Group>
components(const Group &G, const std::vector<std::pair<StmtId, StmtId>> &Ties);

} // namespace facet

#endif
