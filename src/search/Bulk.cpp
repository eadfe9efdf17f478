#include "search/Bulk.h"

#include "analysis/Positions.h"

#include <algorithm>

namespace facet {
namespace {

/// For each other cell that the part reads in the array that it writes: the
/// position along the loop at which that cell is written.
std::vector<Poly> sourcePositions(const Site &G, const Part &P, const Loop &L) {
  const Statement &S = G.statement(P);
  const Poly &Position = L.Position.at(P.Stmt);
  std::vector<Poly> Result;
  for (const Part &Writer : G.Parts) {
    const Expr &Target = *G.statement(Writer).Target;
    std::vector<ExprRef> Reads = S.reads();
    // A store to the diagonal would otherwise count for both subscripts.
    std::erase_if(Reads, [&](const ExprRef &E) {
      return E->Id != Target.Id || !E->isPlainCell() ||
             P.Domain.apply(E->Cells).is_disjoint(
                 Writer.Domain.apply(Target.Cells));
    });
    std::vector<Poly> Written = elementOf(Target);
    for (unsigned D = 0; D < Written.size(); ++D)
      for (int64_t Sign : {1, -1}) {
        Poly Shift = L.Position.at(Writer.Stmt) - Written[D] * Sign;
        if (Shift.has(Symbol::Counter) || G.M->Arrays[Target.Id].isScratch() ||
            Written[D].isConstant())
          continue;
        for (const ExprRef &E : Reads) {
          Poly Source = elementOf(*E)[D] * Sign + Shift;
          if (rankOf({Source, Position}) == 2 &&
              !std::ranges::count(Result, Source))
            Result.push_back(Source);
        }
      }
  }
  return Result;
}

step::SplitOff bulkOf(const Site &Tile, const std::vector<Loop> &Tiles) {
  step::SplitOff Bulk;
  unsigned Rank = Tile.rank(Tile.lead());
  for (const Part &P : Tile.Parts) {
    if (Tile.rank(P) != Rank)
      continue;
    isl::set Domain = P.Domain;
    for (const Loop &L : Tiles)
      for (const Poly &Source : sourcePositions(Tile, P, L))
        // The source lies before the tile, or else after it.
        for (const Poly &Test : {L.first() - 1 - Source, Source - L.last() - 1})
          if (isl::set Clear = whereNonNegative(Domain, Test);
              !Clear.is_empty()) {
            Domain = Clear;
            Bulk.Tests[P.Stmt].push_back(Test);
            break;
          }
  }
  // What the lead's body stores elsewhere, such as an index, goes with it.
  const Statement &Lead = Tile.statement(Tile.lead());
  for (const Part &P : Tile.Parts)
    if (Bulk.Tests.contains(Tile.lead().Stmt) &&
        commonDepth(Tile.statement(P), Lead) == Lead.depth() &&
        Tile.statement(P).depth() == Lead.depth())
      Bulk.Tests.try_emplace(P.Stmt, Bulk.Tests.at(Tile.lead().Stmt));
  // So does what starts its sums afresh.
  for (const Part &P : Tile.Parts)
    if (!Bulk.Tests.empty() &&
        Tile.M->Arrays[Tile.statement(P).Target->Id].isScalar() &&
        std::ranges::any_of(
            Bulk.Tests,
            [&](const auto &Entry) {
              return Tile.M->Statements[Entry.first].Target->Id ==
                     Tile.statement(P).Target->Id;
            }) &&
        std::ranges::none_of(
            Tile.Edges, [&](const Dependence &D) { return D.To == P.Stmt; }))
      Bulk.Tests.try_emplace(P.Stmt);
  return Bulk;
}

/// Whether each component accumulates along one axis, and is parallel
/// otherwise.
bool isProductLike(const Site &G) {
  return std::ranges::all_of(
      components(G, {}), [&](const std::vector<StmtId> &Ids) {
        Site Each = G.only(Ids);
        return std::ranges::count(findBand(Each), true, &BandAxis::IsParallel) +
                   1 >=
               Each.rank(Each.lead());
      });
}

} // namespace

std::optional<TreePath> splitOffBulk(Recipe &R,
                                     const std::vector<Loop> &Tiles) {
  step::SplitOff Bulk = bulkOf(R.Open.at({}), Tiles);
  if (Bulk.Tests.empty())
    return std::nullopt;
  for (bool GoesFirst : {true, false}) {
    Bulk.GoesFirst = GoesFirst;
    try {
      R.then(Bulk);
    } catch (const Illegal &) {
      continue;
    }
    if (R.Open.size() == 1 || !isProductLike(R.Open.at({!GoesFirst})))
      break;
    R.Open.at({!GoesFirst}).TimesBlocked = std::size(SolverSides);
    return TreePath{GoesFirst};
  }
  return std::nullopt;
}

} // namespace facet
