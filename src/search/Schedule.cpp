// Chooses the loops from the outside in.
//
// A group is first distributed into its strongly connected components, and
// neighbours that stream through the same array are fused again strip by strip.
// A component that forms a perfect nest goes to the mapper. Otherwise, or if it
// might do better, one move narrows it, and the search goes on inside:
//   - strip its parallel axes, which keeps its data and temporaries small;
//   - run one serial axis, which carries some dependences away;
//   - skew it, to run a recurrence's rows side by side or to tile a stencil in
//   time;
//   - split it at a pivot, on either side of which it is parallel;
//   - finish one panel of columns after another, so that each stays in cache;
//   - tile a solver, and cut the bulk of each tile from its thin triangle.
// Where several moves apply, the cost model decides.

#include "search/Schedule.h"

#include "search/Moves.h"
#include "support/Refusal.h"

#include <algorithm>
#include <cmath>

namespace facet {
namespace {

/// Rows in a strip of fused nests: few, and a multiple of any lanes or copies.
constexpr int64_t FusedRows[] = {12, 32};
/// Fusion must promise this much, as it makes for more and shorter loops.
constexpr double LeastFusionGain = 1.08;
/// The sides of a solver's tiles, and of the tiles within their triangles.
constexpr int64_t SolverSides[] = {192, 24};
/// The same for a solver of one row, whose tile must fit the registers.
constexpr int64_t RowSide = 96;
/// Columns in a panel: as many as a few vectors hold, and few enough that the
/// whole panel stays in the second cache.
constexpr int64_t PanelWidth = 64;
/// Threads cut a strip no finer than this.
constexpr int64_t FinestStrip = 48;
/// Past this many leaves weighed, the search takes the first move that applies.
constexpr unsigned MostLeaves = 48;

class Scheduler {
public:
  Scheduler(const Machine &Hw, const Options &Opts, Variables &Vars)
      : Hw(Hw), Opts(Opts), Vars(Vars) {}

  Schedule distribute(const Group &G) {
    return inSequence(G, components(G, tiesOf(G)));
  }

private:
  static Schedule sequenceOf(const Group &G, std::vector<Schedule> Children) {
    Schedule Result{
        .Parts = G.Parts, .Children = std::move(Children), .Runs = G.runs()};
    for (const Schedule &Child : Result.Children)
      Result.Cycles += Child.Cycles;
    return Result;
  }

  Schedule inSequence(const Group &G, std::vector<Group> Groups) {
    std::vector<Schedule> Done;
    // The last group that streams, then the lesser ones since; each is one of
    // Done.
    std::vector<Group> Recent;
    std::map<ArrayId, unsigned> Warm = G.Warm;
    for (Group &Next : Groups) {
      Next.Warm = Warm;
      std::set<ArrayId> Streamed = streamedBy(Next);
      for (ArrayId A : Streamed)
        if (Next.rank(Next.lead()) == G.rank(G.lead()))
          Warm[A] = G.Outer.size();
      Done.push_back(schedule(Next));
      Recent.push_back(Next);
      if (Streamed.empty())
        continue;
      if (Recent.size() > 1 && G.isUntiled() &&
          streamSameData(Recent[0], Next) && Leaves < MostLeaves) {
        std::vector<Part> All;
        double Apart = 0;
        for (auto [N, Each] =
                 std::pair(Done.size() - Recent.size(), Recent.begin());
             N < Done.size(); ++N, ++Each) {
          All.insert(All.end(), Each->Parts.begin(), Each->Parts.end());
          Apart += Done[N].Cycles;
        }
        std::ranges::sort(All, {}, &Part::Stmt);
        Group Joint = G.only(std::move(All));
        Joint.Warm = Recent[0].Warm;
        if (std::optional<Schedule> Fused = fuse(Joint);
            Fused && Fused->Cycles * LeastFusionGain < Apart) {
          Done.resize(Done.size() - Recent.size());
          Done.push_back(std::move(*Fused));
          Next = std::move(Joint);
        }
      }
      Recent = {Next};
    }
    if (Done.size() == 1)
      return std::move(Done[0]);
    return sequenceOf(G, std::move(Done));
  }

