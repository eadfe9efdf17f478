#include "emit/Bounds.h"

#include "support/Refusal.h"

#include <algorithm>
#include <ranges>

namespace facet {
namespace {

Condition conditionOf(const isl::set &Exact, const isl::set &Known) {
  isl::set Test = simplified(Exact).gist(Known);
  if (Test.involves_locals())
    return {{}, Test};
  Condition Result;
  Test.foreach_basic_set([&](const isl::set &Case) {
    Result.Cases.push_back(constraintsOf(Case));
  });
  for (std::vector<Poly> &Case : Result.Cases)
    std::ranges::sort(Case);
  return Result;
}

/// What holds in each iteration of a loop with these ranges.
isl::set knownInside(isl::set Known, const Loop &L,
                     const std::vector<Range> &Ranges) {
  if (Ranges.size() != 1)
    return Known;
  for (const Poly &C : Ranges[0].Conditions)
    Known = whereNonNegative(Known, C);
  for (const Range::Bound &B : Ranges[0].Lower)
    Known = whereNonNegative(
        Known, (L.Anchor ? L.last() : L.first()) * B.Divisor - B.Numerator);
  for (const Range::Bound &B : Ranges[0].Upper)
    Known = whereNonNegative(Known, B.Numerator - L.first() * B.Divisor);
  return Known;
}

/// Whether a conditional store goes to one cell throughout the tile's loops.
bool staysPut(const RegisterTile &T, const RegisterTile::Member &M) {
  const Expr &Cell = *M.Target;
  auto Moves = [&](const Loop &L) {
    return std::ranges::any_of(Cell.Subscripts, [&](const Poly &P) {
      return P.at(M.Counters).has(L.Var);
    });
  };
  return Cell.When && Cell.Operands.empty() && !Cell.IsNominal &&
         !T.IsWavefront && !T.Loops.empty() &&
         std::ranges::none_of(T.Loops, Moves);
}

bool isOnlyAccess(const RegisterTile &T, ArrayId Of) {
  unsigned Count = 0;
  for (const RegisterTile::Member &M : T.Body)
    Count += std::ranges::count(
        Statement{.Target = M.Target, .Value = M.Value}.accesses(), Of,
        &Expr::Id);
  return Count == 1;
}

void findUncached(const Node &N, const std::vector<Array> &Arrays,
                  TileShape &Shape) {
  std::set<ArrayId> Stored;
  for (const RegisterTile::Member &M : N.Registers.Body) {
    Shape.Written.insert(familyOf(*M.Target, M));
    Stored.insert(M.Target->Id);
  }
  std::map<Family, std::vector<std::pair<const Part *, ExprRef>>> Members;
  for (unsigned I = 0; I < N.Parts.size(); ++I) {
    const RegisterTile::Member &M = N.Registers.Body[I];
    for (const ExprRef &E :
         Statement{.Target = M.Target, .Value = M.Value}.accesses()) {
      if (!Stored.contains(E->Id))
        continue;
      Members[familyOf(*E, M)].emplace_back(&N.Parts[I], E);
      // Elements of several cells may overlap even within a family.
      // A wavefront may find a conditional read among the cells that it stores.
      bool IsFound = N.Registers.IsWavefront && E != M.Target &&
                     E->Operands.empty() && !E->IsNominal &&
                     Shape.Written.contains(familyOf(*E, M));
      if (E == M.Target && staysPut(N.Registers, M)) {
        if (isReadBeforeStore({.Target = M.Target, .Value = M.Value}))
          IsFound = Shape.HeldTargets.insert(E.get()).second;
        else if (isOnlyAccess(N.Registers, E->Id))
          IsFound = Shape.UnreadTargets.insert(E.get()).second;
      }
      if ((!E->isPlainCell() && !IsFound) ||
          E->Type.bytes() != Arrays[E->Id].Unit)
        Shape.Uncached.insert(familyOf(*E, M));
    }
  }
  // Two families may read the same cells, as of one structure's other fields.
  std::map<Family, isl::set> Reach, Stores;
  auto Add = [](isl::set &All, const Part &In, const Expr &Cell) {
    isl::set More = In.Domain.apply(Cell.Cells);
    All = All.is_null() ? More : All.unite(More);
  };
  auto Meets = [&](const Family &Storing, const Family &Other) {
    if (!Stores.contains(Storing))
      for (unsigned I = 0; I < N.Parts.size(); ++I)
        if (const RegisterTile::Member &M = N.Registers.Body[I];
            familyOf(*M.Target, M) == Storing)
          Add(Stores[Storing], N.Parts[I], *M.Target);
    if (!Reach.contains(Other))
      for (const auto &[In, Cell] : Members.at(Other))
        Add(Reach[Other], *In, *Cell);
    return !Stores[Storing].is_disjoint(Reach[Other]);
  };
  for (const Family &One : Shape.Written)
    for (const Family &Other : std::views::keys(Members))
      if (One != Other && std::get<0>(One) == std::get<0>(Other) &&
          !(Shape.Uncached.contains(One) && Shape.Uncached.contains(Other)) &&
          Meets(One, Other))
        Shape.Uncached.insert({One, Other});
}

/// Expresses a family's reads in the rows of its one store, so that cells with
/// different subscripts share no memory. Fails if it has no such rows.
bool alignWithStore(const RegisterTile &T, const Family &Of, TileShape &Shape) {
  constexpr Symbol Lane{Symbol::Lane}, Copy{Symbol::Copy};
  const std::vector<Poly> &Form = std::get<2>(Of);
  auto Row = std::ranges::find_if(Form, [&](const Poly &P) {
    return std::abs(P.coefficient(Lane)) == 1 && !P.has(Copy);
  });
  if (Row == Form.end() || std::ranges::count_if(Form, [&](const Poly &P) {
                             return P.has(Copy);
                           }) > 1)
    return false;
  auto OffsetsOf = [](const Expr &E, const RegisterTile::Member &M) {
    std::vector<int64_t> Offsets;
    Offsets.reserve(E.Subscripts.size());
    for (const Poly &Subscript : E.Subscripts)
      Offsets.push_back(Subscript.at(M.Counters).constant());
    return Offsets;
  };
  std::set<std::vector<int64_t>> Stores;
  for (const RegisterTile::Member &M : T.Body)
    if (familyOf(*M.Target, M) == Of)
      Stores.insert(OffsetsOf(*M.Target, M));
  if (Stores.size() > 1)
    return false;
  const std::vector<int64_t> &Stored = *Stores.begin();
  for (unsigned N = 0; N < T.Body.size(); ++N)
    for (const ExprRef &E :
         Statement{.Target = T.Body[N].Target, .Value = T.Body[N].Value}
             .reads()) {
      if (familyOf(*E, T.Body[N]) != Of)
        continue;
      std::vector<int64_t> Read = OffsetsOf(*E, T.Body[N]);
      int64_t Shift = (Read[Row - Form.begin()] - Stored[Row - Form.begin()]) *
                      Row->coefficient(Lane),
              Steps = 0;
      bool MayMeet = std::abs(Shift) < T.lanes();
      for (unsigned D = 0; D < Form.size(); ++D) {
        int64_t Rest = Read[D] - Stored[D] - Shift * Form[D].coefficient(Lane),
                Step = Form[D].coefficient(Copy);
        MayMeet &= Step ? Rest % Step == 0 : Rest == 0;
        Steps += Step ? std::abs(Rest / Step) : 0;
      }
      if (MayMeet && (Shift || E->When)) {
        Shape.LaneShifts[{N, E.get()}] = Shift;
        Shape.Margin = std::max(Shape.Margin, Steps);
      }
    }
  return true;
}

} // namespace

bool Condition::has(Symbol S) const {
  if (!Irregular.is_null())
    return parametersOf(Irregular).contains(S);
  return std::ranges::any_of(Cases, [&](const std::vector<Poly> &Case) {
    return std::ranges::any_of(Case, [&](const Poly &P) { return P.has(S); });
  });
}

Family familyOf(const Expr &Cell, const RegisterTile::Member &Of) {
  std::vector<Poly> Shape;
  for (const Poly &Subscript : Cell.Subscripts) {
    Shape.push_back(Subscript.at(Of.Counters));
    Shape.back() -= Shape.back().constant();
  }
  return {Cell.Id, Cell.Type, std::move(Shape)};
}

Range rangeOf(const isl::set &Domain, const Poly &Position,
              const isl::set &Context) {
  isl::set Values = hullOf(Domain.apply(toMap({Position}, Domain.space())));
  if (Values.is_empty())
    return {{-1}, {{0, 1}}, {{0, 1}}};
  Range R;
  for (const Poly &C : constraintsOf(Values)) {
    int64_t Factor = C.coefficient(counter(0));
    Poly Rest = C.substitute(counter(0), 0);
    if (Factor > 0)
      R.Lower.push_back({-Rest, Factor});
    else if (Factor < 0)
      R.Upper.push_back({Rest, -Factor});
    else if (C.has(Symbol::Var) ||
             !Context.is_subset(whereNonNegative(Context, C)))
      R.Conditions.push_back(C);
  }
  if (R.Lower.empty() || R.Upper.empty())
    throw Refusal{Why::UnknownTripCount};
  return R;
}

std::vector<Range> rangesOf(const std::vector<Part> &Parts, const Axis &A,
                            const isl::set &Context) {
  std::vector<Range> Ranges;
  for (const Part &X : Parts) {
    const Poly &Position = A.at(X.Stmt);
    // The hull of a union may have no bound at all, so take it piece by piece.
    X.Domain.foreach_basic_set([&](const isl::set &Piece) {
      Range R = rangeOf(Piece, Position, Context);
      if (std::ranges::count(Ranges, R) == 0)
        Ranges.push_back(std::move(R));
    });
  }
  return Ranges;
}

TileShape shapeOf(const Node &N, const Model &M) {
  const isl::set &Context = M.Context;
  const RegisterTile &T = N.Registers;
  TileShape Shape;
  isl::set Offsets =
      between(between(Context, 0, Symbol{Symbol::Lane}, T.lanes() - 1), 0,
              Symbol{Symbol::Copy}, T.copies() - 1);
  isl::set Known = Offsets;
  std::vector<Part> Parts = N.Parts;
  std::set<Symbol> Moving;
  for (const Loop &L : T.Loops) {
    // The inner loops' bounds are the same in every iteration of the outer.
    Shape.Ranges.push_back(rangesOf(N.Parts, L.Position, Context));
    // A wavefront keeps a margin from every edge, so it must see them all.
    if (!T.IsWavefront)
      Known = knownInside(Known, L, Shape.Ranges.back());
    Parts = L.enter(Parts);
    Moving.insert(L.Var);
  }
  for (unsigned I = 0; I < Parts.size(); ++I) {
    Shape.Active.push_back(conditionOf(
        atPoint(T.atLaneAndCopy(Parts[I]), T.Body[I].Counters), Known));
    // An axis that the tile's own loop walks along is reached all over.
    RegisterTile Still{.Lanes = T.Lanes, .Copies = T.Copies};
    for (auto *Along : {&Still.Lanes, &Still.Copies})
      if (*Along &&
          std::ranges::any_of((*Along)->First.symbols(),
                              [&](Symbol S) { return Moving.contains(S); }))
        Along->reset();
    Shape.Reached.push_back(
        conditionOf(Still.atLaneAndCopy(N.Parts[I]).params(), Offsets));
    Shape.IsUniform &= Shape.Active[I].isConvex() &&
                       Shape.Active[I].Cases == Shape.Active[0].Cases;
  }
  findUncached(N, M.Arrays, Shape);
  findSlides(T, Shape);
  for (unsigned I = 0; T.IsWavefront && I < T.Body.size(); ++I)
    if (Family Stored = familyOf(*T.Body[I].Target, T.Body[I]);
        !Shape.Uncached.contains(Stored) &&
        !Shape.Sliding.contains({I, T.Body[I].Target.get()}) &&
        !alignWithStore(T, Stored, Shape))
      Shape.Uncached.insert(Stored);
  return Shape;
}

} // namespace facet
