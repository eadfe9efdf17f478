// A fused loop needs only a few rows of the grid that its stages hand on:
//
//   for y: { t[y][:] = f(a); b[y - 1][:] = g(t[y - 2], t[y - 1], t[y]) }
//     =>   the same, with t[y % 4] for t[y]
//
// The ring stays in the cache, and the grid's pages are never touched. Legal if
// nothing reads the grid afterwards, each read sees a write of the same run of
// the loop, and the rows of one iteration fit. They move on with the loop, so a
// row whose place is taken is not needed again.

#include "transform/Stage.h"

#include "analysis/Dataflow.h"

#include <algorithm>
#include <bit>

namespace facet {
namespace {

constexpr int64_t MostRows = 256;

/// The instances of all iterations of the innermost loop.
isl::set overLoop(const Site &S, const Part &X) {
  return projectOut(X.Domain,
                    [&](Symbol V) { return V == S.Outer.back().Var; });
}

const Part &wholePartOf(const Site &S, StmtId Id) {
  auto It = std::ranges::find(S.Parts, Id, &Part::Stmt);
  if (It == S.Parts.end() ||
      !S.M->Statements[Id].Domain.is_subset(projectOut(
          It->Domain, [](Symbol V) { return V.Kind == Symbol::Var; })))
    throw Illegal("its array is used outside its place too");
  return *It;
}

void checkFed(const Site &S, const Part &Reader, const Expr &Read) {
  isl::set Run = overLoop(S, Reader), Unfed = Run;
  for (const auto &[Writer, Flow] :
       findSources(*S.M, Reader.Stmt, Read).Writers)
    Unfed = without(
        Unfed,
        Flow.intersect_range(overLoop(S, wholePartOf(S, Writer))).domain());
  if (!Unfed.is_empty())
    throw Illegal("its array has cells that were set before the loop");
}

void redirect(Node &N, ArrayId From, ArrayId To) {
  for (Node &Child : N.Children)
    redirect(Child, From, To);
  for (RegisterTile::Member &Member : N.Registers.Body) {
    Rewriter Move([&](const ExprRef &, const ExprRef &E) {
      return E->Kind == Expr::Cell && E->Id == From ? inArray(*E, To) : E;
    });
    Member.Target = Move(Member.Target);
    Member.Value = Move(Member.Value);
  }
}

bool hasOwnBuffer(const Node &N, const Model &M, ArrayId Id) {
  return std::ranges::any_of(
             N.Buffers,
             [&](const Buffer &B) {
               const Array &A = M.Arrays[B.Array];
               return A.Kind == Array::Snapshot ||
                      ((A.Kind == Array::Copy || A.Kind == Array::Ring) &&
                       A.Base == Id);
             }) ||
         std::ranges::any_of(N.Children, [&](const Node &Child) {
           return hasOwnBuffer(Child, M, Id);
         });
}

} // namespace

int64_t rowsInRing(const Site &S, const step::StageRing &How) {
  const Array &A = S.M->Arrays[How.Array];
  if (!A.IsDeadAfter || !A.Tables.empty() || A.Strides.size() < 2 ||
      A.contiguousDimension() != A.Strides.size() - 1)
    throw Illegal("its array must be a grid of the function's own, which "
                  "nothing reads afterwards");
  if (S.Outer.empty() || S.Outer.back().isOnThreads() || S.Staged ||
      S.Registers.Lanes || S.Registers.Copies)
    throw Illegal("it must follow a plain loop along the array's rows");
  const Loop &L = S.Outer.back();
  int64_t Least = INT64_MAX, Most = INT64_MIN;
  std::vector<std::pair<const Part *, ExprRef>> Reads;
  for (StmtId Id = 0; Id < S.M->Statements.size(); ++Id)
    for (const Statement &Own = S.M->Statements[Id];
         const ExprRef &E : Own.accesses()) {
      if (E->Id != How.Array)
        continue;
      if (!E->isPlainCell() || E->Type.bytes() != A.Unit)
        throw Illegal("its array is reached under a condition, by data, or as "
                      "two types");
      const Part &X = wholePartOf(S, Id);
      Interval Rows = boundsOf(X.Domain, E->Subscripts[0] - L.first());
      if (!Rows.Min || !Rows.Max)
        throw Illegal("it must follow a plain loop along the array's rows");
      Least = std::min(Least, *Rows.Min);
      Most = std::max(Most, *Rows.Max);
      if (E != Own.Target || std::ranges::count(Own.reads(), E))
        Reads.emplace_back(&X, E);
    }
  if (Least > Most || Most - Least >= MostRows)
    throw Illegal("its ring would have more than " + std::to_string(MostRows) +
                  " rows");
  for (const auto &[X, E] : Reads)
    checkFed(S, *X, *E);
  return std::bit_ceil(uint64_t(Most - Least + 1));
}

Buffer stageRing(const Site &S, const step::StageRing &How, Node &Body,
                 Model &Whole) {
  int64_t Rows = rowsInRing(S, How);
  if (hasOwnBuffer(Body, Whole, How.Array))
    throw Illegal("a later step gives the same array a buffer");
  ArrayId Ring = Whole.Arrays.size();
  Array A{"ring" + std::to_string(Ring), Array::Ring,
          Whole.Arrays[How.Array].Unit,
          std::vector<Poly>(Whole.Arrays[How.Array].Strides.size()), How.Array};
  A.Tables = {{.Rank = 1, .Offset = 0, .Period = Rows}};
  Whole.Arrays.push_back(A);
  redirect(Body, How.Array, Ring);

  Buffer B{Ring};
  for (const Part &X : S.Parts)
    for (const ExprRef &E : S.statement(X).accesses())
      if (E->Id == How.Array) {
        isl::set Cells = overLoop(S, X).apply(inArray(*E, Ring)->Cells);
        B.Touched = B.Touched.is_null() ? Cells : B.Touched.unite(Cells);
      }
  B.Touched = hullOf(B.Touched);
  B.Layout.push_back({0, toAff(Rows, Whole.Context.space()), false});
  for (unsigned D = 1; D < A.Strides.size(); ++D)
    B.Layout.push_back({D, widestSpan(B.Touched, D), true});
  return B;
}

} // namespace facet
