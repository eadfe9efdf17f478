#include "search/Mappings.h"

#include <algorithm>

namespace facet {

std::vector<PlanStep> stepsOf(const Site &G, const NestCost &Nest,
                              Variables &Vars) {
  const Mapping &How = Nest.How;
  std::vector<PlanStep> Steps;
  auto Add = [&](Primitive What) { Steps.push_back({{}, std::move(What)}); };
  for (const BandAxis &A : Nest.Axes)
    if (A.IsSkewed)
      Add(step::Skew{A.Position});
  std::vector<Symbol> Names;
  std::optional<Symbol> Block;
  for (auto It = How.Loops.begin(); It != How.Loops.end(); ++It) {
    Loop L{Nest.Axes[It->Axis].Position, Names.emplace_back(Vars.fresh()),
           It->Size};
    bool IsLast = std::ranges::count(It, How.Loops.end(), It->Axis,
                                     &Features::Stride::Axis) == 1;
    if (IsLast && It->Axis == How.LaneAxis) {
      // A packed block is cut into panels, which the fill and the tile share.
      if (Block && !How.Packs.empty())
        L.Anchor = *Block;
      Add(step::Vectorise{L, How.VectorLength, Nest.Facts.IsWavefront});
    } else if (IsLast && It->Axis == How.CopyAxis) {
      Add(step::UnrollAndJam{L});
    } else if (L.Step == 1) {
      Add(step::Permute{L});
    } else {
      Add(step::Tile{L});
    }
    if (It->Axis == How.LaneAxis)
      Block = L.Var;
  }
  if (unsigned Inside = How.Loops.size() - How.FirstInTile; Inside > 1)
    Add(step::StageRegisters{Inside});
  for (const Mapping::Pack &Pack : How.Packs) {
    const Features::Work &W = Nest.Facts.Nodes[Pack.Node];
    std::vector<ExprRef> All = operandsOf(G.statement(G.Parts[W.Part]));
    unsigned Number = std::ranges::find(All, W.Node) - All.begin();
    Add(step::StageOperand{G.Parts[W.Part].Stmt, Number,
                           Names[Pack.Scope - 1]});
  }
  return Steps;
}

Mappings::Mappings(const Features &P, const Machine &Hw, bool MayPack)
    : P(P), Hw(Hw), MayPack(MayPack) {
  for (unsigned A = 0; A < P.Rank; ++A)
    (P.Axes[A].IsParallel ? Parallel : Serial).push_back(A);
  std::ranges::stable_sort(Parallel, {},
                           [&](unsigned A) { return pullOf(P, A); });
}

bool Mappings::isTooLarge(const Mapping &How) const {
  return How.Vectors * How.Copies > 1 &&
         How.Vectors * How.Copies * P.Nodes.size() > LargestTile;
}

bool Mappings::movesAllStores(unsigned A) const {
  return std::ranges::none_of(P.Groups, [&](const Features::ReferenceGroup &G) {
    return G.IsWritten && !(G.Varies & bit(A));
  });
}

void Mappings::offer(const Mapping &How) {
  if (std::ranges::any_of(Barred, [&](const Mapping &Other) {
        return How.LaneAxis == Other.LaneAxis &&
               How.CopyAxis == Other.CopyAxis && How.Vectors == Other.Vectors &&
               How.Copies == Other.Copies;
      }))
    return;
  double Cycles = cyclesOf(P, How, Hw, BestScore);
  if (double Score = scoreOf(P, How, Cycles); Score < BetterScore * BestScore) {
    BestScore = Score;
    Best = {How, Cycles};
  }
}

void Mappings::offer(Mapping How, const std::vector<unsigned> &Inside) {
  How.FirstInTile = How.Loops.size();
  for (unsigned A : Inside)
    addLoop(How, A);
  offer(How);
}

Choice chooseMapping(const Features &P, const Machine &Hw, bool MayPack,
                     unsigned Rank) {
  Choice Best{{}, INFINITY};
  for (std::vector<Mapping> Better; Better.size() <= Rank;
       Better.push_back(Best.How)) {
    Mappings S(P, Hw, MayPack);
    S.Barred = Better;
    shapeRegisterTiles(S);
    if (!std::isfinite(S.best().Cycles))
      break;
    Best = S.best();
  }
  return Best;
}

Candidate mapNest(const Workload &G, const std::vector<BandAxis> &Axes,
                  const Machine &Hw, const Options &Opts, Variables &Vars) {
  Features Facts = featuresOf(G, Axes);
  auto [How, Cycles] = chooseMapping(
      Facts, Hw, Opts.ScratchLimit >= Hw.SecondCache, Opts.RunnerUp);
  bool IsSlanted = std::ranges::any_of(
      G.Outer, [](const Loop &L) { return L.IsSkewed && L.Step > 1; });
  // The thresholds count this one's instances.
  StmtId Main = std::ranges::min(G.Parts, {}, [&](const Part &P) {
                  return G.statement(P).Pinned;
                }).Stmt;
  Candidate Result{{}, {Cycles}, true};
  Result.Steps =
      stepsOf(G,
              Result.Cost.Nests.emplace_back(NestCost{
                  Main, Axes, std::move(Facts), How, Cycles, IsSlanted}),
              Vars);
  return Result;
}

} // namespace facet
