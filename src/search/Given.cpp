// Plans a schedule that the user wrote. A plan's positions are affine, so each
// dimension of time that is not, such as floor(i / 32), becomes a further
// counter of its statement:
//
//   { S[i] : 0 <= i < n }  =>  { S[i, t] : 0 <= i < n and 32t <= i < 32t + 32 }
//
// The new counters are functions of the old and come after them, so the
// source's order is kept, and the legality check applies as to any plan.

#include "search/Given.h"

#include "search/Lower.h"

#include <algorithm>

namespace facet {
namespace {

/// The statement's position along each dimension of time.
std::vector<Poly> widen(Statement &S, StmtId Id, isl::map Time) {
  unsigned Depth = S.depth(), Length = Time.range_tuple_dim();
  std::vector<Poly> Positions;
  for (unsigned D = 0; D < Length; ++D) {
    isl::map One = Time.apply_range(toMap({counter(D)}, Time.range().space()));
    // An equality of the domain must not hide that the time is a constant.
    if (Interval Ends = boundsOf(One.range(), counter(0));
        Ends.Min && Ends.Min == Ends.Max) {
      Positions.emplace_back(*Ends.Min);
    } else if (std::optional<std::vector<Poly>> Affine = asFunction(One)) {
      Positions.push_back(Affine->at(0));
    } else {
      std::string Name = statementName(Id);
      Positions.emplace_back(counter(S.depth()));
      S.Domain =
          callIsl(isl_set_set_tuple_name, One.wrap().flatten(), Name.c_str());
      Time = toMap(firstCounters(S.depth()), S.Domain.space(), Name)
                 .intersect_domain(S.Domain)
                 .apply_range(Time);
      S.Order.push_back(0);
    }
  }
  S.Target = moveTo(S.Target, firstCounters(Depth), S.Domain.space());
  S.Value = moveTo(S.Value, firstCounters(Depth), S.Domain.space());
  return Positions;
}

bool isOnePoint(const Node &N) {
  return N.Kind == Node::Tile && N.Registers.Loops.empty();
}

/// An innermost loop belongs in its tile, where LLVM may vectorise it.
Node repeat(const std::vector<Part> &Parts, const Loop &L, Node Inside) {
  Node N{Node::Repeat, Parts};
  std::vector<Node> Points =
      Inside.Kind == Node::Sequence ? Inside.Children : std::vector{Inside};
  if (!std::ranges::all_of(Points, isOnePoint)) {
    N.Loop = L;
    N.Children.push_back(std::move(Inside));
    return N;
  }
  Node Tile{Node::Tile};
  Tile.Registers.Loops = {L};
  for (const Node &Point : Points) {
    Tile.Parts.push_back(
        *std::ranges::find(Parts, Point.Parts[0].Stmt, &Part::Stmt));
    Tile.Registers.Body.push_back(Point.Registers.Body[0]);
  }
  N.Kind = Node::Sequence;
  N.Children.push_back(std::move(Tile));
  return N;
}

class Planner {
public:
  Planner(Model &M, const Times &When) : M(M) {
    for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
      Statement &S = M.Statements[Id];
      Positions.push_back(widen(S, Id, When[Id].intersect_domain(S.Domain)));
    }
  }

  Node plan(const std::vector<Part> &Parts, unsigned D,
            std::vector<Loop> Outer) {
    bool IsPast = D >= Positions[0].size();
    if (IsPast && Parts.size() == 1)
      return instance(Parts[0], Outer);
    if (!IsPast && std::ranges::any_of(Parts, [&](const Part &X) {
          return !Positions[X.Stmt][D].isConstant();
        })) {
      Loop L{.Var = Vars.fresh()};
      for (const Part &X : Parts)
        L.Position[X.Stmt] = Positions[X.Stmt][D];
      Outer.push_back(L);
      return repeat(Parts, L, plan(L.enter(Parts), D + 1, Outer));
    }
    std::map<int64_t, std::vector<Part>> Groups;
    for (const Part &X : Parts)
      Groups[IsPast ? X.Stmt : Positions[X.Stmt][D].constant()].push_back(X);
    if (Groups.size() == 1)
      return plan(Parts, D + 1, Outer);
    Node N{Node::Sequence, Parts};
    for (const auto &Group : Groups)
      N.Children.push_back(plan(Group.second, D + 1, Outer));
    return N;
  }

private:
  /// Where the times do not name one instance, the counters run too.
  Node instance(const Part &X, std::vector<Loop> Outer, unsigned Next = 0) {
    const Statement &S = M.Statements[X.Stmt];
    std::vector<Poly> Rows, Values;
    for (const Loop &L : Outer) {
      Rows.push_back(L.Position.at(X.Stmt));
      Values.emplace_back(L.Var);
    }
    if (auto Counters = solveCounters(Rows, Values, S.depth())) {
      Node N{Node::Tile, {X}};
      N.Registers.Body = {{S.Target, S.Value, *Counters}};
      return N;
    }
    Loop L{{{X.Stmt, counter(Next)}}, Vars.fresh()};
    Outer.insert(Outer.begin(), L);
    return repeat({X}, L, instance(L.enter(X), Outer, Next + 1));
  }

  Model &M;
  std::vector<std::vector<Poly>> Positions;
  Variables Vars;
};

} // namespace

Times sourceTimes(const Model &M) {
  std::vector<std::vector<Poly>> Stamps, Kept(M.Statements.size());
  Stamps.reserve(M.Statements.size());
  for (const Statement &S : M.Statements)
    Stamps.push_back(S.timestamp(M.depth()));
  for (unsigned D = 0; D < Stamps[0].size(); ++D)
    if (std::ranges::any_of(Stamps, [&](const std::vector<Poly> &Stamp) {
          return !Stamp[D].isConstant() || Stamp[D] != Stamps[0][D];
        }))
      for (StmtId Id = 0; Id < Stamps.size(); ++Id)
        Kept[Id].push_back(Stamps[Id][D]);
  Times When;
  for (StmtId Id = 0; Id < Kept.size(); ++Id)
    When.push_back(toMap(Kept[Id], M.Statements[Id].Domain.space()));
  return When;
}

Plan planAsGiven(Model M, const Times &When) {
  StmtId Count = M.Statements.size();
  Plan P{std::move(M), Count};
  Planner Loops(P.M, When);
  std::vector<Part> All;
  All.reserve(Count);
  for (StmtId Id = 0; Id < Count; ++Id)
    All.push_back({Id, P.M.Statements[Id].Domain});
  P.Root = Loops.plan(All, 0, {});
  placeTemporaries(P);
  return P;
}

} // namespace facet
