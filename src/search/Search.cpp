// The driver. It grows the tree from the outside in.
//
// A site is first distributed into its strongly connected components. For each,
// the strategies make their proposals, the most promising first; the search
// goes on inside every proposal, and the one with the fewest cycles is kept.
// Then neighbours that stream through the same array are offered for fusion.

#include "search/Search.h"

#include "search/Mappings.h"
#include "search/Strategies.h"
#include "search/Temporaries.h"
#include "search/Threads.h"
#include "search/Versions.h"
#include "transform/Apply.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace facet {
namespace {

/// Past this many perfect nests weighed, a site tries only the strategies that
/// always run. Past this share of the budget, it takes its first proposal.
constexpr double MostNests = 48, SearchShare = 0.6;
/// What a border, or a nest beside deeper ones, counts for.
constexpr double SlightNest = 0.25;

/// How deep the search of a site has gone. A strategy may end it early.
enum class Round {
  Told,     ///< What the user has asked for.
  Always,   ///< Whatever the best proposal so far.
  Parallel, ///< Unless the best is near the peak.
  Serial,   ///< The same, and unless a proposal comes back to these inside.
  Done
};

struct Strategy {
  void (*Propose)(Situation &);
  Round When;
  /// The rounds from this one on are of no use once it has made a proposal.
  Round Ends = Round::Done;
};

constexpr Strategy Strategies[] = {
    {tileAsTold, Round::Told, Round::Always},
    {keepAsOneNest, Round::Always},
    {cutOffBulk, Round::Always},
    {snapshotPivots, Round::Parallel},
    {splitUnion, Round::Always},
    {splitOffChains, Round::Always},
    {splitAtPivot, Round::Always, Round::Serial},
    {stripParallelAxes, Round::Parallel, Round::Serial},
    {runSerialAxis, Round::Serial},
    {finishPanels, Round::Serial},
    {rotatePasses, Round::Serial},
    {slantRows, Round::Serial},
    {stripRecurrences, Round::Serial},
    {tileInTime, Round::Serial},
};

class Driver {
public:
  Driver(isl::ctx Isl, const Machine &Hw, const Options &Opts, Variables &Vars)
      : Isl(Isl), Hw(Hw), Opts(Opts), Vars(Vars) {}

  Candidate searchSite(const Workload &G) {
    return searchSequence(G, components(G, tiesOf(G)));
  }

private:
  bool isShortOfBudget() const { return shareSpent(Isl) > SearchShare; }
  /// Whether it is time to settle for the first proposals of each site.
  bool isWeary() const { return Nests > MostNests || isShortOfBudget(); }

  /// Keeps the best of the proposals for one site.
  class Contest : public Situation {
  public:
    Contest(Driver &D, const Workload &G) : Situation(G, D.Hw, D.Vars), D(D) {}

    void run(const Strategy &S) {
      IsCheap = S.When <= Round::Always;
      if (S.When >= End || isSettled() ||
          (S.When == Round::Parallel && D.isWeary()))
        return;
      Rival = Best ? Best->Cost.Cycles : 0;
      HasProposed = false;
      S.Propose(*this);
      if (HasProposed)
        End = std::min(End, S.Ends);
    }

    void offer(const Recipe &R) override {
      if (isSettled())
        return;
      Candidate C{R.Steps};
      for (const auto &[At, Inner] : R.Open)
        C.add(At, D.searchSite(Inner));
      if (R.IsPipeline)
        pipeline(C, G, D.Opts);
      if (R.HidesTraffic)
        C.Cost.Cycles = hideTraffic(C.Cost, Hw);
      C.Cost.Cycles += R.Moves;
      C.Cost.Cycles += R.Fringe * std::max(Rival - C.Cost.Cycles, 0.0);
      if (R.IsNearPeak)
        End = std::min(End, Round::Parallel);
      keep(std::move(C));
    }

    void offerNest(const std::vector<BandAxis> &First) override {
      std::optional<std::vector<BandAxis>> Axes = completeNest(G, First);
      if (!Axes)
        return;
      D.Nests += G.isMinor() || G.statement(G.lead()).IsBorder ? SlightNest : 1;
      Candidate C = mapNest(G, *Axes, Hw, D.Opts, Vars);
      const NestCost &Nest = C.Cost.Nests[0];
      if (Nest.Facts.IsBorder)
        End = Round::Told;
      else if (!Best && isNearPeak(Nest.Facts, Nest.How))
        End = std::min(End, Round::Parallel);
      keep(std::move(C));
    }

    std::optional<Candidate> Best;

