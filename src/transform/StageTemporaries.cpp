// Shrinks expanded scalars. A temporary's buffer sinks into a loop if no two
// iterations touch the same cell, and then holds one iteration's cells only.
// Pieces that share no cell get a buffer each. One that sinks through every
// loop of its tiles needs no memory at all.

#include "transform/Stage.h"

#include <algorithm>

namespace facet {
namespace {

class Placer {
public:
  Placer(Plan &P, ArrayId Temporary) : P(P), Temporary(Temporary) {}

  void place(Node &Root) {
    sink(Root);
    if (std::ranges::all_of(Homes, [&](const Node *N) {
          return N->Kind == Node::Tile && isFleeting(*N);
        }))
      P.InRegisters.insert(Temporary);
    else
      for (Node *N : Homes)
        addBuffer(*N);
  }

private:
  void sink(Node &N) {
    if (N.Kind == Node::Repeat && isPrivate(N, N.Loop.Position))
      return sink(N.Children[0]);
    if (N.Kind != Node::Sequence || isSharedByPieces(N))
      return Homes.push_back(&N);
    for (Node &Child : N.Children)
      if (firstAccessIn(Child))
        sink(Child);
  }

  bool isSharedByPieces(const Node &N) const {
    if (std::ranges::count_if(N.Children, [&](const Node &Child) {
          return firstAccessIn(Child) != nullptr;
        }) < 2)
      return false;
    std::vector<isl::map> Earlier;
    for (const Node &Child : N.Children) {
      auto Own = touched(Child);
      for (const isl::map &Other : Earlier)
        for (const auto &Entry : Own)
          if (!Entry.second.range().is_disjoint(Other.range()))
            return true;
      for (const auto &Entry : Own)
        Earlier.push_back(Entry.second);
    }
    return false;
  }

  void addBuffer(Node &N) {
    Row.reset();
    RowDepth = 0;
    Buffer B{Temporary};
    for (const auto &Entry : touched(N))
      B.Touched = B.Touched.is_null() ? Entry.second.range()
                                      : B.Touched.unite(Entry.second.range());
    B.Touched = hullOf(B.Touched);
    for (unsigned D = 0; D < B.Touched.tuple_dim(); ++D)
      B.Layout.push_back({D, widestSpan(B.Touched, D), true});
    findRow(N);
    if (Row)
      std::rotate(B.Layout.begin() + *Row, B.Layout.begin() + *Row + 1,
                  B.Layout.end());
    N.Buffers.push_back(std::move(B));
  }

  /// A statement's first access to the temporary, if any.
  ExprRef accessOf(StmtId S) const {
    std::vector<ExprRef> All = P.M.Statements[S].accesses();
    auto It = std::ranges::find(All, Temporary, &Expr::Id);
    return It == All.end() ? nullptr : *It;
  }

  ExprRef firstAccessIn(const Node &N) const {
    for (const Part &X : N.Parts)
      if (ExprRef E = accessOf(X.Stmt))
        return E;
    return nullptr;
  }

  /// { S[i] -> Temporary[e] } for each part that touches it.
  std::vector<std::pair<StmtId, isl::map>> touched(const Node &N) const {
    std::vector<std::pair<StmtId, isl::map>> Result;
    for (const Part &X : N.Parts)
      for (const ExprRef &E : P.M.Statements[X.Stmt].accesses())
        if (E->Id == Temporary)
          Result.emplace_back(X.Stmt, E->Cells.intersect_domain(X.Domain));
    return Result;
  }

  /// The usual case, which needs no isl: all accesses have the same subscripts,
  /// and the position is the same sum of those.
  bool isNamedByCell(const Node &N, const Axis &A) const {
    std::set<std::vector<Poly>> Kinds;
    for (const Part &X : N.Parts)
      for (const ExprRef &E : P.M.Statements[X.Stmt].accesses())
        if (E->Id == Temporary) {
          std::vector<Poly> Rows = E->Subscripts;
          Rows.push_back(A.at(X.Stmt));
          if (!E->Operands.empty() || rankOf(Rows) > rankOf(E->Subscripts))
            return false;
          Kinds.insert(std::move(Rows));
        }
    return Kinds.size() == 1;
  }

