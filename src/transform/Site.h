#ifndef FACET_TRANSFORM_SITE_H
#define FACET_TRANSFORM_SITE_H

#include "analysis/Dependences.h"
#include "plan/Plan.h"

#include <stdexcept>

namespace facet {

/// Thrown by a primitive that cannot be applied.
struct Illegal : std::runtime_error {
  explicit Illegal(const std::string &Problem,
                   std::optional<Dependence> Broken = std::nullopt)
      : std::runtime_error(Problem), Broken(std::move(Broken)) {}

  /// The pairs whose order the primitive would not keep, if that is the cause.
  std::optional<Dependence> Broken;
  /// The step's line in the user's file, or 0.
  unsigned Line = 0;
};

/// What is known at an open leaf of the tree: the instances within one
/// iteration of the loops around it, and the dependences among them.
struct Site {
  const Model *M;
  /// In source order, and at most one for each statement.
  std::vector<Part> Parts;
  Dependences Edges;
  std::vector<Loop> Outer;
  /// The lanes and copies that the loops around it have set up. It has no body.
  RegisterTile Registers;
  /// The axes that `skew` has made.
  std::vector<Axis> Slanted;
  /// Owns M, if that is a copy in which statements read from snapshots.
  std::shared_ptr<const Model> Staged;

  const Statement &statement(const Part &P) const {
    return M->Statements[P.Stmt];
  }
  /// The statement's positions along the enclosing loops that pin them down.
  std::vector<Poly> fixedPositions(StmtId S) const;
  /// How many loops the part still needs.
  unsigned rank(const Part &P) const;
  /// The first part of the highest rank, and then of the most work.
  const Part &lead() const;
  bool isUntiled() const;
  /// Whether all parts come from the body of one loop of the source.
  bool isOneBody() const;

  /// The site within one iteration of a new loop.
  Site enter(const Loop &L) const;
  /// The site cut down to these parts, which may have smaller domains.
  Site only(std::vector<Part> Subset) const;
  Site only(const std::vector<StmtId> &Statements) const;
  /// Drops the dependences that a loop along the axis would carry.
  void fix(const Axis &A);
  /// The axis with each statement delayed by the least that lets all
  /// dependences between them go forwards, if any shifts do.
  std::optional<Axis> delayed(Axis Along) const;
  /// Whether no dependence has a distance along the axis.
  bool isParallel(const Axis &A) const;

  /// The axis for just these statements. Illegal if it leaves one out.
  Axis restrict(const Axis &A) const;
  /// Illegal if a dependence goes to this side, -1 or 1, along the axis.
  void forbid(const Axis &A, int Side, const char *Problem) const;
};

/// The whole model, which must outlive the site.
Site rootOf(const Model &M, Dependences Edges);

/// The strongly connected components, in an order that keeps the dependences.
/// Each tied pair of statements counts as connected both ways.
std::vector<std::vector<StmtId>>
components(const Site &G, const std::vector<std::pair<StmtId, StmtId>> &Ties);

} // namespace facet

#endif
