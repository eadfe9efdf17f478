// A scalar that is read once after its loops seems to live across all of their
// iterations. Read it at the end of the iteration that sets it last instead.
//
//   for i: { s = ...; c[i] = s }  result = s
//   for i: { s = ...; c[i] = s; if (i == n - 1) result = s }
//
// Legal because nothing stores to the scalar after that iteration, and nothing
// else touches the result.

#include "analysis/Dataflow.h"
#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

bool touches(const Statement &S, ArrayId A) {
  return std::ranges::count(S.accesses(), A, &Expr::Id) != 0;
}

void sink(Model &M, StmtId Id) {
  Statement &Reader = M.Statements[Id];
  std::vector<const Statement *> Users;
  for (const Statement &S : M.Statements) {
    if (&S != &Reader && touches(S, Reader.Target->Id))
      return;
    if (&S != &Reader && touches(S, Reader.Value->Id))
      Users.push_back(&S);
  }
  Sources Last = findSources(M, Id, *Reader.Value);
  if (Last.Writers.size() != 1)
    return;
  const auto &[WriterId, Flow] = *Last.Writers.begin();
  const Statement &Writer = M.Statements[WriterId];
  unsigned Depth = Writer.depth();
  for (const Statement *S : Users)
    Depth = std::min(Depth, commonDepth(*S, Writer));
  // A sum over all of the loops has nothing to gain.
  for (const Statement *S : Users)
    for (const ExprRef &E : S->reads())
      if (E->Id == Reader.Value->Id)
        for (const auto &Entry :
             findSources(M, S - M.Statements.data(), *E).Writers)
          while (Depth && !distanceOf(Entry.second, counter(Depth - 1),
                                      counter(Depth - 1))
                               .isZero())
            --Depth;
  if (Depth == 0 || !Flow.domain().is_equal(Reader.Domain))
    return;
  isl::set Domain = simplified(Flow.range().apply(
      toMap(firstCounters(Depth), Writer.Domain.space(), statementName(Id))));
  if (Domain.n_basic_set() != 1 || Domain.involves_locals() ||
      !Domain.is_singleton())
    return;
  unsigned End = 0;
  for (const Statement &S : M.Statements)
    if (commonDepth(S, Writer) >= Depth)
      End = std::max(End, S.Order[Depth] + 1);
  Reader.Domain = Domain;
  Reader.Order.assign(Writer.Order.begin(), Writer.Order.begin() + Depth);
  Reader.Order.push_back(End);
  Reader.Lines.assign(Writer.Lines.begin(), Writer.Lines.begin() + Depth);
  Reader.Nest = Writer.Nest;
  Reader.Target = moveTo(Reader.Target, {}, Domain.space());
  Reader.Value = moveTo(Reader.Value, {}, Domain.space());
}

} // namespace

void sinkResults(Model &M) {
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    if (const Statement &S = M.Statements[Id];
        S.depth() == 0 && M.Arrays[S.Target->Id].Kind == Array::Result &&
        S.Target->isPlainCell() && S.Value->isPlainCell() &&
        M.Arrays[S.Value->Id].Kind == Array::Temporary)
      sink(M, Id);
}

} // namespace facet