  bool isPrivate(const Node &N, const Axis &A) const {
    if (isNamedByCell(N, A))
      return true;
    // { Temporary[e] -> [position] }
    isl::map Positions;
    for (const auto &[Stmt, Cells] : touched(N)) {
      isl::map More = Cells.reverse().apply_range(
          toMap({A.at(Stmt)}, Cells.domain().space()));
      Positions = Positions.is_null() ? More : Positions.unite(More);
    }
    return Positions.is_single_valued();
  }

  bool isFleeting(const Node &N) const {
    const RegisterTile &T = N.Registers;
    return std::ranges::all_of(
               T.Loops,
               [&](const Loop &L) { return isPrivate(N, L.Position); }) &&
           (!T.Lanes || isPrivate(N, T.Lanes->Position)) &&
           (!T.Copies || isPrivate(N, T.Copies->Position)) &&
           std::ranges::all_of(N.Parts, [&](const Part &X) {
             // The emitter finds a value in a register by its subscripts.
             return std::ranges::all_of(
                 P.M.Statements[X.Stmt].accesses(), [&](const ExprRef &E) {
                   return E->Id != Temporary ||
                          (E->isPlainCell() &&
                           T.Body[&X - N.Parts.data()].Counters ==
                               T.Body[0].Counters &&
                           E->Subscripts == firstAccessIn(N)->Subscripts);
                 });
           });
  }

  /// The subscript that the lanes of its deepest user run along. Those of a
  /// wavefront each have a row.
  void findRow(const Node &N) {
    for (const Node &Child : N.Children)
      findRow(Child);
    for (unsigned I = 0; I < N.Registers.Body.size(); ++I) {
      const std::vector<Poly> &Counters = N.Registers.Body[I].Counters;
      ExprRef E = accessOf(N.Parts[I].Stmt);
      for (unsigned D = 0; E && D < E->Subscripts.size(); ++D)
        if (Counters.size() > RowDepth &&
            E->Subscripts[D].at(Counters).has(
                N.Registers.IsWavefront ? Symbol::Copy : Symbol::Lane)) {
          Row = D;
          RowDepth = Counters.size();
        }
    }
  }

  Plan &P;
  ArrayId Temporary;
  /// The nodes that each need it for as long as they run.
  std::vector<Node *> Homes;
  std::optional<unsigned> Row;
  size_t RowDepth = 0;
};

} // namespace

isl::pw_aff widestSpan(const isl::set &Touched, unsigned D) {
  // The emitter finds the first cell from each piece's hull, which may lie
  // further out.
  isl::map Subscript = toMap({counter(D)}, Touched.space());
  isl::set Values = Touched.apply(Subscript);
  if (Values.involves_locals())
    Touched.foreach_basic_set([&](const isl::set &Piece) {
      Values = Values.unite(hullOf(Piece.apply(Subscript)));
    });
  isl::set Gaps = projectOut(
      callIsl(isl_map_from_domain_and_range, Values, Values).deltas(),
      [](Symbol S) { return S.Kind != Symbol::Param; });
  // A constant makes for cheaper addresses, and is worth some waste.
  constexpr long MostWasted = 1 << 12;
  if (isl::val Most = Gaps.dim_max_val(0); Most.is_int() && Most.lt(MostWasted))
    return toAff(Most.num_si() + 1, anyParameters(Touched.ctx()).space());
  auto IsBounded = [](const isl::set &S) {
    return isl_set_dim_has_upper_bound(S.get(), isl_dim_set, 0) ==
           isl_bool_true;
  };
  if (isl::set Hull = hullOf(Gaps); IsBounded(Hull))
    Gaps = Hull;
  if (!IsBounded(Gaps))
    throw Refusal{Why::TooLarge, "a temporary whose size has no simple bound"};
  return callIsl(isl_set_dim_max, Gaps, 0).add_constant(1);
}

void stageTemporaries(Plan &P) {
  for (ArrayId A = 0; A < P.M.Arrays.size(); ++A)
    if (P.M.Arrays[A].Kind == Array::Temporary &&
        std::any_of(
            P.M.Statements.begin(), P.M.Statements.begin() + P.FirstFill,
            [&](const Statement &S) {
              return std::ranges::count(S.accesses(), A, &Expr::Id) != 0;
            }))
      Placer(P, A).place(P.Root);
}

} // namespace facet
