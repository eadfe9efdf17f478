#include "transform/Group.h"

#include <algorithm>

namespace facet {
namespace {

/// A typical trip count: nests that matter do some 10^6 to 10^9 iterations.
/// Those that sweep a grid again and again have one that no cache holds.
double typicalExtent(const Model &M) {
  constexpr double ByDepth[] = {2000, 2000, 2000, 1000, 120, 48, 32};
  constexpr double Swept[] = {2000, 2000, 2000, 1000, 250, 64, 32};
  bool Sweeps =
      std::ranges::none_of(
          M.Statements,
          [&](const Statement &S) {
            return !M.Arrays[S.Target->Id].isScratch() &&
                   std::ranges::any_of(S.Target->Subscripts, [](const Poly &P) {
                     return P.has(counter(0));
                   });
          }) &&
      std::ranges::none_of(M.Statements, [&](const Statement &S) {
        return S.depth() == M.depth() &&
               S.Target->Subscripts.size() + 1 < S.depth();
      });
  return (Sweeps
              ? Swept
              : ByDepth)[std::min<size_t>(M.depth(), std::size(ByDepth) - 1)];
}

template <typename Function> void narrow(Dependences &Edges, Function Cut) {
  for (Dependence &D : Edges)
    D.Pairs = Cut(D);
  std::erase_if(Edges, [](const Dependence &D) {
    return D.Pairs.is_null() || D.Pairs.is_empty();
  });
}

} // namespace

std::vector<Poly> Group::fixedPositions(StmtId S) const {
  std::vector<Poly> Positions;
  for (const Level &L : Outer)
    if (L.Loop.Step == 1)
      Positions.push_back(L.Loop.Position.at(S));
  return Positions;
}

unsigned Group::rank(const Part &P) const {
  return statement(P).depth() - rankOf(fixedPositions(P.Stmt));
}

const Part &Group::lead() const {
  return *std::ranges::max_element(Parts, {}, [&](const Part &P) {
    const Statement &S = statement(P);
    return std::tuple(rank(P), !S.IsBorder, -int(S.Pinned), S.reads().size(),
                      !M->Arrays[S.Target->Id].isScratch());
  });
}

Extent Group::extentOf(const Part &P, const Poly &Position) const {
  isl::map Pairs = callIsl(isl_map_from_domain_and_range, P.Domain, P.Domain);
  isl::set Both = Pairs.wrap();
  isl::val Widest =
      Both.max_val(toAff(distanceOn(Pairs, Position, Position), Both.space()));
  double Typical = typicalExtent(*M);
  if (!Widest.is_int() || Widest.gt(1 << 24))
    return {Widest.is_nan() ? 1 : Typical, Widest.is_nan()};
  double Count = Widest.num_si() + 1;
  // A tile of a loop of unknown length is no longer than that loop.
  if (Count > Typical && !parametersOf(statement(P).Domain).empty() &&
      std::ranges::any_of(Outer, [&](const Level &L) {
        return L.Loop.Step == Count && L.Trips <= 1;
      }))
    return {Typical, true};
  return {Count, true};
}

double Group::runs() const {
  constexpr double BorderShare = 0.02;
  bool IsBorder = std::ranges::all_of(
      Parts, [&](const Part &P) { return statement(P).IsBorder; });
  double Product = IsBorder ? Share * BorderShare : Share;
  for (const Level &L : Outer)
    Product *= L.Trips;
  return Product;
}

bool Group::isUntiled() const {
  return std::ranges::all_of(Outer,
                             [](const Level &L) { return L.Loop.Step == 1; });
}

Group Group::enter(const Loop &L) const {
  const Part &Lead = lead();
  Extent Length = extentOf(Lead, L.Position.at(Lead.Stmt));
  double Trips = Length.Count / L.Step;
  Group Inside = only(L.enter(Parts));
  Inside.Outer.push_back({L, std::max(Trips, 1.0), !Length.IsBounded});
  return Inside;
}

Group Group::only(std::vector<Part> Subset) const {
  Group Result{M, std::move(Subset), Edges, Outer, Warm, TimesBlocked, Share};
  narrow(Result.Edges, [&](const Dependence &D) {
    auto From = std::ranges::find(Result.Parts, D.From, &Part::Stmt);
    auto To = std::ranges::find(Result.Parts, D.To, &Part::Stmt);
    if (From == Result.Parts.end() || To == Result.Parts.end())
      return isl::map();
    auto IsWhole = [&](const Part &P) {
      return std::ranges::find(Parts, P.Stmt, &Part::Stmt)->Domain.get() ==
             P.Domain.get();
    };
    if (IsWhole(*From) && IsWhole(*To))
      return D.Pairs;
    return D.Pairs.intersect_domain(From->Domain).intersect_range(To->Domain);
  });
  return Result;
}

void Group::fix(const Axis &A) {
  narrow(Edges, [&](const Dependence &D) {
    Poly Distance = distanceOn(D.Pairs, A.at(D.From), A.at(D.To));
    return between(D.Pairs.wrap(), 0, Distance, 0).unwrap();
  });
}

bool Group::isParallel(const Axis &A) const {
  return std::ranges::all_of(Edges, [&](const Dependence &D) {
    return distanceOf(D.Pairs, A.at(D.From), A.at(D.To)).isZero();
  });
}

std::vector<Group>
components(const Group &G, const std::vector<std::pair<StmtId, StmtId>> &Ties) {
  size_t Size = G.Parts.size();
  auto IndexOf = [&](StmtId S) {
    return std::ranges::find(G.Parts, S, &Part::Stmt) - G.Parts.begin();
  };
  std::vector Reaches(Size, std::vector<bool>(Size));
  for (const Dependence &D : G.Edges)
    Reaches[IndexOf(D.From)][IndexOf(D.To)] = true;
  for (auto [A, B] : Ties)
    Reaches[IndexOf(A)][IndexOf(B)] = Reaches[IndexOf(B)][IndexOf(A)] = true;
  for (size_t Via = 0; Via < Size; ++Via) {
    Reaches[Via][Via] = true;
    for (size_t From = 0; From < Size; ++From)
      for (size_t To = 0; To < Size && Reaches[From][Via]; ++To)
        Reaches[From][To] = Reaches[From][To] || Reaches[Via][To];
  }

  // Each time, take the first part that waits for nothing outside its
  // component.
  std::vector<Group> Result;
  std::vector<bool> Taken(Size);
  auto IsReady = [&](size_t P) {
    for (size_t Other = 0; Other < Size; ++Other)
      if (!Taken[Other] && Reaches[Other][P] && !Reaches[P][Other])
        return false;
    return !Taken[P];
  };
  for (size_t First = 0; First < Size;) {
    if (!IsReady(First)) {
      ++First;
      continue;
    }
    std::vector<Part> Members;
    for (size_t P = 0; P < Size; ++P)
      if (Reaches[First][P] && Reaches[P][First]) {
        Members.push_back(G.Parts[P]);
        Taken[P] = true;
      }
    if (Members.size() == Size)
      return {G};
    Result.push_back(G.only(std::move(Members)));
    First = 0;
  }
  return Result;
}

} // namespace facet
