// A scalar that is read once after its loops seems to live across all of their
// iterations. Read it at the end of the iteration that sets it last instead.
//
//   for i: { s = ...; c[i] = s }  result = s
//   for i: { s = ...; c[i] = s; if (i == n - 1) result = s }
//
// Legal because nothing stores to the scalar after that iteration, and nothing
// else touches the result.
//
// A global, or a variable of a Fortran module or host, that each iteration sets
// before it reads is such a scalar, with its own cell as the result.

#include "analysis/Dataflow.h"
#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

bool touches(const Statement &S, ArrayId A) {
  return std::ranges::count(S.accesses(), A, &Expr::Id) != 0;
}

bool sink(Model &M, StmtId Id) {
  Statement &Reader = M.Statements[Id];
  ArrayId Scalar = Reader.Value->Id;
  if (std::ranges::any_of(M.Statements, [&](const Statement &S) {
        return &S != &Reader && touches(S, Reader.Target->Id);
      }))
    return false;
  Sources Last = findSources(M, Id, *Reader.Value);
  if (Last.Writers.size() != 1)
    return false;
  const auto &[WriterId, Flow] = *Last.Writers.begin();
  const Statement &Writer = M.Statements[WriterId];
  unsigned Depth = Writer.depth();
  std::set<StmtId> Live{WriterId};
  for (StmtId Other = 0; Other < M.Statements.size(); ++Other)
    for (const ExprRef &E : M.Statements[Other].reads()) {
      if (Other == Id || E->Id != Scalar)
        continue;
      for (const auto &[Source, Pairs] : findSources(M, Other, *E).Writers) {
        Live.insert(Source);
        Depth = std::min({Depth, commonDepth(M.Statements[Other], Writer),
                          commonDepth(M.Statements[Source], Writer)});
        // A loop that carries the scalar has nothing to gain.
        while (
            Depth &&
            !distanceOf(Pairs, counter(Depth - 1), counter(Depth - 1)).isZero())
          --Depth;
      }
    }
  if (Depth == 0 ||
      !Reader.Domain.intersect_params(M.Context).is_subset(Flow.domain()))
    return false;
  isl::set Domain = simplified(Flow.range().apply(
      toMap(firstCounters(Depth), Writer.Domain.space(), statementName(Id))));
  if (Domain.n_basic_set() != 1 || Domain.involves_locals() ||
      !Domain.is_singleton())
    return false;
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
  // Its value for loops that never run would keep it alive outside them.
  for (StmtId Other = 0; Other < M.Statements.size(); ++Other)
    if (Statement &S = M.Statements[Other];
        S.Target->Id == Scalar && !Live.contains(Other) && !S.hasEffects())
      S.Domain = isl::set::empty(S.Domain.space());
  return true;
}

/// The last statement that stores to the array, if the nest uses one cell of it
/// and never reads what that held before.
const Statement *lastStoreToVariable(const Model &M, ArrayId A) {
  const Array &Of = M.Arrays[A];
  if (Of.Kind != Array::Memory || !Of.Tables.empty() || Of.LocalTo)
    return nullptr;
  const Statement *Last = nullptr;
  for (const Statement &S : M.Statements)
    if (S.Target->Id == A)
      Last = &S;
  if (!Last || Last->depth() == 0 || !Last->Target->isPlainCell() ||
      rankOf(Last->Target->Subscripts))
    return nullptr;
  for (const Statement &S : M.Statements)
    for (const ExprRef &E : S.accesses())
      if (E->Id == A && !(E->isPlainCell() && isSameCell(*E, *Last->Target) &&
                          E->Type == Last->Target->Type))
        return nullptr;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    for (const ExprRef &E : M.Statements[Id].reads())
      if (E->Id == A) {
        isl::set Unfed = M.Statements[Id].Domain;
        for (const auto &[Writer, Flow] : findSources(M, Id, *E).Writers)
          Unfed = without(Unfed, Flow.domain());
        if (!Unfed.is_empty())
          return nullptr;
      }
  return Last;
}

} // namespace

void ownVariables(Model &M) {
  for (ArrayId A = M.Arrays.size(); A-- > 0;) {
    const Statement *Last = lastStoreToVariable(M, A);
    if (!Last)
      continue;
    Model New = M;
    ArrayId Own = New.Arrays.size();
    ValueType Type = Last->Target->Type;
    New.Arrays.push_back({M.Arrays[A].Name, Array::Temporary, Type.bytes()});
    Statement Out = *Last;
    isl::set Anywhere =
        universe(M.Context.ctx(), statementName(M.Statements.size()), 0);
    Out.Domain = isl::set::empty(Anywhere.space());
    for (Statement &S : New.Statements) {
      if (S.Target->Id == A)
        Out.Domain =
            Out.Domain.unite(Anywhere.intersect_params(S.Domain.params()));
      Rewriter([&](const ExprRef &, const ExprRef &E) {
        return E->Kind == Expr::Cell && E->Id == A
                   ? makeCell(Own, Type, {}, S.Domain)
                   : E;
      })(S);
    }
    Out.Order = {M.Statements.back().Order[0] + 1};
    Out.Lines.clear();
    Out.Unit = 0;
    auto Cell = std::make_shared<Expr>(
        *makeCell(A, Type, Last->Target->Subscripts, Out.Domain));
    Cell->Alignment = Last->Target->Alignment;
    Out.Target = Cell;
    Out.Value = makeCell(Own, Type, {}, Out.Domain);
    New.Statements.push_back(Out);
    if (sink(New, M.Statements.size())) {
      std::ranges::stable_sort(New.Statements, {}, &Statement::Order);
      New.compact();
      M = std::move(New);
    }
  }
}

bool sinkResults(Model &M) {
  bool Changed = false;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    if (const Statement &S = M.Statements[Id];
        S.depth() == 0 && M.Arrays[S.Target->Id].Kind == Array::Result &&
        S.Target->isPlainCell() && S.Value->isPlainCell() &&
        M.Arrays[S.Value->Id].isScalar())
      Changed |= sink(M, Id);
  if (Changed)
    M.compact();
  return Changed;
}

} // namespace facet
