// A tile that suits long rows wastes most of its lanes on a few channels or
// columns, and packing does not pay on a small block. Those calls get mappings
// of their own:
//   version 8 < n;  1: the usual steps;  2: the best for rows of 5

#include "search/Versions.h"

#include <algorithm>
#include <bit>
#include <ranges>

namespace facet {
namespace {

/// The number of positions, if that is one affine function of the parameters.
std::optional<Poly> lengthOf(const Part &P, const Poly &Position) {
  std::vector<Poly> Ends[2];
  for (const Poly &C : constraintsOf(
           hullOf(P.Domain.apply(toMap({Position}, P.Domain.space())))))
    if (int64_t Factor = C.coefficient(counter(0)); std::abs(Factor) == 1)
      Ends[Factor > 0].push_back(C);
    else if (Factor)
      return std::nullopt;
  if (Ends[0].size() != 1 || Ends[1].size() != 1)
    return std::nullopt;
  return Ends[0][0] + Ends[1][0] + 1;
}

/// Whether the outermost loop picks one of many blocks that seem to be square,
/// or to be grids of their own.
bool isBatchOfBlocks(const Features &P) {
  if (P.Rank < 3 || P.Axes[P.Rank - 1].Size.IsBounded)
    return false;
  ParameterMask OfRows = P.Axes[P.Rank - 1].Parameters;
  auto HasNeighbours = [&](unsigned A) {
    return std::ranges::any_of(
        P.Groups, [&](const Features::ReferenceGroup &G) {
          for (unsigned D = 0; D < G.Steps.size(); ++D)
            for (const std::vector<int64_t> &Offset : G.Offsets)
              if (G.Steps[D][A] && Offset[D] != (*G.Offsets.begin())[D])
                return true;
          return false;
        });
  };
  return !(P.Axes[0].Parameters & OfRows) && !HasNeighbours(0) &&
         std::ranges::all_of(P.Groups,
                             [](const Features::ReferenceGroup &G) {
                               return !G.IsWritten || (G.Varies & bit(0));
                             }) &&
         ((P.Axes[P.Rank - 2].Parameters & OfRows) ||
          HasNeighbours(P.Rank - 2));
}

/// For calls in which the axis of the lanes is short.
std::optional<Alternative> thinVersion(const NestCost &Nest,
                                       const Machine &Hw) {
  unsigned Lane = *Nest.How.LaneAxis, Most = longestThinRow(Nest.How);
  // A tile for one vector's worth also serves longer rows fairly well.
  Features Thin = resized(
      Nest.Facts,
      {std::min<double>(std::ceil((Most + 2) / 2.0), Nest.How.VectorLength),
       Nest.Facts.Axes[Lane].Parameters});
  // Some other axis must stay long, or there is little work.
  if (!(Thin.Open & bit(Lane)) ||
      std::ranges::none_of(
          std::views::iota(size_t(0), Thin.Axes.size()), [&](size_t A) {
            return (Thin.Open & bit(A)) && Thin.WholeExtents[A] > Most;
          }))
    return std::nullopt;
  for (Features::Dimension &D : Thin.Axes)
    D.Size.IsShort |=
        D.Parameters && !(D.Parameters & ~Nest.Facts.Axes[Lane].Parameters);
  Choice Best = chooseMapping(Thin, Hw, !Nest.How.Packs.empty());
  if (Best.Cycles * LeastVersionGain > cyclesOf(Thin, Nest.How, Hw))
    return std::nullopt;
  return Alternative{Best.How, bit(Lane), Most};
}

/// For calls in which all axes are short. A cache then holds the operands as
/// they are, and most of a large tile's runs would be masked.
std::optional<Alternative> smallVersion(const NestCost &Nest,
                                        const Machine &Hw) {
  AxisMask Open = Nest.Facts.Open & (bit(Nest.Facts.Rank) - 1);
  if (!(Open & bit(*Nest.How.LaneAxis)) || std::popcount(Open) < 2)
    return std::nullopt;
  auto Cube = [&](double Side) {
    return resized(Nest.Facts, {Side, AllParameters, true});
  };
  Features Small = Cube(SmallSide);
  Choice Best = chooseMapping(Small, Hw, false);
  if (Best.Cycles * LeastSmallGain > cyclesOf(Small, Nest.How, Hw))
    return std::nullopt;
  int64_t Longest = SmallSide;
  for (int64_t Side : SmallSides)
    if (cyclesOf(Cube(Side), Best.How, Hw) < cyclesOf(Cube(Side), Nest.How, Hw))
      Longest = Side;
  return Alternative{Best.How, Open, Longest * std::popcount(Open)};
}

/// What is at least 0 for the calls that are too large for the alternative.
std::optional<Poly> testOf(const Alternative &Other, const NestCost &Nest,
                           const Part &Lead) {
  Poly Test = -Other.MostPositions - 1;
  for (unsigned A = 0; A < Nest.Axes.size(); ++A) {
    if (!(Other.Axes & bit(A)))
      continue;
    std::optional<Poly> Length =
        lengthOf(Lead, Nest.Axes[A].Position.at(Lead.Stmt));
    if (!Length)
      return std::nullopt;
    Test += *Length;
  }
  return Test;
}

/// Whether the site is all of its statements, or a plain strip of a sum that
/// waits in a temporary.
bool seesWholeSizes(const Workload &G) {
  const Statement &Lead = G.statement(G.lead());
  return G.Outer.empty() ||
         (G.M->Arrays[Lead.Target->Id].isScratch() && G.Share == 1 &&
          Lead.Target->Subscripts.size() < Lead.depth() &&
          std::ranges::all_of(G.Outer,
                              [](const Loop &L) { return L.Step > 1; }));
}

} // namespace

bool assumeShortRows(Model &M) {
  Workload Whole{rootOf(M, {})};
  const Part &Lead = Whole.lead();
  const Statement &Main = Whole.statement(Lead);
  std::vector<BandAxis> Axes;
  for (const Poly &Counter : firstCounters(Main.depth()))
    Axes.push_back({.Position = {{Lead.Stmt, Counter}}, .IsParallel = true});
  auto SweepsGrid = [&](const Statement &S) {
    return !M.Arrays[S.Target->Id].isScratch() && !S.Pinned &&
           S.depth() == Main.depth() &&
           std::ranges::none_of(S.Target->Subscripts, [](const Poly &P) {
             return P.has(counter(0));
           });
  };
  if (std::ranges::any_of(M.Statements, SweepsGrid) ||
      !isBatchOfBlocks(featuresOf({Whole.only({Lead})}, Axes)))
    return false;
  Poly Row = counter(Main.depth() - 1);
  std::optional<Poly> Length = lengthOf(Lead, Row);
  if (!Length)
    return false;
  M.ShortRows = {LongestBlockRow, parametersAlong(Main, Row)};
  M.Context = whereNonNegative(M.Context, LongestBlockRow - *Length);
  for (Statement &S : M.Statements)
    S.Domain = S.Domain.intersect_params(M.Context);
  M.compact();
  return M.depth() == Axes.size();
}

bool assumeBusy(Model &M) {
  bool IsCostly = false;
  Rewriter Clear([&](const ExprRef &, const ExprRef &E) -> ExprRef {
    if (!E->IsConditional || E->IsRare)
      return E;
    IsCostly |= E->Class == OpClass::Divide || E->Function;
    auto Usual = std::make_shared<Expr>(*E);
    Usual->IsConditional = false;
    return Usual;
  });
  for (Statement &S : M.Statements)
    if (S.depth() == M.depth())
      Clear(S);
  return IsCostly;
}

void addVersions(Candidate &C, const Workload &G, const Machine &Hw,
                 Variables &Vars) {
  NestCost &Nest = C.Cost.Nests[0];
  const Part &Lead = G.lead();
  if (!Nest.How.LaneAxis || Nest.Facts.IsWavefront || !seesWholeSizes(G) ||
      G.statement(Lead).depth() < G.M->depth() ||
      std::ranges::any_of(Nest.Facts.Nodes, [](const Features::Work &W) {
        return W.Node->Function.has_value();
      }))
    return;
  Recipe R(G);
  Candidate Others;
  TreePath Usual;
  for (auto *Find : {thinVersion, smallVersion}) {
    std::optional<Alternative> Other = Find(Nest, Hw);
    std::optional<Poly> Test =
        Other ? testOf(*Other, Nest,
                       G.Outer.empty()
                           ? Lead
                           : Part{Lead.Stmt, G.statement(Lead).Domain})
              : std::nullopt;
    if (!Other || !Test)
      continue;
    try {
      R.then(step::Version{*Test}, Usual);
    } catch (const Illegal &) {
      continue;
    }
    NestCost Own = Nest;
    Own.How = Other->How;
    Usual.push_back(1);
    Others.add(Usual, {stepsOf(G, Own, Vars)});
    Usual.back() = 0;
    Nest.Alternatives.push_back(std::move(*Other));
  }
  Candidate All{R.Steps, {}, true};
  All.add(Usual, std::move(C));
  All.add({}, std::move(Others));
  C = std::move(All);
}

} // namespace facet
