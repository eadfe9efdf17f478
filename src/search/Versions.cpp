// A tile that suits long rows wastes most of its lanes on a few channels or
// columns. Those calls get a mapping of their own:
//   version 8 < n;  1: the usual steps;  2: the best for rows of 5

#include "search/Versions.h"

#include <algorithm>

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

void addThinVersion(Candidate &C, const Workload &G, const Machine &Hw,
                    Variables &Vars) {
  NestCost &Nest = C.Cost.Nests[0];
  const Part &Lead = G.lead();
  if (!Nest.How.LaneAxis || Nest.Facts.IsWavefront || !G.Outer.empty() ||
      G.statement(Lead).depth() < G.M->depth() ||
      std::ranges::any_of(Nest.Facts.Nodes, [](const Features::Work &W) {
        return W.Node->Function.has_value();
      }))
    return;
  unsigned Lane = *Nest.How.LaneAxis;
  unsigned Most = longestThinRow(Nest.How);
  // A tile for one vector's worth also serves longer rows fairly well.
  Features Thin = resized(
      Nest.Facts,
      {std::min<double>(std::ceil((Most + 2) / 2.0), Nest.How.VectorLength),
       Nest.Facts.Axes[Lane].Parameters});
  // Some other axis must stay long, or there is little work.
  if (Nest.Facts.Axes[Lane].Size.IsBounded ||
      std::ranges::none_of(Thin.Axes, [&](const Features::Dimension &D) {
        return !D.Size.IsBounded && D.Size.Count > Most;
      }))
    return;
  for (Features::Dimension &D : Thin.Axes)
    D.Size.IsShort |=
        D.Parameters && !(D.Parameters & ~Nest.Facts.Axes[Lane].Parameters);
  Choice Best = chooseMapping(Thin, Hw, !Nest.How.Packs.empty());
  std::optional<Poly> Length =
      lengthOf(Lead, Nest.Axes[Lane].Position.at(Lead.Stmt));
  if (!Length || Best.Cycles * LeastVersionGain > cyclesOf(Thin, Nest.How, Hw))
    return;
  Recipe R(G);
  try {
    R.then(step::Version{*Length - (Most + 1)});
  } catch (const Illegal &) {
    return;
  }
  NestCost Other = Nest;
  Nest.ForThinRows = Other.How = Best.How;
  Candidate Both{R.Steps, std::move(C.Cost), true};
  Both.add({0}, {std::move(C.Steps)});
  Both.add({1}, {stepsOf(G, Other, Vars)});
  C = std::move(Both);
}

} // namespace facet
