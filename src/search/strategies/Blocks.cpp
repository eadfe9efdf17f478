// A factorisation or a substitution spends its time in the rectangle beside
// each diagonal tile. Tile the serial axes along which its result is written:
// one if that frees a bulk, or else two.

#include "search/Strategies.h"

#include "analysis/Positions.h"
#include "search/Bulk.h"

#include <algorithm>

namespace facet {
namespace {

/// The serial axes along which the lead's sums are written.
std::vector<Axis> resultAxesOf(const Site &G,
                               const std::vector<BandAxis> &Band) {
  const Part &Lead = G.lead();
  const Expr &Target = *G.statement(Lead).Target;
  std::vector<Axis> Axes;
  if (G.rank(Lead) < 2 || freedomOf(G, Lead, Target) + 1 != G.rank(Lead))
    return Axes;
  for (const BandAxis &A : Band)
    if (!A.IsParallel &&
        std::ranges::any_of(Target.Subscripts, [&](const Poly &P) {
          return !P.isConstant() && rankOf({P, A.Position.at(Lead.Stmt)}) == 1;
        }))
      Axes.push_back(A.Position);
  return Axes;
}

/// Whether a subscript of a result counts up along the axis.
bool risesAlong(const Site &G, const Axis &A) {
  return std::ranges::any_of(G.Parts, [&](const Part &X) {
    const Expr &Target = *G.statement(X).Target;
    return !G.M->Arrays[Target.Id].isScratch() &&
           std::ranges::any_of(elementOf(Target), [&](const Poly &P) {
             return !(P - A.at(X.Stmt)).has(Symbol::Counter);
           });
  });
}

/// The outermost tile, if it is a panel of columns along the axis.
const Loop *panelOf(const Site &G, const Axis &Along) {
  auto Panel =
      std::ranges::find_if(G.Outer, [](const Loop &L) { return L.Step > 1; });
  StmtId Lead = G.lead().Stmt;
  return Panel != G.Outer.end() && Panel->Step == PanelWidth &&
                 Panel->Position.at(Lead) == Along.at(Lead)
             ? &*Panel
             : nullptr;
}

/// A row of a panel is one tile already.
void cutRowOfPanel(Situation &S, const Axis &Along) {
  const Loop *Panel = panelOf(S.G, Along);
  Recipe R(S.G);
  if (std::optional<TreePath> Rest =
          Panel ? splitOffBulk(R, {*Panel}) : std::nullopt) {
    R.Open.at(*Rest).TimesBlocked = std::size(SolverSides);
    S.offer(R);
  }
}

/// A few rows of a panel share the terms that come from outside them all.
void cutRowsOfPanel(Situation &S, const Loop &Panel, const Axis &Down) {
  Loop Rows{Down, S.Vars.fresh(), PanelRows};
  Recipe R(S.G);
  R.then(step::Tile{Rows});
  if (std::optional<TreePath> Rest = splitOffBulk(R, {Panel, Rows})) {
    ++R.Open.at(*Rest).TimesBlocked;
    S.offer(R);
  }
}

/// Off the diagonal one of the axes is parallel. On it, a row of tiles has one.
void splitAtDiagonal(Recipe &R, const TreePath &At, const Poly &Gap) {
  step::SplitAt Sides;
  for (const Part &P : R.Open.at(At).Parts)
    Sides.Gap[P.Stmt] = Gap;
  R.then(Sides, At);
  for (auto &[Path, Case] : R.Open)
    if (Path[0] == At[0] &&
        !between(Case.Parts[0].Domain, 0, Gap, 0).is_empty()) {
      Case.Levels.back().Count = 1;
      Case.TimesBlocked = std::size(SolverSides);
    }
}

} // namespace

void cutOffBulk(Situation &S) {
  const Workload &G = S.G;
  std::vector<Axis> Axes = resultAxesOf(G, S.Band);
  if (Axes.empty() || Axes.size() > 2 ||
      G.TimesBlocked >= std::size(SolverSides))
    return;
  bool IsRow = G.rank(G.lead()) == 2;
  if (IsRow && !G.isUntiled())
    return cutRowOfPanel(S, Axes.back());
  if (const Loop *Panel = Axes.size() == 2 ? panelOf(G, Axes[1]) : nullptr) {
    if (G.TimesBlocked == 0)
      cutRowsOfPanel(S, *Panel, Axes[0]);
    return;
  }
  int64_t Side = IsRow ? RowSide : SolverSides[G.TimesBlocked];
  std::vector<std::vector<Axis>> Choices{{Axes.back()}};
  if (Axes.size() == 2) {
    Choices.push_back({Axes[0]});
    // A table of intervals grows from its diagonal, and so goes by panels.
    if (risesAlong(G, Axes[0]) == risesAlong(G, Axes[1]))
      Choices.push_back({Axes[1], Axes[0]});
  }
  for (const std::vector<Axis> &Chosen : Choices) {
    Recipe R(G);
    std::vector<Loop> Tiles;
    for (const Axis &A : Chosen) {
      // Two axes share one grid, so a tile is on the diagonal or clear of it.
      Tiles.push_back(
          {A, S.Vars.fresh(), Side,
           Chosen.size() == 2 ? std::optional(Poly()) : std::nullopt});
      R.then(step::Tile{Tiles.back()});
    }
    if (std::optional<TreePath> Rest = splitOffBulk(R, Tiles)) {
      ++R.Open.at(*Rest).TimesBlocked;
      R.IsNearPeak = !IsRow;
      if (Tiles.size() == 2)
        splitAtDiagonal(R, *Rest, Poly(Tiles[0].Var) - Tiles[1].Var);
      return S.offer(R);
    }
  }
}

} // namespace facet
