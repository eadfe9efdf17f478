#include "report/Summary.h"

#include "plan/Sieved.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace facet {
namespace {

std::string loopName(const Statement &S, const Poly &Position) {
  std::optional<unsigned> Depth = depthOf(Position);
  unsigned Line = Depth && *Depth < S.Lines.size() ? S.Lines[*Depth] : 0;
  return Line ? "the loop at line " + std::to_string(Line)
              : "the loop at depth " + std::to_string(Depth.value_or(0) + 1);
}

class Summariser {
public:
  Summariser(const Plan &P, unsigned Nest) : P(P), Nest(Nest) {}

  std::vector<std::string> run() {
    walk(P.Root, {});
    std::vector<std::string> All = Reorderings;
    All.insert(All.end(), Steps.begin(), Steps.end());
    if (All.empty())
      All.emplace_back("kept the order of the loops");
    if (!P.GivenIn.empty())
      All.insert(All.begin(), "followed the plan in " + P.GivenIn);
    return All;
  }

private:
  static void add(std::vector<std::string> &To, const std::string &Step) {
    if (std::ranges::count(To, Step) == 0)
      To.push_back(Step);
  }

  std::string nameOf(const Axis &A, const Node &N) const {
    const Part &Deepest =
        *std::ranges::max_element(N.Parts, {}, [&](const Part &X) {
          const Statement &S = P.M.Statements[X.Stmt];
          return std::pair(S.Nest == Nest, S.depth());
        });
    return loopName(P.M.Statements[Deepest.Stmt], A.at(Deepest.Stmt));
  }

  void noteSharing(const Node &N) {
    for (const Part &X : N.Parts)
      for (const Part &Y : N.Parts) {
        const Statement &A = P.M.Statements[X.Stmt],
                        &B = P.M.Statements[Y.Stmt];
        unsigned Common = commonDepth(A, B);
        auto IsOwn = [&](const Part &Z) {
          return depthOf(N.Loop.Position.at(Z.Stmt)).value_or(0) >= Common &&
                 P.M.Statements[Z.Stmt].depth() > Common;
        };
        if (IsOwn(X) && IsOwn(Y))
          add(Reorderings, "fused loops");
      }
  }

  void walk(const Node &N, std::vector<const Loop *> Outer) {
    auto IsOurs = [&](StmtId S) { return P.M.Statements[S].Nest == Nest; };
    if (N.movesCopy())
      return;
    if (N.Fills ? !IsOurs(N.Fills->Readers[0].first)
                : std::ranges::none_of(N.Parts, IsOurs, &Part::Stmt))
      return;
    if (N.Fills) {
      std::string Names;
      for (const ExprRef &E : P.M.Statements[N.Parts[0].Stmt].reads())
        if (Names.find(P.M.Arrays[E->Id].Name) == std::string::npos)
          Names += (Names.empty() ? "" : " and ") + P.M.Arrays[E->Id].Name;
      return add(Steps,
                 (N.Fills->Piece ? "took snapshots of " : "packed ") + Names);
    }
    for (const Buffer &B : N.Buffers)
      if (const Array &A = P.M.Arrays[B.Array]; A.Kind == Array::Copy)
        add(Steps, (B.isTransposed() ? "worked on a transposed copy of "
                                     : "worked on a dense copy of ") +
                       P.M.Arrays[A.Base].Name);
      else if (A.Kind == Array::Ring)
        add(Steps, "kept " + P.M.Arrays[A.Base].Name + " in a ring of " +
                       std::to_string(A.Tables[0].Period) + " rows");
    if (N.Kind == Node::Repeat) {
      Outer.push_back(&N.Loop);
      noteSharing(N);
      if (N.Loop.isOnThreads())
        add(Steps, "shared " + nameOf(N.Loop.Position, N) + " among threads");
    }
    for (const Node &Child : N.Children)
      walk(Child, Outer);
    if (N.Kind == Node::Tile)
      describeTile(N, std::move(Outer));
  }

  void describeTile(const Node &N, std::vector<const Loop *> Loops) {
    const RegisterTile &T = N.Registers;
    StmtId S = N.Parts[0].Stmt;
    for (const Loop &L : T.Loops)
      Loops.push_back(&L);
    std::vector<unsigned> Order;
    for (const Loop *L : Loops) {
      auto IsSpread = [&](const std::optional<RegisterTile::Spread> &Along) {
        return Along && Along->First == L->first();
      };
      std::optional<unsigned> Depth = depthOf(L->Position.at(S));
      if (L->Last || !Depth)
        continue;
      if (L->IsSkewed)
        add(Reorderings, "skewed loops");
      if (L->Step > 1 && !IsSpread(T.Lanes) && !IsSpread(T.Copies))
        add(Reorderings, "tiled for the cache");
      else
        Order.push_back(*Depth);
    }
    if (!std::ranges::is_sorted(Order))
      add(Reorderings, "interchanged loops");
    for (StmtId Other = 0; Other < P.FirstFill; ++Other)
      if (unsigned Common =
              commonDepth(P.M.Statements[S], P.M.Statements[Other]);
          Common > std::ranges::count_if(Loops,
                                         [&](const Loop *L) {
                                           return L->Step == 1 &&
                                                  L->Position.contains(Other);
                                         }) &&
          std::ranges::count(N.Parts, Other, &Part::Stmt) == 0)
        add(Reorderings, "distributed loops");

    // The statements around the deepest do little of the work.
    if (std::ranges::any_of(P.Root.Parts, [&](const Part &X) {
          const Statement &Deeper = P.M.Statements[X.Stmt];
          return Deeper.depth() > P.M.Statements[S].depth() &&
                 commonDepth(Deeper, P.M.Statements[S]) > 0;
        }))
      return;
    // Of a statement's several tiles, speak of the first that has vectors.
    if (Described.contains(S))
      return;
    if (T.Lanes)
      Described.insert(S);
    if (T.Lanes)
      add(Steps, "vectorised " + nameOf(T.Lanes->Position, N) + " (" +
                     std::to_string(T.lanes() / T.VectorLength) + " x " +
                     std::to_string(T.VectorLength) +
                     (T.IsWavefront ? " lanes, as a wavefront)" : " lanes)"));
    if (T.Lanes && P.M.Statements[S].usesReciprocals())
      add(Steps, "replaced divisions with exact products");
    for (const RegisterTile::Member &M : T.Body)
      forEachNode({M.Value}, [&](const ExprRef &E) {
        if (T.Lanes && E->Function)
          add(Steps, std::string("computed ") + facet::nameOf(*E->Function) +
                         " in vectors");
        if (T.Lanes && E->Steps)
          add(Steps, "ran the inner loop of all lanes in lockstep");
      });
    if (sieveOf(T, P))
      add(Steps, "tested " + nameOf(T.Loops[0].Position, N) + " in vectors");
    if (idleTestOf(T, P))
      add(Steps, "skipped work in vectors where no lane needs it");
    if (T.Copies)
      add(Steps, "unrolled and jammed " + nameOf(T.Copies->Position, N) +
                     " by " + std::to_string(T.copies()));
  }

