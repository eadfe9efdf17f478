#include "verify/Conflicts.h"

#include "analysis/Folds.h"
#include "support/Refusal.h"

#include <algorithm>

namespace facet {

void require(bool Holds, const char *Fault) {
  if (!Holds)
    throw Refusal{Why::Bug, Fault};
}

void checkCells(const Model &M, const Statement &S, const Expr &E) {
  constexpr const char *Fault = "an access's cells differ from its subscripts";
  const Array &A = M.Arrays[E.Id];
  require(E.Cells.range_tuple_dim() == E.Subscripts.size() &&
              E.Cells.range_tuple_id().name() == arrayName(E.Id),
          Fault);
  std::vector<Poly> Named, Dimensions;
  for (unsigned D = 0; D < E.Subscripts.size(); ++D)
    if (!E.Subscripts[D].has(Symbol::Atom)) {
      Named.push_back(E.Subscripts[D]);
      Dimensions.emplace_back(counter(D));
    }
  isl::map Cells =
      Named.size() == E.Subscripts.size()
          ? callIsl(isl_map_reset_tuple_id, E.Cells, isl_dim_out)
          : E.Cells.apply_range(toMap(Dimensions, E.Cells.range().space()));
  auto Covers = [&] {
    isl::map Wanted = toMap(Named, S.Domain.space());
    return isl_map_plain_is_equal(Wanted.get(), Cells.get()) == isl_bool_true ||
           Wanted.intersect_domain(S.Domain).is_subset(Cells);
  };
  require(Covers(), Fault);
  // An element may go on over several cells of the last dimension.
  if (int64_t More = E.Type.bytes() / A.Unit - 1;
      More > 0 && !Named.empty() && !E.Subscripts.back().has(Symbol::Atom)) {
    Named.back() += More;
    require(Covers(), Fault);
  }
}

Conflicts allConflicts(const Plan &P) {
  unsigned Depth = P.M.depth();
  struct Touches {
    isl::map Time;
    std::map<ArrayId, isl::map> Cells;
    /// Holds all its cells of each array.
    std::map<ArrayId, isl::set> Reach;
  };
  std::vector<Touches> All;
  for (StmtId Id = 0; Id < P.FirstFill; ++Id) {
    const Statement &S = P.M.Statements[Id];
    Touches &T =
        All.emplace_back(Touches{toMap(S.timestamp(Depth), S.Domain.space())});
    for (const ExprRef &E : S.accesses()) {
      if (!P.M.isWritten(E->Id))
        continue;
      isl::map &Cells = T.Cells[E->Id];
      // The cases of a clamped read would multiply. More cells are safe.
      isl::map Own =
          E != S.Target && !E->Operands.empty() && E->Cells.n_basic_map() > 1
              ? hullOf(E->Cells.intersect_domain(S.Domain).wrap()).unwrap()
              : isl::map(E->Cells);
      Cells = simplified(Cells.is_null() ? Own : Cells.unite(Own));
    }
    for (const auto &[Array, Cells] : T.Cells)
      T.Reach[Array] = hullOf(S.Domain.apply(Cells));
  }
  Conflicts Result;
  for (StmtId A = 0; A < All.size(); ++A)
    for (StmtId B = 0; B < All.size(); ++B) {
      const Statement &First = P.M.Statements[A], &Second = P.M.Statements[B];
      auto Add = [&](ArrayId Array, const isl::map &One,
                     const isl::map &Other) {
        if (A != B && All[A].Reach[Array].is_disjoint(All[B].Reach[Array]))
          return;
        isl::map Pairs = One.apply_range(Other.reverse())
                             .intersect(callIsl(isl_map_lex_lt_map, All[A].Time,
                                                All[B].Time))
                             .intersect_domain(First.Domain)
                             .intersect_range(Second.Domain);
        if (!Pairs.is_empty())
          Result.push_back({A, B, Array, Pairs});
      };
      if (ArrayId X = First.Target->Id; All[B].Cells.contains(X))
        Add(X, First.Target->Cells, All[B].Cells[X]);
      if (ArrayId X = Second.Target->Id; All[A].Cells.contains(X))
        Add(X, All[A].Cells[X], Second.Target->Cells);
    }
  return Result;
}

const Part *partOf(const std::vector<Part> &Parts, StmtId S) {
  auto It = std::ranges::find(Parts, S, &Part::Stmt);
  return It == Parts.end() ? nullptr : &*It;
}

Conflicts across(const Conflicts &Open, const std::vector<Part> &From,
                 const std::vector<Part> &To) {
  Conflicts Result;
  for (Conflict C : Open) {
    const Part *A = partOf(From, C.First), *B = partOf(To, C.Second);
    if (!A || !B)
      continue;
    C.Pairs = C.Pairs.intersect_domain(A->Domain).intersect_range(B->Domain);
    if (!C.Pairs.is_empty())
      Result.push_back(std::move(C));
  }
  return Result;
}

bool onlyOrdersTerms(const Model &M, const Conflict &C) {
  const Statement &S = M.Statements[C.First];
  if (C.First != C.Second || !isFold(S))
    return false;
  isl::map Either = C.Pairs.unite(C.Pairs.reverse());
  return std::ranges::none_of(S.reads(), [&](const ExprRef &E) {
    return E->Id == C.Array && !isSameCell(*E, *S.Target) &&
           !Either.apply_range(S.Target->Cells).is_disjoint(E->Cells);
  });
}

bool goes(const Conflict &C, const Axis &A, int Side) {
  Poly Gap = distanceOn(C.Pairs, A.at(C.First), A.at(C.Second));
  return !whereNonNegative(C.Pairs.wrap(), Gap * Side - 1).is_empty();
}

bool crosses(const Conflict &C, const Axis &A) {
  return goes(C, A, -1) || goes(C, A, 1);
}

} // namespace facet