  private:
    bool isSettled() const {
      return Best && (IsCheap ? D.isShortOfBudget() : D.isWeary());
    }

    void keep(Candidate C) {
      HasProposed = true;
      if (std::isfinite(C.Cost.Cycles) &&
          (!Best || C.Cost.Cycles < Best->Cost.Cycles))
        Best = std::move(C);
    }

    Driver &D;
    Round End = Round::Done;
    bool HasProposed = false;
    /// Whether the running strategy makes one proposal at most.
    bool IsCheap = true;
    /// The best cycles of the earlier strategies.
    double Rival = 0;
  };

  Candidate searchComponent(const Workload &G) {
    Contest Proposals(*this, G);
    for (const Strategy &S : Strategies)
      Proposals.run(S);
    if (!Proposals.Best) {
      // The source's own next step is always legal.
      Primitive Next = nextInSource(G, Vars);
      if (const auto *Apart = std::get_if<step::Distribute>(&Next))
        Proposals.Best = searchSequence(G, Apart->Groups);
      else
        Proposals.offer(Recipe(G).then(Next));
    }
    Candidate Best = std::move(Proposals.Best.value());
    if (Best.IsOneNest)
      addVersions(Best, G, Hw, Vars);
    if (!G.statement(G.lead()).IsBorder)
      shareOut(Best, G, Proposals.Band, Opts, Vars);
    return Best;
  }

  /// Some statements of a sequence, and their steps.
  struct Piece {
    std::vector<StmtId> Statements;
    Candidate Best;
    /// What the pieces before it may have brought into the cache.
    std::map<ArrayId, unsigned> Warm;
  };
  using Pieces = std::vector<Piece>;

  static std::vector<std::vector<StmtId>> groupsOf(std::span<const Piece> All) {
    std::vector<std::vector<StmtId>> Groups;
    for (const Piece &Each : All)
      Groups.push_back(Each.Statements);
    return Groups;
  }

  static std::vector<StmtId> statementsOf(std::span<const Piece> All) {
    std::vector<StmtId> Ids;
    for (const Piece &Each : All)
      Ids.insert(Ids.end(), Each.Statements.begin(), Each.Statements.end());
    std::ranges::sort(Ids);
    return Ids;
  }

  static Candidate sequenceOf(std::span<Piece> All) {
    if (All.size() == 1)
      return std::move(All[0].Best);
    Candidate Result{{{{}, step::Distribute{groupsOf(All)}}}};
    for (unsigned N = 0; N < All.size(); ++N)
      Result.add({N}, std::move(All[N].Best));
    return Result;
  }

  Candidate searchSequence(const Workload &G,
                           const std::vector<std::vector<StmtId>> &Groups) {
    Pieces Apart;
    std::vector<Workload> Sites;
    std::map<ArrayId, unsigned> Warm = G.Warm;
    for (const std::vector<StmtId> &Group : Groups) {
      Workload &Next = Sites.emplace_back(G.narrowedTo(G.only(Group)));
      Apart.push_back({Group, {}, Next.Warm = Warm});
      for (ArrayId A : streamedBy(Next))
        if (Next.rank(Next.lead()) == G.rank(G.lead()))
          Warm[A] = G.Outer.size();
    }
    // The deepest user of a temporary decides its layout.
    std::vector<unsigned> Order(Groups.size());
    std::iota(Order.begin(), Order.end(), 0);
    std::ranges::stable_sort(Order, std::greater(), [&](unsigned N) {
      return Sites[N].statement(Sites[N].lead()).depth();
    });
    std::map<ArrayId, unsigned> Layouts = G.Layouts;
    for (unsigned N : Order) {
      Sites[N].Layouts = Layouts;
      Apart[N].Best = searchComponent(Sites[N]);
      addLayouts(Apart[N].Best.Cost, Layouts);
    }
    joinBodies(G, Apart);
    Pieces Done = fusePasses(G, std::move(Apart));
    boundTemporaries(G, Done);
    return sequenceOf(Done);
  }

  /// Offers each piece for fusion with the last that streams through an array
  /// of its own, and those between.
  Pieces fusePasses(const Workload &G, Pieces Apart) {
    Pieces Done;
    size_t Last = 0;
    std::set<ArrayId> Streamed;
    for (Piece &Next : Apart) {
      std::set<ArrayId> Own = streamedBy(G.only(Next.Statements));
      Done.push_back(std::move(Next));
      if (G.hasWholePasses() && !isWeary() &&
          std::ranges::any_of(
              Own, [&](ArrayId A) { return Streamed.contains(A); })) {
        Workload Joint =
            G.narrowedTo(G.only(statementsOf(std::span(Done).subspan(Last))));
        Joint.Warm = Done[Last].Warm;
        if (!Joint.isMinor() && fuseTail(Done, Last, Joint))
          Own = streamedBy(Joint);
      }
      if (!Own.empty()) {
        Last = Done.size() - 1;
        Streamed = std::move(Own);
      }
    }
    return Done;
  }

