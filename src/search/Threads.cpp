#include "search/Threads.h"

#include <algorithm>

namespace facet {
namespace {

bool pays(const Candidate &C, double Runs, const Options &Opts) {
  return Opts.Parallel && !C.Steps.empty() &&
         (Opts.ProcessUnprofitable || C.Cost.Cycles / Runs > ThreadCycles);
}

const Loop *blocksOf(const Primitive &What) {
  if (const auto *Fused = std::get_if<step::Fuse>(&What))
    return &Fused->Shared;
  const auto *Tiled = std::get_if<step::Tile>(&What);
  return Tiled ? &Tiled->Tiles : nullptr;
}

/// A smaller share would leave the nest's register tiles part empty.
int64_t grainAlong(const NestCost &Nest, const Axis &Along) {
  for (unsigned A = 0; A < Nest.Axes.size(); ++A)
    if (Along.contains(Nest.Main) &&
        rankOf({Nest.Axes[A].Position.at(Nest.Main), Along.at(Nest.Main)}) == 1)
      return Nest.How.stepOf(A);
  return 1;
}

void removeThreads(Candidate &C) {
  std::vector<PlanStep> Kept;
  for (PlanStep &Each : C.Steps)
    if (const auto *Threads = std::get_if<step::Parallelise>(&Each.What);
        !Threads) {
      Kept.push_back(std::move(Each));
    } else if (Threads->Advance) {
      Kept.push_back({Each.At, step::Tile{Threads->Shares}});
      Kept.push_back({Each.At, step::Tile{*Threads->Advance}});
    }
  C.Steps = std::move(Kept);
}

/// Puts all of the candidate on these threads, once there is enough to do.
step::Parallelise start(Candidate &C, step::Parallelise Threads,
                        const Options &Opts) {
  const NestCost &Main = C.Cost.costliest();
  Threads.Main = Main.Main;
  if (!Opts.ProcessUnprofitable)
    Threads.LeastInstances = ThreadCycles / Main.cyclesEach();
  C.Cost.SharedCycles = C.Cost.Cycles;
  return Threads;
}

} // namespace

void shareOut(Candidate &C, const Workload &G,
              const std::vector<BandAxis> &Band, const Options &Opts,
              Variables &Vars) {
  // A working copy lies in the cache of the core that made it.
  if (G.Copied || !pays(C, G.runs(), Opts))
    return;
  const Part &Lead = G.lead();
  double MostShares = 1;
  std::optional<Loop> Best;
  auto Consider = [&](const Axis &A, int64_t Grain, int64_t Longest) {
    double Shares = std::min(G.extentOf(Lead, A.at(Lead.Stmt)).Count / Grain,
                             PlentyOfShares);
    if (Shares > MostShares) {
      MostShares = Shares;
      Best = {.Position = A,
              .Var = Vars.fresh(),
              .Step = Grain,
              .Last = Vars.fresh(),
              .LongestShare = Longest};
    }
  };
  if (C.IsOneNest) {
    const NestCost &Nest = C.Cost.Nests[0];
    for (const Features::Stride &L : Nest.How.Loops)
      if (int64_t Grain = Nest.How.stepOf(L.Axis); Nest.Axes[L.Axis].IsParallel)
        Consider(Nest.Axes[L.Axis].Position, Grain,
                 L.Size > Grain ? L.Size : 0);
  } else {
    const Loop *Strips = blocksOf(C.Steps[0].What);
    for (const BandAxis &A : Band)
      if (A.IsParallel) {
        int64_t Step =
            Strips && Strips->Position == A.Position ? Strips->Step : 1;
        Consider(A.Position,
                 Step > 1 ? std::min(Step, FinestStrip)
                          : grainAlong(C.Cost.costliest(), A.Position),
                 Step > 1 ? Step : 0);
      }
  }
  if (!Best)
    return;
  removeThreads(C);
  C.Steps.insert(C.Steps.begin(), {{}, start(C, {*Best}, Opts)});
}

void pipeline(Candidate &C, const Workload &G, const Options &Opts) {
  auto FirstTile = [&] {
    return std::ranges::find_if(
        C.Steps, [](const PlanStep &S) { return blocksOf(S.What) != nullptr; });
  };
  const Loop &Time = *blocksOf(FirstTile()->What);
  const Part &Lead = G.lead();
  double Sweeps =
      G.extentOf(Lead, Time.Position.at(Lead.Stmt)).Count / Time.Step;
  if (!pays(C, G.runs() * std::max(Sweeps, 1.0), Opts))
    return;
  removeThreads(C);
  auto Stages = FirstTile() + 1;
  Loop Advance = *blocksOf(Stages[1].What);
  if (G.rank(Lead) > 2)
    Advance.Step = std::min(Advance.Step, LongestAdvance);
  Stages->What = start(C, {*blocksOf(Stages->What), Advance}, Opts);
  C.Steps.erase(Stages + 1);
}

} // namespace facet