  std::optional<Schedule> fuse(const Group &G) {
    std::vector<BandAxis> Band = findBand(G);
    std::optional<Schedule> Best;
    for (const BandAxis &A : Band) {
      if (followsRows(G, A.Position))
        continue;
      for (int64_t Rows : FusedRows)
        keepBetter(Best, inLoop(G, {A.Position, Vars.fresh(), Rows}));
      offerToThreads(*Best, G, {A});
      break;
    }
    return Best;
  }

  static void keepBetter(std::optional<Schedule> &Best, Schedule Other) {
    if (!Best || Other.Cycles < Best->Cycles)
      Best = std::move(Other);
  }

  Schedule schedule(const Group &G) {
    std::vector<BandAxis> Band = findBand(G);
    std::optional<Schedule> Best = tileAsTold(G, Band);
    if (!Best) {
      if (std::optional<std::vector<BandAxis>> Axes = completeNest(G, Band))
        Best = leaf(G, *Axes);
      if (Best && Best->Leaf->Facts.IsBorder)
        return std::move(*Best);
      bool IsGood = Best && isHardToBeat(*Best->Leaf);
      if (std::optional<Schedule> Blocked = block(G, Band)) {
        keepBetter(Best, std::move(*Blocked));
        IsGood |= G.rank(G.lead()) > 2;
      }
      if (!IsGood)
        narrow(G, Band, Best);
      else
        split(G, Band, Best);
    }
    if (!Best)
      Best = inSourceOrder(G);
    offerToThreads(*Best, G, Band);
    return std::move(*Best);
  }

  bool isSettled(const std::optional<Schedule> &Best) const {
    return Best && Leaves > MostLeaves;
  }

  /// The user's sizes replace the search, for the outermost band that can take
  /// them.
  std::optional<Schedule> tileAsTold(const Group &G,
                                     const std::vector<BandAxis> &Plain) {
    if (Hw.TileSizes.empty() || !G.isUntiled())
      return std::nullopt;
    std::vector<BandAxis> Band = skewBand(G, Plain);
    TileSizes Sizes(Hw.TileSizes.begin(), Hw.TileSizes.end());
    Sizes.resize(Band.size());
    std::ranges::replace(Sizes, 1, 0);
    if (Band.size() < 2 || std::ranges::count(Sizes, 0) == std::ssize(Sizes))
      return std::nullopt;
    return tile(G, Band, Sizes, 0);
  }

  void narrow(const Group &G, const std::vector<BandAxis> &Band,
              std::optional<Schedule> &Best) {
    std::vector<TileSizes> Strips = stripsOf(G, Band);
    for (const TileSizes &Sizes : Strips)
      if (!isSettled(Best))
        keepBetter(Best, tile(G, Band, Sizes, 0));
    if (split(G, Band, Best) || !Strips.empty())
      return;
    for (const BandAxis &A : Band)
      if (!A.IsParallel && !isSettled(Best))
        keepBetter(Best, inLoop(G, {A.Position, Vars.fresh()}));
    if (!Best || isSettled(Best))
      return;
    if (std::optional<unsigned> Columns = panelAxisOf(G, Band))
      keepBetter(
          Best, inLoop(G, {Band[*Columns].Position, Vars.fresh(), PanelWidth}));
    std::vector<BandAxis> Skewed =
        Band.size() < G.rank(G.lead()) ? skewBand(G, Band) : Band;
    if (Skewed.size() == 2 && !Skewed[0].IsParallel && !Skewed[1].IsParallel)
      slant(G, Skewed, Best);
    if (Skewed.size() > Band.size())
      tileInTime(G, Skewed, Best);
  }

