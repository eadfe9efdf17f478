#include "search/Moves.h"

#include <algorithm>
#include <cmath>

namespace facet {
namespace {

/// Strips of axes along which data is reused. Both are multiples of every
/// number of lanes and copies that the mapper is likely to choose.
constexpr int64_t WideStrip = 384, NarrowStrip = 48;
/// A strip of rows that serve only as independent chains.
constexpr int64_t ChainStrip = 16;
/// A temporary of at most this many cells may be passed between loops.
constexpr double SmallTemporary = 1 << 18;
/// A time tile's steps, and its fewest rows.
constexpr int64_t StepsPerTile = 64, ShortestSide = 4;

/// How many independent ways the cell moves within the group.
unsigned freedomOf(const Group &G, const Part &P, const Expr &Cell) {
  std::vector<Poly> Rows = G.fixedPositions(P.Stmt);
  unsigned Fixed = rankOf(Rows);
  Rows.insert(Rows.end(), Cell.Subscripts.begin(), Cell.Subscripts.end());
  return rankOf(Rows) - Fixed;
}

/// For each other cell that the part reads in the array that it writes: the
/// position along the loop at which that cell is written.
std::vector<Poly> sourcePositions(const Group &G, const Part &P,
                                  const Loop &L) {
  const Statement &S = G.statement(P);
  const Poly &Position = L.Position.at(P.Stmt);
  std::vector<Poly> Result;
  for (const Part &Writer : G.Parts) {
    const Expr &Target = *G.statement(Writer).Target;
    for (unsigned D = 0; D < Target.Subscripts.size(); ++D)
      for (int64_t Sign : {1, -1}) {
        Poly Shift = L.Position.at(Writer.Stmt) - Target.Subscripts[D] * Sign;
        if (Shift.has(Symbol::Counter) || G.M->Arrays[Target.Id].isScratch() ||
            Target.Subscripts[D].isConstant())
          continue;
        for (const ExprRef &E : S.reads())
          if (E->Id == Target.Id && E->isPlainCell()) {
            Poly Source = E->Subscripts[D] * Sign + Shift;
            if (rankOf({Source, Position}) == 2 &&
                !std::ranges::count(Result, Source))
              Result.push_back(Source);
          }
      }
  }
  return Result;
}

bool dependsOn(const Group &Whole, const std::vector<Part> &From,
               const std::vector<Part> &To) {
  return std::ranges::any_of(Whole.Edges, [&](const Dependence &D) {
    auto A = std::ranges::find(From, D.From, &Part::Stmt);
    auto B = std::ranges::find(To, D.To, &Part::Stmt);
    return A != From.end() && B != To.end() &&
           !D.Pairs.intersect_domain(A->Domain)
                .intersect_range(B->Domain)
                .is_empty();
  });
}

} // namespace

std::vector<std::pair<StmtId, StmtId>> tiesOf(const Group &G) {
  std::vector<std::pair<StmtId, StmtId>> Ties;
  for (const Part &Writer : G.Parts) {
    const Statement &W = G.statement(Writer);
    for (const Part &Other : G.Parts)
      if (W.Unit && W.Unit == G.statement(Other).Unit && G.rank(Writer) > 0)
        Ties.emplace_back(Writer.Stmt, Other.Stmt);
    if (!G.M->Arrays[W.Target->Id].isScratch() || G.rank(Writer) == 0)
      continue;
    std::optional<double> Cells;
    bool IsFleeting =
        W.Target->Subscripts.size() == W.depth() &&
        std::ranges::none_of(G.M->Statements, [&](const Statement &S) {
          return (S.depth() > W.depth() ||
                  (S.depth() == W.depth() && commonDepth(S, W) < W.depth())) &&
                 std::ranges::count(S.accesses(), W.Target->Id, &Expr::Id);
        });
    for (const Part &Reader : G.Parts) {
      const Statement &R = G.statement(Reader);
      if (&Reader == &Writer ||
          !std::ranges::count(R.reads(), W.Target->Id, &Expr::Id))
        continue;
      if (!Cells && !IsFleeting) {
        Cells = 1;
        unsigned Unbounded = 0;
        for (const Poly &Subscript : W.Target->Subscripts) {
          Extent E = G.extentOf(Writer, Subscript);
          *Cells *= E.Count;
          Unbounded += !E.IsBounded;
        }
        // One row is a small share of the data, however long it is.
        if (Unbounded > 1)
          Cells = INFINITY;
      }
      if (IsFleeting || *Cells > SmallTemporary)
        Ties.emplace_back(Writer.Stmt, Reader.Stmt);
    }
  }
  return Ties;
}

std::vector<TileSizes> stripsOf(const Group &G,
                                const std::vector<BandAxis> &Band) {
  const Part &Lead = G.lead();
  std::vector<bool> IsOpen(Band.size()), IsShared(Band.size());
  for (unsigned A = 0; A < Band.size(); ++A) {
    const Poly &Position = Band[A].Position.at(Lead.Stmt);
    IsOpen[A] =
        Band[A].IsParallel &&
        std::ranges::none_of(G.Outer, [&](const Group::Level &L) {
          return rankOf({L.Loop.Position.at(Lead.Stmt), Position}) == 1 &&
                 !L.Loop.Position.at(Lead.Stmt).isConstant();
        });
    Symbol Moving = Position.termsWith(Symbol::Counter).symbols().back();
    for (const ExprRef &E : G.statement(Lead).accesses()) {
      const Array &Of = G.M->Arrays[E->Id];
      auto Moves = [&](const Poly &P) { return P.has(Moving); };
      IsShared[A] =
          IsShared[A] || (!Of.isScratch() && E->Operands.empty() &&
                          std::none_of(E->Subscripts.begin(),
                                       E->Subscripts.end() - 1, Moves) &&
                          std::ranges::any_of(E->Subscripts, [](const Poly &P) {
                            return P.has(Symbol::Counter);
                          }));
    }
  }
  unsigned Shared = 0;
  for (unsigned A = 0; A < Band.size(); ++A)
    Shared += IsOpen[A] && IsShared[A];
  auto SizesOf = [&](int64_t ForShared, int64_t ForOthers) {
    TileSizes Sizes(Band.size());
    for (unsigned A = 0; A < Band.size(); ++A)
      if (IsOpen[A])
        Sizes[A] = IsShared[A] ? ForShared : ForOthers;
    return Sizes;
  };
  if (std::ranges::count(IsOpen, true) == 0)
    return {};
  if (Shared == 0)
    return {SizesOf(1, 1), SizesOf(1, ChainStrip)};
  if (Shared > 2)
    return {SizesOf(NarrowStrip, 1)};
  return {SizesOf(WideStrip, 1), SizesOf(NarrowStrip, 1)};
}

bool followsRows(const Group &G, const Axis &Along) {
  return std::ranges::any_of(G.Parts, [&](const Part &P) {
    std::vector<Symbol> Counters =
        Along.at(P.Stmt).termsWith(Symbol::Counter).symbols();
    return !Counters.empty() &&
           std::ranges::any_of(
               G.statement(P).accesses(), [&](const ExprRef &E) {
                 return !G.M->Arrays[E->Id].isScratch() &&
                        freedomOf(G, P, *E) > 1 &&
                        E->Subscripts.back().has(Counters.back());
               });
  });
}

std::optional<unsigned> panelAxisOf(const Group &G,
                                    const std::vector<BandAxis> &Band) {
  const Part &Lead = G.lead();
  const Expr &Target = *G.statement(Lead).Target;
  std::optional<unsigned> Row = G.M->Arrays[Target.Id].contiguousDimension();
  if (!Row || Band.size() < 2 || !G.isUntiled() || G.rank(Lead) < 3 ||
      freedomOf(G, Lead, Target) == G.rank(Lead))
    return std::nullopt;
  // A panel's rows are short and far apart. That pays for one sum that stays in
  // registers, but not for passes that take turns.
  if (std::ranges::count(G.Parts, G.rank(Lead),
                         [&](const Part &P) { return G.rank(P); }) > 1)
    return std::nullopt;
  for (unsigned A = 0; A < Band.size(); ++A)
    if ((Band[A].Position.at(Lead.Stmt) - Target.Subscripts[*Row]).isConstant())
      return A;
  return std::nullopt;
}

std::vector<TileSizes> timeTilesOf(const Group &G,
                                   const std::vector<BandAxis> &Band,
                                   const Machine &Hw) {
  const Part &Lead = G.lead();
  unsigned Space = Band.size() - 1;
  if (Band.size() != G.rank(Lead) || Space < 2 || Band[0].IsParallel ||
      freedomOf(G, Lead, *G.statement(Lead).Target) != Space || !G.isUntiled())
    return {};
  std::map<ArrayId, unsigned> Grids;
  for (const Part &P : G.Parts)
    for (const ExprRef &E : G.statement(P).accesses())
      if (freedomOf(G, P, *E) >= Space)
        Grids[E->Id] = std::max(Grids[E->Id],
                                E->Type.bytes() * (1 + !E->Operands.empty()));
  double PointBytes = 0;
  for (const auto &Entry : Grids)
    PointBytes += Entry.second;
  // A recurrence runs as a wavefront, whose ends are slow.
  Group Step = G;
  Step.fix(Band[0].Position);
  bool Recurs = std::ranges::any_of(
      Step.Edges, [](const Dependence &D) { return D.From == D.To; });
  // Rows are long, so that their ragged ends are few.
  struct Level {
    double Cache;
    int64_t RowBytes, Grain;
  };
  std::vector<Level> Levels{{Hw.SecondCache / 2.0, 4096, 6},
                            {Hw.LastCache / 4.0, 4096, 6}};
  if (Recurs)
    Levels = {{Hw.LastCache / 4.0, 16384, 96}};
  // In three dimensions, rows are short enough to stay whole.
  bool CutsRows = Space == 2;
  // A slanted row is not aligned, and vectors that straddle two lines are fast
  // only in the first cache. Where a miss costs more, a squarer tile has fewer.
  if (CutsRows && !Recurs)
    Levels = {Hw.HasFastLastCache ? Level{Hw.FirstCache * 0.55, 2048, 2}
                                  : Level{Hw.FirstCache * 0.6, 1024, 3}};
  std::vector<TileSizes> Result;
  for (const Level &L : Levels) {
    int64_t Row = L.RowBytes / G.statement(Lead).Target->Type.bytes();
    double RowCells =
        CutsRows
            ? Row
            : G.extentOf(Lead, naturalPositions(*G.M, G.statement(Lead)).back())
                      .Count *
                  2;
    auto Side = static_cast<int64_t>(
        std::pow(L.Cache / PointBytes / RowCells, 1.0 / (Space - 1)));
    if (Side < L.Grain && !CutsRows)
      continue;
    TileSizes &Sizes = Result.emplace_back(
        Band.size(),
        std::max({Side / L.Grain * L.Grain, L.Grain, ShortestSide}));
    Sizes.front() = StepsPerTile;
    Sizes.back() = CutsRows ? Row : 0;
  }
  return Result;
}

std::set<ArrayId> streamedBy(const Group &G) {
  std::set<ArrayId> Arrays;
  unsigned Rank = G.rank(G.lead());
  for (const Part &P : G.Parts)
    for (const ExprRef &E : G.statement(P).accesses())
      if (Rank > 1 && !G.statement(P).IsBorder &&
          !G.M->Arrays[E->Id].isScratch() && freedomOf(G, P, *E) == Rank)
        Arrays.insert(E->Id);
  return Arrays;
}

bool streamSameData(const Group &A, const Group &B) {
  std::set<ArrayId> Mine = streamedBy(A);
  return std::ranges::any_of(streamedBy(B),
                             [&](ArrayId X) { return Mine.contains(X); });
}

std::vector<Group> splitAtPivot(const Group &G, const Axis &Along) {
  const Part &Lead = G.lead();
  const Statement &S = G.statement(Lead);
  std::set<Poly> Pivots;
  for (const ExprRef &E : S.reads())
    for (unsigned D = 0; E->Id == S.Target->Id && D < E->Subscripts.size();
         ++D) {
      Poly Pivot =
          Along.at(Lead.Stmt) - S.Target->Subscripts[D] + E->Subscripts[D];
      for (const Group::Level &L : G.Outer)
        if (Poly Rest = Pivot - L.Loop.Position.at(Lead.Stmt);
            L.Loop.Step == 1 && !Rest.has(Symbol::Counter))
          Pivot = Rest + L.Loop.first();
      if (!Pivot.has(Symbol::Counter) && !Pivot.has(Symbol::Atom))
        Pivots.insert(Pivot);
    }
  for (const Poly &Pivot : Pivots) {
    std::vector<Group> Pieces;
    for (int Side : {-1, 0, 1}) {
      std::vector<Part> Parts;
      for (const Part &P : G.Parts) {
        Poly Gap = Along.at(P.Stmt) - Pivot;
        isl::set Domain = Side ? whereNonNegative(P.Domain, Gap * Side - 1)
                               : between(P.Domain, 0, Gap, 0);
        if (!Domain.is_empty())
          Parts.push_back({P.Stmt, Domain});
      }
      if (!Parts.empty())
        Pieces.push_back(G.only(std::move(Parts)));
    }
    if (Pieces.size() < 2 || !std::ranges::all_of(Pieces, [&](const Group &X) {
          return X.isParallel(Along);
        }))
      continue;
    if (Pieces.size() == 3)
      Pieces[0].Share = Pieces[2].Share = G.Share / 2;
    return Pieces;
  }
  return {};
}

std::vector<unsigned> resultAxesOf(const Group &G,
                                   const std::vector<BandAxis> &Band) {
  const Part &Lead = G.lead();
  const Expr &Target = *G.statement(Lead).Target;
  std::vector<unsigned> Axes;
  if (G.rank(Lead) < 2 || freedomOf(G, Lead, Target) + 1 != G.rank(Lead))
    return Axes;
  for (unsigned A = 0; A < Band.size(); ++A)
    if (!Band[A].IsParallel &&
        std::ranges::any_of(Target.Subscripts, [&](const Poly &P) {
          return !P.isConstant() &&
                 rankOf({P, Band[A].Position.at(Lead.Stmt)}) == 1;
        }))
      Axes.push_back(A);
  return Axes;
}

std::optional<Cut> cutOffBulk(const Group &Tile,
                              const std::vector<Loop> &Tiles) {
  std::vector<Part> Bulk, Rest;
  unsigned Rank = Tile.rank(Tile.lead());
  for (const Part &P : Tile.Parts) {
    isl::set Inner = P.Domain, Outer = P.Domain;
    bool IsCut = false;
    if (Tile.rank(P) == Rank)
      for (const Loop &L : Tiles)
        for (const Poly &Source : sourcePositions(Tile, P, L)) {
          // The source lies before the tile, or else after it.
          isl::set Clear = whereNonNegative(Outer, L.first() - 1 - Source);
          if (Clear.is_empty())
            Clear = whereNonNegative(Outer, Source - L.last() - 1);
          if (!Clear.is_empty()) {
            Outer = Clear;
            IsCut = true;
          }
        }
    if (IsCut) {
      Bulk.push_back({P.Stmt, Outer});
      Inner = simplified(P.Domain.subtract(Outer));
    }
    if (!Inner.is_empty())
      Rest.push_back({P.Stmt, Inner});
  }
  if (Bulk.empty() || Rest.empty())
    return std::nullopt;
  bool IsBulkFirst = !dependsOn(Tile, Rest, Bulk);
  if (!IsBulkFirst && dependsOn(Tile, Bulk, Rest))
    return std::nullopt;
  return Cut{Tile.only(Bulk), Tile.only(Rest), IsBulkFirst};
}

bool isProductLike(const Group &G) {
  return std::ranges::all_of(components(G, {}), [](const Group &Each) {
    return std::ranges::count(findBand(Each), true, &BandAxis::IsParallel) +
               1 >=
           Each.rank(Each.lead());
  });
}

std::vector<Group> casesOf(const Group &G, const std::vector<Loop> &Tiles) {
  if (Tiles.size() != 2)
    return {G};
  Poly Gap = Poly(Tiles[0].Var) - Tiles[1].Var;
  std::vector<Group> Cases;
  for (int Side : {-1, 0, 1}) {
    std::vector<Part> Parts;
    for (const Part &P : G.Parts) {
      isl::set Domain = Side ? whereNonNegative(P.Domain, Gap * Side - 1)
                             : between(P.Domain, 0, Gap, 0);
      if (Domain.is_empty())
        continue;
      isl::set Hull = hullOf(simplified(Domain));
      Parts.push_back(
          {P.Stmt, Hull.is_subset(Domain) ? Hull : simplified(Domain)});
    }
    if (Parts.empty())
      continue;
    Cases.push_back(G.only(std::move(Parts)));
    // One row of tiles has a single one on the diagonal.
    if (Side == 0) {
      Cases.back().Outer.back().Trips = 1;
      Cases.back().TimesBlocked = ~0U;
    }
  }
  return Cases;
}

} // namespace facet
