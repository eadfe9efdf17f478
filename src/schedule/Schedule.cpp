// Chooses the loops from the outside in.
//
// A group is first distributed into its strongly connected components. A
// component that forms a perfect nest goes to the mapper. Otherwise one move
// narrows it, and the search goes on inside:
//   - strip its parallel axes, which keeps its data and temporaries small;
//   - run one serial axis, which carries some dependences away.
// Where several moves apply, the cost model decides.

#include "schedule/Schedule.h"

#include "support/Refusal.h"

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
/// Past this many leaves weighed, the search takes the first move that applies.
constexpr unsigned MostLeaves = 60;

class Scheduler {
public:
  Scheduler(const Machine &Hw, const Options &Opts, Variables &Vars)
      : Hw(Hw), Opts(Opts), Vars(Vars) {}

  Schedule distribute(const Group &G) {
    return inSequence(G, components(G, tiesOf(G)));
  }

private:
  Schedule inSequence(const Group &G, const std::vector<Group> &Groups) {
    if (Groups.size() == 1)
      return schedule(Groups[0]);
    Schedule Result{.Parts = G.Parts, .Runs = G.runs()};
    for (const Group &Next : Groups) {
      Result.Children.push_back(schedule(Next));
      Result.Cycles += Result.Children.back().Cycles;
    }
    return Result;
  }

  /// Statements that share a temporary stay together while it would be large,
  /// or if it could then live in registers.
  static std::vector<std::pair<StmtId, StmtId>> tiesOf(const Group &G) {
    std::vector<std::pair<StmtId, StmtId>> Ties;
    for (const Part &Writer : G.Parts) {
      const Statement &W = G.statement(Writer);
      if (!G.M->Arrays[W.Target->Id].isScratch() || G.rank(Writer) == 0)
        continue;
      std::optional<double> Cells;
      bool IsFleeting =
          W.Target->Subscripts.size() == W.depth() &&
          std::ranges::none_of(G.M->Statements, [&](const Statement &S) {
            return S.depth() > W.depth() &&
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

  Schedule schedule(const Group &G) {
    std::vector<BandAxis> Band = findBand(G);
    std::optional<Schedule> Best;
    auto Offer = [&](Schedule S) {
      if (!Best || S.Cycles < Best->Cycles)
        Best = std::move(S);
    };
    auto IsSettled = [&] { return Best && Leaves > MostLeaves; };

    if (std::optional<std::vector<BandAxis>> Axes = completeNest(G, Band))
      Offer(leaf(G, *Axes));
    if (!Best || !isHardToBeat(*Best->Leaf)) {
      bool WasStripped = false;
      for (const std::vector<int64_t> &Sizes : stripsOf(G, Band))
        if (!IsSettled()) {
          Offer(strip(G, Band, Sizes, 0));
          WasStripped = true;
        }
      for (const BandAxis &A : Band)
        if (!A.IsParallel && !WasStripped && !IsSettled())
          Offer(inLoop(G, {A.Position, Vars.fresh()}));
    }
    if (!Best)
      Best = inSourceOrder(G);
    offerToThreads(*Best, G, Band);
    return std::move(*Best);
  }

  /// Whether no serial loop, moved outside, could free another axis for lanes.
  static bool isHardToBeat(const Schedule::Nest &N) {
    auto Serial = std::ranges::count(N.Axes, false, &BandAxis::IsParallel);
    return Serial <= 1 && (Serial == 0 || N.How.LaneAxis || N.Axes.size() == 1);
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

  /// Tiles the band's axes from number First on; a size of 0 skips one.
  Schedule strip(const Group &G, const std::vector<BandAxis> &Band,
                 const std::vector<int64_t> &Sizes, unsigned First) {
    while (First < Band.size() && !Sizes[First])
      ++First;
    if (First == Band.size())
      return distribute(G);
    Loop L{Band[First].Position, Vars.fresh(), Sizes[First]};
    return wrap(G, L, strip(G.enter(L), Band, Sizes, First + 1));
  }

  /// Ways to narrow the parallel axes that are still long.
  static std::vector<std::vector<int64_t>>
  stripsOf(const Group &G, const std::vector<BandAxis> &Band) {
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
        IsShared[A] = IsShared[A] ||
                      (!Of.isScratch() && E->Operands.empty() &&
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
      std::vector<int64_t> Sizes(Band.size());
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
        return inSequence(G, Groups);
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
        Consider(A.Position, std::min(Step, NarrowStrip), Step > 1 ? Step : 0);
      }
  }

  const Machine &Hw;
  const Options &Opts;
  Variables &Vars;
  unsigned Leaves = 0;
};

} // namespace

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
