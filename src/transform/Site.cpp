#include "transform/Site.h"

#include <algorithm>

namespace facet {
namespace {

template <typename Function> void narrow(Dependences &Edges, Function Cut) {
  Dependences Kept;
  for (const Dependence &D : Edges)
    if (isl::map Pairs = Cut(D);
        !Pairs.is_null() && (Pairs.get() == D.Pairs.get() || !Pairs.is_empty()))
      Kept.push_back({D.From, D.To, Pairs});
  Edges = std::move(Kept);
}

} // namespace

std::vector<Poly> Site::fixedPositions(StmtId S) const {
  std::vector<Poly> Positions;
  for (const Loop &L : Outer)
    if (L.Step == 1 && !L.Last)
      Positions.push_back(L.Position.at(S));
  for (const auto *Along : {&Registers.Lanes, &Registers.Copies})
    if (*Along)
      Positions.push_back((*Along)->Position.at(S));
  return Positions;
}

unsigned Site::rank(const Part &P) const {
  return statement(P).depth() - rankOf(fixedPositions(P.Stmt));
}

const Part &Site::lead() const {
  return *std::ranges::max_element(Parts, {}, [&](const Part &P) {
    const Statement &S = statement(P);
    bool IsScratch = M->Arrays[S.Target->Id].isScratch();
    // A value that is only handed on shows nothing of the nest's shape.
    bool IsHandedOn = IsScratch && S.Target->Subscripts.size() == S.depth();
    return std::tuple(rank(P), !S.IsBorder, -int(S.Pinned), !IsHandedOn,
                      S.reads().size(), !IsScratch);
  });
}

bool Site::isUntiled() const {
  return std::ranges::all_of(Outer, [](const Loop &L) { return L.Step == 1; });
}

bool Site::isOneBody() const {
  const Statement &First = statement(Parts[0]);
  return std::ranges::all_of(Parts, [&](const Part &P) {
    return statement(P).depth() == First.depth() &&
           commonDepth(statement(P), First) == First.depth();
  });
}

Site Site::enter(const Loop &L) const {
  Site Inside = only(L.enter(Parts));
  Inside.Outer.push_back(L);
  return Inside;
}

Site Site::only(const std::vector<StmtId> &Statements) const {
  std::vector<Part> Subset;
  for (const Part &P : Parts)
    if (std::ranges::count(Statements, P.Stmt))
      Subset.push_back(P);
  return only(std::move(Subset));
}

Site Site::only(std::vector<Part> Subset) const {
  Site Result{M, std::move(Subset), Edges, Outer, Registers, Slanted, Staged};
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

void Site::fix(const Axis &A) {
  narrow(Edges, [&](const Dependence &D) {
    Poly Distance = distanceOn(D.Pairs, A.at(D.From), A.at(D.To));
    return between(D.Pairs.wrap(), 0, Distance, 0).unwrap();
  });
}

// The shifts are the longest paths through the dependences' least distances.
std::optional<Axis> Site::delayed(Axis Along) const {
  std::vector<std::pair<const Dependence *, int64_t>> Least;
  for (const Dependence &D : Edges) {
    if (D.From == D.To)
      continue;
    Interval Distance = distanceOf(D.Pairs, Along.at(D.From), Along.at(D.To));
    if (!Distance.Min)
      return std::nullopt;
    Least.emplace_back(&D, *Distance.Min);
  }
  std::map<StmtId, int64_t> Shifts;
  for (size_t Round = 1; Round < Parts.size(); ++Round)
    for (auto [D, Distance] : Least)
      Shifts[D->To] = std::max(Shifts[D->To], Shifts[D->From] - Distance);
  for (auto [D, Distance] : Least)
    if (Shifts[D->To] < Shifts[D->From] - Distance)
      return std::nullopt;
  for (auto [Stmt, Shift] : Shifts)
    Along[Stmt] += Shift;
  return Along;
}

bool Site::isParallel(const Axis &A) const {
  return std::ranges::all_of(Edges, [&](const Dependence &D) {
    return distanceOf(D.Pairs, A.at(D.From), A.at(D.To)).isZero();
  });
}

Axis Site::restrict(const Axis &A) const {
  Axis Own;
  for (const Part &P : Parts) {
    auto It = A.find(P.Stmt);
    if (It == A.end())
      throw Illegal("its axis gives no position to " + statementName(P.Stmt));
    Own.insert(*It);
  }
  return Own;
}

void Site::forbid(const Axis &A, int Side, const char *Problem) const {
  for (const Dependence &D : Edges) {
    Poly Gap = distanceOn(D.Pairs, A.at(D.From), A.at(D.To));
    isl::set Wrong = whereNonNegative(D.Pairs.wrap(), Gap * Side - 1);
    if (!Wrong.is_empty())
      throw Illegal(Problem, Dependence{D.From, D.To, Wrong.unwrap()});
  }
}

Site rootOf(const Model &M, Dependences Edges) {
  return {&M, partsOf(M), std::move(Edges)};
}

std::vector<std::vector<StmtId>>
components(const Site &G, const std::vector<std::pair<StmtId, StmtId>> &Ties) {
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
  std::vector<std::vector<StmtId>> Result;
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
    std::vector<StmtId> &Members = Result.emplace_back();
    for (size_t P = 0; P < Size; ++P)
      if (Reaches[First][P] && Reaches[P][First]) {
        Members.push_back(G.Parts[P].Stmt);
        Taken[P] = true;
      }
    First = 0;
  }
  return Result;
}

} // namespace facet