  bool split(const Group &G, const std::vector<BandAxis> &Band,
             std::optional<Schedule> &Best) {
    for (const BandAxis &A : Band) {
      if (A.IsParallel || isSettled(Best))
        continue;
      std::vector<Schedule> Steps;
      for (const Group &Piece : splitAtPivot(G, A.Position))
        Steps.push_back(distribute(Piece));
      if (!Steps.empty()) {
        keepBetter(Best, sequenceOf(G, std::move(Steps)));
        return true;
      }
    }
    return false;
  }

  /// Runs the rows of a recurrence side by side, as copies or in the lanes.
  void slant(const Group &G, const std::vector<BandAxis> &Band,
             std::optional<Schedule> &Best) {
    if (G.rank(G.lead()) != 2)
      return;
    if (Band[1].IsSkewed)
      if (std::optional<std::vector<BandAxis>> Axes = completeNest(G, Band))
        keepBetter(Best, leaf(G, *Axes));
    if (std::optional<std::vector<BandAxis>> Axes =
            completeNest(G, wavefrontOf(G, Band)))
      keepBetter(Best, leaf(G, *Axes));
  }

  void tileInTime(const Group &G, const std::vector<BandAxis> &Band,
                  std::optional<Schedule> &Best) {
    double Untiled = Best->Cycles;
    for (const TileSizes &Sizes : timeTilesOf(G, Band, Hw)) {
      Schedule Tiled = tile(G, Band, Sizes, 0);
      // Each step of a slanted tile brings in a fringe of new cells.
      double Fringe = 0;
      for (unsigned A = 1; A < Sizes.size(); ++A)
        Fringe += Sizes[A] ? 2.0 / Sizes[A] : 0;
      Tiled.Cycles +=
          std::min(Fringe, 1.0) * std::max(Untiled - Tiled.Cycles, 0.0);

      Tiled.Children[0].IsPipeline = Opts.Parallel;
      keepBetter(Best, std::move(Tiled));
    }
  }

  /// Tiles the axes of a solver's result: one if that frees a bulk, else two.
  std::optional<Schedule> block(const Group &G,
                                const std::vector<BandAxis> &Band) {
    std::vector<unsigned> Axes = resultAxesOf(G, Band);
    if (Axes.empty() || Axes.size() > 2 ||
        G.TimesBlocked >= std::size(SolverSides))
      return std::nullopt;
    bool IsRow = G.rank(G.lead()) == 2;
    if (IsRow && !G.isUntiled()) {
      // A row of a panel is one tile already.
      const Loop &Panel =
          std::ranges::find_if(G.Outer, [](const Group::Level &L) {
            return L.Loop.Step > 1;
          })->Loop;
      StmtId Lead = G.lead().Stmt;
      if (Panel.Step != PanelWidth ||
          Panel.Position.at(Lead) != Band[Axes.back()].Position.at(Lead))
        return std::nullopt;
      return inTwoPhases(G, {Panel}, std::size(SolverSides));
    }
    int64_t Side = IsRow ? RowSide : SolverSides[G.TimesBlocked];
    std::vector<std::vector<unsigned>> Choices{{Axes.back()}};
    if (Axes.size() == 2)
      Choices.insert(Choices.end(), {{Axes[0]}, {Axes[1], Axes[0]}});
    for (const std::vector<unsigned> &Chosen : Choices) {
      std::vector<Loop> Tiles;
      std::vector<Group> Levels{G};
      for (unsigned A : Chosen) {
        // Two axes share one grid, so a tile is on the diagonal or clear of it.
        Tiles.push_back(
            {Band[A].Position, Vars.fresh(), Side,
             Chosen.size() == 2 ? std::optional(Poly()) : std::nullopt});
        Levels.push_back(Levels.back().enter(Tiles.back()));
      }
      std::optional<Schedule> Result =
          inTwoPhases(Levels.back(), Tiles, G.TimesBlocked + 1);
      if (!Result)
        continue;
      for (unsigned L = Tiles.size(); L-- > 0;)
        Result = wrap(Levels[L], Tiles[L], std::move(*Result));
      return Result;
    }
    return std::nullopt;
  }