  const Plan &P;
  unsigned Nest;
  std::set<StmtId> Described;
  std::vector<std::string> Reorderings, Steps;
};

std::string sizeCondition(const Plan &P, const Plan::Threshold &T) {
  std::map<std::string, int64_t> Least;
  for (const auto &[Position, Count] : T.LeastExtents)
    if (Count > 1) {
      int64_t &Known =
          Least[loopName(P.M.Statements[T.Work.Main.Stmt], Position)];
      Known = std::max(Known, Count);
    }
  // The whole spans no fewer iterations than any one of its loops.
  int64_t Instances = T.Work.LeastInstances;
  for (const auto &[Name, Count] : Least)
    Instances = std::max(Instances, Count);
  std::string Text = "it spans " + std::to_string(Instances) +
                     (Instances == 1 ? " iteration" : " iterations") +
                     " or more";
  const char *Separator = " (";
  for (const auto &[Name, Count] : Least)
    Text +=
        std::exchange(Separator, ", ") + std::to_string(Count) + " in " + Name;
  return Least.empty() ? Text : Text + ")";
}

} // namespace

std::vector<std::string> conditionsOf(const Plan &P) {
  std::vector<std::string> Clauses;
  if (P.Race && P.Race->IsOutsider)
    Clauses.emplace_back("it proves faster when timed");
  else if (!P.Thresholds.empty() &&
           !parametersOf(
                P.Thresholds[0].Work.Main.Domain.gist_params(P.M.Context))
                .empty())
    Clauses.push_back(sizeCondition(P, P.Thresholds[0]) +
                      (P.Race ? " or as timing decides" : ""));
  if (P.IsGang)
    Clauses.emplace_back(
        "its iterations share no cell that they write, but for "
        "work arrays that each fills first");
  if (P.M.hasAlarms())
    Clauses.emplace_back("it takes no early exit, and a copy of what it writes "
                         "fits the scratch memory");
  if (P.M.ShortRows)
    Clauses.push_back("its rows have at most " +
                      std::to_string(P.M.ShortRows->Longest) + " iterations");
  std::map<std::string, std::set<std::string>> Apart;
  for (auto [First, Second] : P.M.Apart) {
    const std::string &Name = P.M.Arrays[First].Name,
                      &Other = P.M.Arrays[Second].Name;
    Apart[Name].insert(Other == Name ? "itself" : Other);
  }
  for (const Array &A : P.M.Arrays)
    if (A.IsStoredTo && !A.Tables.empty())
      Apart[A.Name].insert("itself");
  constexpr unsigned MostNamed = 4;
  if (Apart.size() > MostNamed) {
    Clauses.emplace_back("no array that it writes overlaps another");
    return Clauses;
  }
  for (const auto &[Written, Names] : Apart) {
    std::vector<std::string> Others(Names.begin(), Names.end());
    std::ranges::stable_partition(Others, [](const std::string &Name) {
      return Name != "itself" && Name.find(' ') == std::string::npos;
    });
    std::string Text = Written + " does not overlap " + Others[0];
    for (unsigned N = 1; N < Others.size(); ++N)
      Text += (N + 1 < Others.size() ? ", " : " or ") + Others[N];
    Clauses.push_back(Text);
  }
  return Clauses;
}

std::string estimateOf(const Plan &P, const Machine &Hw) {
  std::string Version =
      Hw.Level ? "the version for x86-64-v" + std::to_string(Hw.Level)
               : "the version for the build's own target";
  if (!(P.Cycles > 0 && P.SourceCycles > 0))
    return Version + " has no estimate";
  long Tenths = std::lround(10 * P.SourceCycles / P.Cycles);
  return Version + " should run " + std::to_string(Tenths / 10) + "." +
         std::to_string(Tenths % 10) + " times as fast as the original";
}

std::vector<std::string> summarise(const Plan &P, unsigned Nest) {
  if (P.IsGang)
    return {"ran " + std::to_string(P.Root.Registers.lanes()) +
            " iterations side by side in vectors, with all that they call"};
  return Summariser(P, Nest).run();
}

} // namespace facet
