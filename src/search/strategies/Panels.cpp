// A nest that updates each cell of a matrix many times finishes a panel of
// columns before the next. A panel's rows are short and far apart. That suits
// one sum that stays in registers. Passes that take turns work on a dense copy
// for as long as they read only finished columns.

#include "search/Strategies.h"

#include "analysis/Positions.h"

#include <algorithm>

namespace facet {
namespace {

/// The instances at which the lead reads a column before the panel's first.
std::optional<step::SplitOff> beforePanel(const Situation &S, unsigned Row,
                                          const Poly &FirstColumn) {
  const Part &Lead = S.G.lead();
  const Statement &Main = S.G.statement(Lead);
  for (const ExprRef &E : Main.reads())
    for (const BandAxis &A : S.Band) {
      if (E->Id != Main.Target->Id ||
          elementOf(*E)[Row] == elementOf(*Main.Target)[Row])
        continue;
      Poly Shift = elementOf(*E)[Row] - A.Position.at(Lead.Stmt);
      if (!Shift.isConstant())
        continue;
      step::SplitOff Early;
      for (const Part &P : S.G.Parts)
        Early.Tests[P.Stmt] = {FirstColumn - 1 - A.Position.at(P.Stmt) - Shift};
      return Early;
    }
  return std::nullopt;
}

/// Splits off those instances, and gives each piece a copy, as far as is legal.
Recipe withCopies(Recipe Legal, const step::SplitOff &Early, ArrayId Of) {
  try {
    Recipe R = Legal;
    if (R.then(Early).Open.size() == 2)
      for (unsigned Piece : {0, 1})
        Legal = R.then(step::StageCopy{Of}, {Piece});
  } catch (const Illegal &) {
    return Legal;
  }
  return Legal;
}

} // namespace

void finishPanels(Situation &S) {
  const Workload &G = S.G;
  const Part &Lead = G.lead();
  const Expr &Target = *G.statement(Lead).Target;
  std::optional<unsigned> Row = G.M->Arrays[Target.Id].contiguousDimension();
  // A matrix has two axes, and the updates take a third.
  if (!Row || S.Band.size() < 2 || !G.isUntiled() || G.rank(Lead) < 3 ||
      freedomOf(G, Lead, Target) == G.rank(Lead))
    return;
  auto ShiftOf = [&](const BandAxis &A) {
    return elementOf(Target)[*Row] - A.Position.at(Lead.Stmt);
  };
  auto Columns = std::ranges::find_if(S.Band, [&](const BandAxis &A) {
    return !ShiftOf(A).has(Symbol::Counter);
  });
  if (Columns == S.Band.end())
    return;
  if (std::ranges::count(G.Parts, G.rank(Lead),
                         [&](const Part &P) { return G.rank(P); }) == 1)
    return S.offer(Recipe(G).loop(Columns->Position, PanelWidth, S.Vars));

  Loop Panel{Columns->Position, S.Vars.fresh(),
             copiedPanelOf(Target.Type.bytes(), S.Hw)};
  Recipe R(G);
  R.then(step::Tile{Panel});
  auto Early = beforePanel(S, *Row, Panel.first() + ShiftOf(*Columns));
  S.offer(Early ? withCopies(R, *Early, Target.Id) : R);
}

} // namespace facet