  /// The bulk of a tile and its triangle, if it has such a bulk.
  std::optional<Schedule> inTwoPhases(const Group &Tile,
                                      const std::vector<Loop> &Tiles,
                                      unsigned TimesBlocked) {
    std::optional<Cut> Halves = cutOffBulk(Tile, Tiles);
    if (!Halves || !isProductLike(Halves->Bulk))
      return std::nullopt;
    Halves->Bulk.TimesBlocked = std::size(SolverSides);
    Halves->Rest.TimesBlocked = TimesBlocked;
    std::vector<Schedule> Steps;
    Steps.push_back(distribute(Halves->Bulk));
    for (const Group &Case : casesOf(Halves->Rest, Tiles))
      Steps.push_back(distribute(Case));
    if (!Halves->IsBulkFirst)
      std::rotate(Steps.begin(), Steps.begin() + 1, Steps.end());
    return sequenceOf(Tile, std::move(Steps));
  }

  /// Whether no serial loop, moved outside, could free another axis for lanes.
  static bool isHardToBeat(const Schedule::Nest &N) {
    auto Serial = std::ranges::count(N.Axes, false, &BandAxis::IsParallel);
    if (Serial == 0 || (Serial == 1 && (N.How.LaneAxis || N.Axes.size() == 1)))
      return true;
    return N.How.LaneAxis &&
           std::ranges::all_of(N.Facts.Streams,
                               [&](const Profile::Stream &S) {
                                 return !S.IsWritten ||
                                        (S.isContiguous(*N.How.LaneAxis));
                               }) &&
           std::ranges::all_of(N.Facts.Nodes, [](const Profile::Work &W) {
             return W.Part == 0;
           });
  }

  Schedule leaf(const Group &G, const std::vector<BandAxis> &Axes) {
    ++Leaves;
    Profile Facts = profileOf(G, Axes);
    Choice C = chooseMapping(Facts, Hw, Opts.ScratchLimit >= Hw.SecondCache);
    return {.Parts = G.Parts,
            .Leaf = Schedule::Nest{Axes, std::move(Facts), std::move(C.How)},
            .Cycles = C.Cycles,
            .Runs = G.runs()};
  }

  static Schedule wrap(const Group &G, const Loop &L, Schedule Body) {
    double Cycles = Body.Cycles;
    Schedule Result{G.Parts, L, {}, {}, {}, Cycles, G.runs()};
    Result.Children.push_back(std::move(Body));
    return Result;
  }

  Schedule inLoop(const Group &G, const Loop &L) {
    return wrap(G, L, distribute(G.enter(L)));
  }

  /// Tiles the band's axes from number First on.
  Schedule tile(const Group &G, const std::vector<BandAxis> &Band,
                const TileSizes &Sizes, unsigned First) {
    while (First < Band.size() && !Sizes[First])
      ++First;
    if (First == Band.size()) {
      // Inside a tile in time, the steps come first.
      if (Band.back().IsSkewed)
        return inLoop(G, {Band[0].Position, Vars.fresh()});
      return distribute(G);
    }
    Loop L{.Position = Band[First].Position,
           .Var = Vars.fresh(),
           .Step = Sizes[First],
           .IsSkewed = Band[First].IsSkewed};
    return wrap(G, L, tile(G.enter(L), Band, Sizes, First + 1));
  }

