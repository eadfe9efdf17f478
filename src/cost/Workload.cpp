#include "cost/Workload.h"

#include "cost/Sizes.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace facet {
namespace {

/// A typical length of rows that are known to be short.
constexpr double ShortExtent = 7;

/// Whether it sums along the sides of many cubes, as in spectral elements.
bool sumsInCubes(const Model &M, const Statement &S) {
  return S.depth() == 5 &&
         std::ranges::any_of(S.accesses(), [&](const ExprRef &E) {
           const std::vector<Poly> &Strides = M.Arrays[E->Id].Strides;
           return Strides.size() == 4 && Strides[0].degree() == 3 &&
                  Strides[0].symbols().size() == 1 &&
                  E->Subscripts[0].has(counter(0)) &&
                  !(parametersAlong(S, counter(0)) &
                    parametersAlong(S, counter(4)));
         });
}

/// A typical trip count: nests that matter do some 10^6 to 10^9 iterations.
/// Those that sweep a grid again and again have one that no cache holds.
double typicalExtent(const Model &M) {
  constexpr double ByDepth[] = {2000, 2000, 2000, 1000, 120, 48, 32};
  constexpr double Swept[] = {2000, 2000, 2000, 1000, 250, 64, 32};
  // A source or a probe beside the sweeps has a cell for each step.
  auto Deepest = M.Statements | std::views::filter([&](const Statement &S) {
                   return S.depth() == M.depth();
                 });
  auto MovesWithFirst = [&](const ExprRef &E) {
    return !M.Arrays[E->Id].isScratch() &&
           std::ranges::any_of(E->Subscripts,
                               [](const Poly &P) { return P.has(counter(0)); });
  };
  auto HasGrid = [&](const Statement &S) {
    return !M.Arrays[S.Target->Id].isScratch() &&
           rankOf(S.Target->Subscripts) + 1 == S.depth();
  };
  bool Sweeps =
      std::ranges::any_of(Deepest, HasGrid) &&
      std::ranges::none_of(Deepest, MovesWithFirst, &Statement::Target) &&
      std::ranges::none_of(Deepest, [](const Statement &S) {
        return S.Target->Subscripts.size() + 1 < S.depth() &&
               !S.Target->Subscripts.empty();
      });
  constexpr double SweptRow = 2e6;
  if (M.depth() == 2 && Sweeps &&
      std::ranges::none_of(Deepest, [&](const Statement &S) {
        return std::ranges::any_of(S.accesses(), MovesWithFirst);
      }))
    return SweptRow;
  constexpr double ElementSide = 8;
  if (std::ranges::any_of(
          Deepest, [&](const Statement &S) { return sumsInCubes(M, S); }))
    return ElementSide;
  // No array has a thousand cells along each of three sides.
  if (M.depth() == 3 &&
      std::ranges::any_of(M.Statements, [&](const Statement &S) {
        return !M.Arrays[S.Target->Id].isScratch() &&
               rankOf(S.Target->Subscripts) == 3;
      }))
    return Swept[4];
  size_t Long = M.depth() - (M.Windows ? M.Windows->Loops : 0);
  return (Sweeps ? Swept : ByDepth)[std::min(Long, std::size(ByDepth) - 1)];
}

/// The most positions that the statement's arrays of a fixed shape have room
/// for.
double roomAlong(const Model &M, const Statement &S, const Poly &Position) {
  double Room = INFINITY;
  for (const ExprRef &E : S.accesses()) {
    const Array &A = M.Arrays[E->Id];
    for (unsigned D = A.tableRank() + 1; !A.isScratch() && D < A.Strides.size();
         ++D)
      if (A.Strides[D - 1].isConstant() && A.Strides[D].isConstant() &&
          Position.has(Symbol::Counter) &&
          E->Subscripts[D].termsWith(Symbol::Counter) ==
              Position.termsWith(Symbol::Counter))
        Room = std::min(Room, double(A.Strides[D - 1].constant()) /
                                  A.Strides[D].constant());
  }
  return Room;
}

} // namespace

ParameterMask parametersAlong(const Statement &S, const Poly &Position) {
  std::vector<Poly> Bounds = constraintsOf(hullOf(S.Domain));
  std::set<unsigned> Depths{depthOf(Position).value_or(0)};
  ParameterMask Mask = 0;
  for (unsigned D = S.depth(); D-- > 0;)
    for (const Poly &C : Bounds)
      if (Depths.contains(D) && depthOf(C) == D)
        for (Symbol X : C.symbols()) {
          if (X.Kind == Symbol::Counter)
            Depths.insert(X.Index);
          else
            Mask |= ParameterMask(1) << X.Index % 64;
        }
  return Mask ? Mask : AllParameters;
}

