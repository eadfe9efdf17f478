// Each step of an elimination updates all of a matrix from the row and the
// column of its pivot, which later steps then change. Take a block of steps at
// a time. Only the block's own rows and columns need them one by one; with
// snapshots of those, the rest is a product.

#include "search/Strategies.h"

#include "analysis/Positions.h"

#include <algorithm>

namespace facet {
namespace {

/// The subscripts of the lead's target at which it reads the pivot instead,
/// unless an axis of the band follows them anyway.
std::vector<unsigned> pivotedDimensionsOf(const Site &G, const Axis &Steps,
                                          const std::vector<BandAxis> &Band) {
  StmtId Id = G.lead().Stmt;
  const Statement &Lead = G.M->Statements[Id];
  std::vector<ExprRef> Reads = Lead.reads();
  for (const Part &P : G.Parts)
    if (G.M->Arrays[G.statement(P).Target->Id].isScratch())
      std::ranges::copy(G.statement(P).reads(), std::back_inserter(Reads));
  std::vector<unsigned> Dimensions;
  for (unsigned D = 0; D < Lead.Target->Subscripts.size(); ++D) {
    const Poly &Own = Lead.Target->Subscripts[D];
    if (rankOf({Own, Steps.at(Id)}) == 2 &&
        std::ranges::none_of(Band,
                             [&](const BandAxis &A) {
                               return rankOf({Own, A.Position.at(Id)}) == 1;
                             }) &&
        std::ranges::any_of(Reads, [&](const ExprRef &E) {
          return E->Id == Lead.Target->Id && elementOf(*E)[D] == Steps.at(Id);
        }))
      Dimensions.push_back(D);
  }
  return Dimensions;
}

/// Where each statement works along a subscript of the lead's array.
Axis acrossOf(const Site &G, const Axis &Steps, unsigned D) {
  Axis Across = Steps;
  for (const Part &P : G.Parts) {
    std::vector<ExprRef> All = G.statement(P).accesses();
    auto It =
        std::ranges::find(All, G.statement(G.lead()).Target->Id, &Expr::Id);
    if (It != All.end() && !(*It)->Subscripts[D].has(Symbol::Atom))
      Across[P.Stmt] = elementOf(**It)[D];
  }
  return Across;
}

} // namespace

void snapshotPivots(Situation &S) {
  const Workload &G = S.G;
  const Part &Lead = G.lead();
  const Expr &Target = *G.statement(Lead).Target;
  // A matrix has two axes, and the steps take a third.
  if (G.rank(Lead) < 3 || freedomOf(G, Lead, Target) + 1 != G.rank(Lead) ||
      G.TimesBlocked >= std::size(SolverSides))
    return;
  for (const BandAxis &Steps : S.Band) {
    std::vector<unsigned> Open = pivotedDimensionsOf(G, Steps.Position, S.Band);
    if (Steps.IsParallel || Open.empty())
      continue;
    Recipe R(G);
    if (std::ranges::none_of(G.Outer, [&](const Loop &L) {
          return std::ranges::includes(L.Position, Steps.Position);
        }))
      R.loop(Steps.Position, PivotBlock, S.Vars);
    for (const BandAxis &A : S.Band)
      if (A.IsParallel && G.Staged)
        R.loop(A.Position, PivotStrip, S.Vars);
    try {
      R.then(step::StageSnapshots{{Steps.Position, S.Vars.fresh()},
                                  acrossOf(G, Steps.Position, Open[0])});
    } catch (const Illegal &) {
      continue;
    }
    // On average, the block is in the middle.
    for (auto &[At, Piece] : R.Open)
      Piece.Share /= At[0] ? 2 : 1;
    R.IsNearPeak = true;
    return S.offer(R);
  }
}

} // namespace facet
