// A ring changes nothing if its array is used nowhere else, no cell is read
// before its loop has written it, and no row is touched once a row that shares
// its place has been.

#include "verify/Rings.h"

#include "analysis/Dataflow.h"
#include "verify/Conflicts.h"

#include <algorithm>

namespace facet {
namespace {

/// Counts the accesses to an array, and moves them to another.
unsigned move(Node &N, ArrayId From, ArrayId To) {
  unsigned Count = 0;
  for (Node &Child : N.Children)
    Count += move(Child, From, To);
  for (RegisterTile::Member &Member : N.Registers.Body) {
    Rewriter Back([&](const ExprRef &, const ExprRef &E) {
      bool IsIt = E->Kind == Expr::Cell && E->Id == From;
      Count += IsIt;
      return IsIt ? inArray(*E, To) : E;
    });
    Member.Target = Back(Member.Target);
    Member.Value = Back(Member.Value);
  }
  return Count;
}

void check(const Node &N, const Buffer &B, const Model &M) {
  const Array &Ring = M.Arrays[B.Array];
  require(N.Kind == Node::Repeat && !N.Loop.isOnThreads() &&
              M.Arrays[Ring.Base].IsDeadAfter && Ring.Tables.size() == 1,
          "a ring stands for an array that is needed");
  int64_t Period = Ring.Tables[0].Period;
  require(Period > 0 && std::has_single_bit(uint64_t(Period)) &&
              !B.Layout.at(0).IsRelative && B.Layout[0].Subscript == 0 &&
              std::all_of(B.Layout.begin() + 1, B.Layout.end(),
                          std::mem_fn(&Buffer::Dimension::IsRelative)) &&
              B.Layout[0].Extent.min_val().ge(Period),
          "a buffer is too small");
  std::map<StmtId, isl::set> Run;
  for (const Part &X : N.Parts)
    Run.emplace(X.Stmt, X.Domain);
  // The rows of an iteration, counted from its first position.
  int64_t Least = INT64_MAX, Most = INT64_MIN;
  for (const Part &X : N.Parts) {
    const Statement &S = M.Statements[X.Stmt];
    for (const ExprRef &E : S.accesses()) {
      if (E->Id != Ring.Base)
        continue;
      require(
          E->isPlainCell() &&
              X.Domain.apply(inArray(*E, B.Array)->Cells).is_subset(B.Touched),
          "a buffer misses a cell");
      Interval Rows =
          boundsOf(N.Loop.enter(X).Domain, E->Subscripts[0] - N.Loop.first());
      Least = std::min(Least, Rows.Min.value_or(INT32_MIN));
      Most = std::max(Most, Rows.Max.value_or(INT32_MAX));
    }
    for (const ExprRef &E : S.reads()) {
      if (E->Id != Ring.Base)
        continue;
      isl::set Fed = isl::set::empty(X.Domain.space());
      for (const auto &[Writer, Flow] : findSources(M, X.Stmt, *E).Writers)
        if (Run.contains(Writer))
          Fed = Fed.unite(Flow.intersect_range(Run.at(Writer)).domain());
      require(X.Domain.is_subset(Fed), "a ring lacks what was set before it");
    }
  }
  require(Least <= Most && Most - Least < Period,
          "two live rows share a place");
}

void undo(Node &N, Node &Root, const Model &M) {
  for (const Buffer &B : N.Buffers)
    if (const Array &A = M.Arrays[B.Array]; A.Kind == Array::Ring) {
      require(!move(Root, A.Base, A.Base), "an access goes round its ring");
      check(N, B, M);
      move(N, B.Array, A.Base);
    }
  for (Node &Child : N.Children)
    undo(Child, Root, M);
}

} // namespace

void undoRings(Node &Root, const Model &M) { undo(Root, Root, M); }

} // namespace facet