Extent Workload::extentOf(const Part &P, const Poly &Position,
                          const std::vector<Poly> &Fixed) const {
  isl::map Pairs = callIsl(isl_map_from_domain_and_range, P.Domain, P.Domain);
  isl::set Both = Pairs.wrap();
  isl::aff Distance =
      toAff(distanceOn(Pairs, Position, Position), Both.space());
  isl::val Widest = Both.max_val(Distance);
  double Typical = typicalExtent(*M);
  if (M->Windows && !Widest.is_int())
    if (isl::val Usual =
            Both.intersect_params(M->Windows->Usual).max_val(Distance);
        Usual.is_int() && Usual.lt(long(Typical)))
      return {Usual.num_si() + 1.0, true, true};
  if (!Widest.is_int() || Widest.gt(1 << 24))
    return {Widest.is_nan()
                ? 1
                : std::min(Typical, roomAlong(*M, statement(P), Position)),
            Widest.is_nan()};
  if (!Fixed.empty() && Widest.gt(LongestBlockRow)) {
    for (const Poly &Other : Fixed)
      Both = between(Both, 0, distanceOn(Pairs, Other, Other), 0);
    Widest = Both.max_val(Distance);
  }
  double Count = Widest.num_si() + 1;
  if (M->ShortRows && Count > ShortExtent &&
      !(parametersAlong(statement(P), Position) & ~M->ShortRows->Parameters))
    return {ShortExtent, true, true};
  // A tile of a loop of unknown length is no longer than that loop.
  if (Count > Typical && !parametersOf(statement(P).Domain).empty())
    for (unsigned L = 0; L < Outer.size(); ++L)
      if (Outer[L].Step == Count && Levels[L].Count <= 1)
        return {Typical, true};
  return {Count, true};
}

double Workload::boxVolume() const {
  double Product = 1;
  for (const Poly &Counter : firstCounters(statement(lead()).depth()))
    Product *= extentOf(lead(), Counter).Count;
  return Product;
}

bool Workload::isMinor() const {
  return std::ranges::all_of(
      Parts, [&](const Part &P) { return statement(P).depth() < M->depth(); });
}

bool Workload::hasWholePasses() const {
  return isUntiled() || (Copied && Outer.back().Step == 1);
}

double Workload::runs() const {
  constexpr double BorderShare = 0.02;
  bool IsBorder = std::ranges::all_of(
      Parts, [&](const Part &P) { return statement(P).IsBorder; });
  double Product = IsBorder ? Share * BorderShare : Share;
  for (const Trips &L : Levels)
    Product *= L.Count;
  return Product;
}

Workload Workload::narrowedTo(Site Inner) const {
  Workload Result{std::move(Inner), Levels, Warm,  Share,
                  TimesBlocked,     Copied, Rings, Layouts};
  for (size_t N = Levels.size(); N < Result.Outer.size(); ++N) {
    const Part &Lead = lead();
    const Loop &L = Result.Outer[N];
    // Slanted tiles also span the loops that they lean on, but most are empty
    // at any one step of those.
    Poly Position = L.Position.at(Lead.Stmt);
    if (std::optional<unsigned> Depth = depthOf(Position); L.IsSkewed && Depth)
      Position = Poly(counter(*Depth)) * Position.coefficient(counter(*Depth));
    Extent Length = extentOf(Lead, Position);
    Result.Levels.push_back(
        {std::max(Length.Count / L.Step, 1.0), !Length.IsBounded});
  }
  return Result;
}

unsigned freedomOf(const Site &G, const Part &P, const Expr &Cell) {
  std::vector<Poly> Rows = G.fixedPositions(P.Stmt);
  unsigned Fixed = rankOf(Rows);
  Rows.insert(Rows.end(), Cell.Subscripts.begin(), Cell.Subscripts.end());
  return rankOf(Rows) - Fixed;
}

std::set<ArrayId> streamedBy(const Site &G) {
  std::set<ArrayId> Arrays;
  unsigned Rank = G.rank(G.lead());
  for (const Part &P : G.Parts)
    for (const ExprRef &E : G.statement(P).accesses())
      if (Rank > 1 && !G.statement(P).IsBorder && !G.statement(P).Pinned &&
          !G.M->Arrays[E->Id].isScratch() && freedomOf(G, P, *E) == Rank)
        Arrays.insert(E->Id);
  return Arrays;
}

} // namespace facet
