// Plans a schedule that the user wrote. A plan's positions are affine, so each
// dimension of time that is not, such as floor(i / 32), becomes a further
// counter of its statement:
//
//   { S[i] : 0 <= i < n }  =>  { S[i, t] : 0 <= i < n and 32t <= i < 32t + 32 }
//
// The new counters are functions of the old and come after them, so the
// source's order is kept, and the legality check applies as to any plan.

#include "search/Given.h"

#include "search/Mappings.h"
#include "search/Threads.h"
#include "transform/Apply.h"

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

class Planner {
public:
  Planner(std::vector<std::vector<Poly>> Positions, const Machine &Hw,
          const Options &Opts, Variables &Vars)
      : Positions(std::move(Positions)), Hw(Hw), Opts(Opts), Vars(Vars) {}

  /// The steps for the dimensions of time from D on.
  Candidate plan(const Workload &G, unsigned D) {
    if (D == Positions[0].size())
      return {};
    Axis Along;
    std::map<int64_t, std::vector<StmtId>> Groups;
    for (const Part &X : G.Parts)
      Groups[(Along[X.Stmt] = Positions[X.Stmt][D]).constant()].push_back(
          X.Stmt);
    bool IsLoop = !std::ranges::all_of(
        Along, [](const auto &Entry) { return Entry.second.isConstant(); });
    if (!IsLoop && Groups.size() == 1)
      return plan(G, D + 1);

    Recipe R(G);
    std::vector<BandAxis> Band;
    std::optional<Candidate> C;
    if (IsLoop) {
      Band = {{Along, G.isParallel(Along)}};
      C = innermost(G, Band, D);
      R.loop(Along, 1, Vars);
    } else {
      step::Distribute Apart;
      for (auto &Entry : Groups)
        Apart.Groups.push_back(std::move(Entry.second));
      R.then(Apart);
    }
    if (!C) {
      C.emplace(Candidate{R.Steps});
      for (const auto &[At, Inner] : R.Open)
        C->add(At, plan(Inner, D + 1));
    }
    if (!C->Cost.Nests.empty())
      shareOut(*C, G, Band, Opts, Vars);
    return std::move(*C);
  }

private:
  /// If this is the last loop, the cost model picks its lanes and copies.
  std::optional<Candidate>
  innermost(const Workload &G, const std::vector<BandAxis> &Band, unsigned D) {
    for (const Part &X : G.Parts)
      if (G.rank(X) != 1 ||
          !std::all_of(Positions[X.Stmt].begin() + D + 1,
                       Positions[X.Stmt].end(), std::mem_fn(&Poly::isConstant)))
        return std::nullopt;
    if (std::optional<std::vector<BandAxis>> Axes = completeNest(G, Band))
      return mapNest(G, *Axes, Hw, Opts, Vars);
    return std::nullopt;
  }

  std::vector<std::vector<Poly>> Positions;
  const Machine &Hw;
  const Options &Opts;
  Variables &Vars;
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

Plan planAsGiven(Model M, const Times &When, const Machine &Hw,
                 const Options &Opts) {
  std::vector<std::vector<Poly>> Positions;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    Statement &S = M.Statements[Id];
    Positions.push_back(widen(S, Id, When[Id].intersect_domain(S.Domain)));
  }
  Dependences D = findDependences(M);
  Variables Vars;
  Candidate Given =
      Planner(std::move(Positions), Hw, Opts, Vars).plan({rootOf(M, D)}, 0);
  return applySteps(std::move(M), std::move(D), std::move(Given.Steps), Vars);
}

} // namespace facet