  /// The source's own next loop or sequence, which is always legal.
  Schedule inSourceOrder(const Group &G) {
    for (unsigned D = 0;; ++D) {
      std::map<unsigned, std::vector<Part>> ByOrder;
      for (const Part &P : G.Parts)
        ByOrder[G.statement(P).Order[D]].push_back(P);
      bool IsEnd = G.statement(G.Parts[0]).depth() == D;
      if (ByOrder.size() > 1 || IsEnd) {
        if (G.Parts.size() == 1)
          throw Refusal{Why::Bug, "a statement has no order"};
        std::vector<Group> Groups;
        for (auto &Entry : ByOrder)
          if (ByOrder.size() > 1)
            Groups.push_back(G.only(std::move(Entry.second)));
        for (const Part &P : G.Parts)
          if (ByOrder.size() == 1)
            Groups.push_back(G.only({P}));
        return inSequence(G, std::move(Groups));
      }
      Axis Counter;
      for (const Part &P : G.Parts)
        Counter[P.Stmt] = counter(D);
      if (std::ranges::none_of(G.Outer, [&](const Group::Level &L) {
            return L.Loop.Step == 1 &&
                   std::ranges::includes(L.Loop.Position, Counter);
          }))
        return inLoop(G, {Counter, Vars.fresh()});
    }
  }

  /// Marks the outermost parallel axis that is long enough to share out.
  void offerToThreads(Schedule &S, const Group &G,
                      const std::vector<BandAxis> &Band) const {
    if (!Opts.Parallel)
      return;
    const Part &Lead = G.lead();
    double BestPieces = 1;
    auto Consider = [&](const Axis &A, int64_t Grain, int64_t Longest) {
      constexpr double Plenty = 8;
      double Pieces =
          std::min(G.extentOf(Lead, A.at(Lead.Stmt)).Count / Grain, Plenty);
      if (Pieces > BestPieces) {
        BestPieces = Pieces;
        S.ForThreads = {A, Grain, Longest};
      }
    };
    if (S.Leaf) {
      const Mapping &How = S.Leaf->How;
      for (const Profile::Stride &L : How.Loops) {
        int64_t Grain = L.Axis == How.LaneAxis   ? How.lanes()
                        : L.Axis == How.CopyAxis ? How.Copies
                                                 : 1;
        if (S.Leaf->Axes[L.Axis].IsParallel)
          Consider(S.Leaf->Axes[L.Axis].Position, Grain,
                   L.Size > Grain ? L.Size : 0);
      }
      return;
    }
    for (const BandAxis &A : Band)
      if (A.IsParallel) {
        int64_t Step =
            S.Loop && S.Loop->Position == A.Position ? S.Loop->Step : 1;
        Consider(A.Position, std::min(Step, FinestStrip), Step > 1 ? Step : 0);
      }
  }

  const Machine &Hw;
  const Options &Opts;
  Variables &Vars;
  unsigned Leaves = 0;
};

} // namespace

bool mayFuseNests(const Model &M) {
  std::map<ArrayId, unsigned> NestOf;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    const Statement &S = M.Statements[Id];
    for (ArrayId A : streamedBy({&M, {{Id, S.Domain}}}))
      if (NestOf.try_emplace(A, S.Order[0]).first->second != S.Order[0])
        return true;
  }
  return false;
}

bool fusesNests(const Model &M, const Schedule &S) {
  if (!S.Loop && !S.Leaf)
    return std::ranges::any_of(S.Children, [&](const Schedule &Child) {
      return fusesNests(M, Child);
    });
  std::set<unsigned> Nests;
  for (const Part &P : S.Parts)
    if (M.Statements[P.Stmt].depth() > 0)
      Nests.insert(M.Statements[P.Stmt].Order[0]);
  return Nests.size() > 1;
}

Schedule chooseSchedule(const Model &M, const Dependences &D, const Machine &Hw,
                        const Options &Opts, Variables &Vars) {
  Group All{&M, {}, D};
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    All.Parts.push_back({Id, M.Statements[Id].Domain});
  return Scheduler(Hw, Opts, Vars).distribute(All);
}

} // namespace facet
