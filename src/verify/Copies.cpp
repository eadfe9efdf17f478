// A working copy changes nothing if, while it lives, each of its cells is
// reached only through the copy; it is filled first; and just the cells that
// were written go back.

#include "verify/Copies.h"

#include "verify/Conflicts.h"

#include <algorithm>

namespace facet {
namespace {

isl::set cellsOf(const Part &X, const Expr &Cell) {
  return callIsl(isl_set_reset_tuple_id, X.Domain.apply(Cell.Cells));
}

/// The cells that the node moves, each to the same subscripts.
isl::set movedBy(const Node &N, const Model &M, ArrayId From, ArrayId To) {
  require(N.Fills && N.Parts.size() == 1, "a copy is not made or not put back");
  const Statement &S = M.Statements[N.Parts[0].Stmt];
  std::vector<Poly> Same = firstCounters(S.depth());
  for (const auto &[Cell, Id] : {std::pair(S.Value, From), {S.Target, To}})
    require(Cell->isPlainCell() && Cell->Id == Id && Cell->Subscripts == Same &&
                Cell->Type.bytes() == M.Arrays[Id].Unit,
            "a copy moves the wrong cells");
  return callIsl(isl_set_reset_tuple_id, N.Parts[0].Domain);
}

void restore(Node &N, const isl::set &Held, ArrayId Copy, ArrayId Origin) {
  for (Node &Child : N.Children)
    restore(Child, Held, Copy, Origin);
  for (unsigned I = 0; I < N.Registers.Body.size(); ++I) {
    Rewriter Back([&](const ExprRef &, const ExprRef &E) -> ExprRef {
      if (E->Kind == Expr::Cell && E->Id == Origin)
        require(cellsOf(N.Parts.at(I), *E).is_disjoint(Held),
                "an access goes round its copy");
      if (E->Kind != Expr::Cell || E->Id != Copy)
        return E;
      const isl::set &Domain = N.Parts.at(I).Domain;
      require(E->Operands.empty() && !E->IsNominal &&
                  Domain.apply(toMap(E->Subscripts, Domain.space()))
                      .is_subset(Held),
              "a copy misses a cell");
      return inArray(*E, Origin);
    });
    RegisterTile::Member &Member = N.Registers.Body[I];
    Member.Target = Back(Member.Target);
    Member.Value = Back(Member.Value);
  }
}

void undo(Node &N, const Model &M, std::set<ArrayId> Copied,
          std::vector<Node> &Moves) {
  for (const Buffer &B : N.Buffers) {
    if (M.Arrays[B.Array].Kind != Array::Copy)
      continue;
    ArrayId Origin = M.Arrays[B.Array].Base;
    require(N.Kind == Node::Sequence && N.Children.size() == 3 &&
                Copied.insert(Origin).second,
            "a copy is not made or not put back");
    isl::set In = movedBy(N.Children[0], M, Origin, B.Array),
             Out = movedBy(N.Children[2], M, B.Array, Origin);
    isl::set Written = isl::set::empty(Out.space()), Touched = Written,
             Changed = Written;
    for (const Part &X : N.Parts)
      for (const Statement &S = M.Statements[X.Stmt];
           const ExprRef &E : S.accesses())
        if (E->Id == Origin && E->isPlainCell()) {
          Touched = Touched.unite(cellsOf(X, *E));
          Written = E == S.Target ? Written.unite(cellsOf(X, *E)) : Written;
        } else if (E->Id == Origin && E == S.Target) {
          Changed = Changed.unite(cellsOf(X, *E));
        }
    require(Out.is_equal(Written) && Changed.is_subset(Out) &&
                Out.is_subset(In) && In.is_subset(Touched),
            "a copy moves the wrong cells");
    require(In.is_subset(callIsl(isl_set_reset_tuple_id, B.Touched)) &&
                std::ranges::all_of(B.Layout, &Buffer::Dimension::IsRelative),
            "a buffer misses a cell");
    restore(N.Children[1], In, B.Array, Origin);
    Moves.insert(Moves.end(), {N.Children[0], N.Children[2]});
    N.Children = {N.Children[1]};
  }
  for (Node &Child : N.Children)
    undo(Child, M, Copied, Moves);
}

} // namespace

std::vector<Node> undoCopies(Node &Root, const Model &M) {
  std::vector<Node> Moves;
  undo(Root, M, {}, Moves);
  return Moves;
}

} // namespace facet