  /// Replaces the pieces from First on with their fusion, if that is faster.
  bool fuseTail(Pieces &Done, size_t First, const Workload &Joint) {
    std::span<Piece> Tail = std::span(Done).subspan(First);
    double Apart = 0;
    for (const Piece &Each : Tail)
      Apart += Each.Best.Cost.Cycles;
    Contest Proposals(*this, Joint);
    fuseStrips(Proposals);
    if (!Proposals.Best ||
        Proposals.Best->Cost.Cycles * LeastFusionGain >= Apart)
      return false;
    Piece Fused{statementsOf(Tail), std::move(*Proposals.Best), Joint.Warm};
    const Axis &Along =
        std::get<step::Fuse>(Fused.Best.Steps[0].What).Shared.Position;
    shareOut(Fused.Best, Joint,
             {*std::ranges::find(Proposals.Band, Along, &BandAxis::Position)},
             Opts, Vars);
    Done.resize(First);
    Done.push_back(std::move(Fused));
    return true;
  }

  /// Statements of one body share operands, and their recurrences overlap. So
  /// each run of parallel ones, or of serial ones, is also weighed as one nest.
  void joinBodies(const Workload &G, Pieces &Done) {
    auto HasLanes = [](const Piece &P) {
      const NestCost &Main = P.Best.Cost.costliest();
      return Main.How.LaneAxis && !Main.IsBesideChain;
    };
    auto MayJoin = [](const Piece &P) {
      return P.Best.IsOneNest || P.Best.Cost.costliest().IsBesideChain;
    };
    for (auto First = Done.begin(); First != Done.end(); ++First) {
      auto End = First + 1;
      double Apart = First->Best.Cost.Cycles;
      for (; End != Done.end() && MayJoin(*First) && MayJoin(*End) &&
             HasLanes(*End) == HasLanes(*First) &&
             G.only(statementsOf({First, End + 1})).isOneBody();
           ++End)
        Apart += End->Best.Cost.Cycles;
      if (End == First + 1)
        continue;
      Piece Joint{statementsOf({First, End}), {}, First->Warm};
      Workload Both = G.narrowedTo(G.only(Joint.Statements));
      Contest Proposals(*this, Both);
      keepAsOneNest(Proposals);
      if (!std::all_of(First, End,
                       [](const Piece &P) { return P.Best.IsOneNest; }))
        splitOffChains(Proposals);
      if (!Proposals.Best || Proposals.Best->Cost.Cycles >= Apart ||
          Proposals.Best->Cost.Nests[0].Facts.IsBorder) {
        First = End - 1;
        continue;
      }
      Joint.Best = std::move(*Proposals.Best);
      if (Joint.Best.IsOneNest)
        addVersions(Joint.Best, Both, Hw, Vars);
      shareOut(Joint.Best, Both, Proposals.Band, Opts, Vars);
      *First = std::move(Joint);
      Done.erase(First + 1, End);
    }
  }

  /// The strips are so long that they change no estimate.
  void boundTemporaries(const Workload &G, Pieces &Done) {
    while (Done.size() > 1) {
      std::optional<SharedStrip> Strip =
          boundingStripOf(G, groupsOf(Done), Hw, Opts, Vars);
      if (!Strip)
        return;
      std::span<Piece> Users(&Done[Strip->First], &Done[Strip->Last] + 1);
      Piece Joint{statementsOf(Users), {{{{}, step::Tile{Strip->Strips}}}}};
      Joint.Best.add({}, sequenceOf(Users));
      Users[0] = std::move(Joint);
      Done.erase(Done.begin() + Strip->First + 1,
                 Done.begin() + Strip->Last + 1);
    }
  }

  isl::ctx Isl;
  const Machine &Hw;
  const Options &Opts;
  Variables &Vars;
  double Nests = 0;
};

} // namespace

Candidate search(const Model &M, const Dependences &D, const Machine &Hw,
                 const Options &Opts, Variables &Vars) {
  return Driver(M.Context.ctx(), Hw, Opts, Vars).searchSite({rootOf(M, D)});
}

} // namespace facet
