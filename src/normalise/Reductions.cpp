// Gives a reduction a partial result for each iteration of the loop that walks
// along memory, which makes that loop parallel:
//
//   for j: for i: s += a[i][j]
//     =>   for j: { t = 0; for i: t += a[i][j]; s += t }
//
// It also gets one if it starts from a neighbour that the nest has just
// computed, as in a table of intervals. Only the last step then waits for that.
// And each row of a table gets one, so that the rows can run as a wavefront.
//
// Legal if the operation may be regrouped, and nothing else in the inner loops
// touches the result.

#include "normalise/Steps.h"

#include "analysis/Dataflow.h"
#include "analysis/Folds.h"

#include <algorithm>

namespace facet {
namespace {

/// The deepest loop along which some read is contiguous.
std::optional<unsigned> rowLoopOf(const Model &M, const Statement &S) {
  std::optional<unsigned> Deepest;
  for (const ExprRef &E : S.reads())
    if (std::optional<unsigned> Row = M.Arrays[E->Id].contiguousDimension())
      for (Symbol X : E->Subscripts[*Row].symbols())
        if (X.Kind == Symbol::Counter)
          Deepest = std::max(Deepest.value_or(0), X.Index);
  return Deepest;
}

/// Whether, just before the innermost loop, the result is set from another cell
/// that the nest writes.
bool startsFromNeighbour(const Model &M, const Statement &S) {
  return std::ranges::any_of(M.Statements, [&](const Statement &Start) {
    return Start.depth() + 1 == S.depth() &&
           commonDepth(Start, S) == Start.depth() && Start.Order < S.Order &&
           isSameCell(*Start.Target, *S.Target) &&
           std::ranges::any_of(
               Start.reads(),
               [&](const ExprRef &E) {
                 return M.Arrays[E->Id].isUsersArray() && M.isWritten(E->Id) &&
                        !isSameCell(*E, *S.Target) &&
                        std::ranges::count(S.reads(), E->Id, &Expr::Id);
               });
  });
}

/// Whether another statement of its body, which is no reduction, needs a value
/// from the last iteration, and some other one needs one from the last row.
bool isBesideTable(const Model &M, const Statement &S) {
  bool IsCarried[] = {false, false};
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    const Statement &Other = M.Statements[Id];
    if (commonDepth(S, Other) < 2 || Other.depth() > 2 ||
        (isFold(Other) && Other.Target->Subscripts.empty() &&
         Other.Target->Id == S.Target->Id))
      continue;
    for (const ExprRef &E : Other.reads())
      if (E->Operands.empty() && M.isWritten(E->Id))
        for (const auto &[Writer, Flow] : findSources(M, Id, *E).Writers) {
          if (M.Statements[Writer].depth() != 2 ||
              (Writer == Id && isFold(Other) && M.Arrays[E->Id].isScalar()))
            continue;
          bool IsOfRow = distanceOf(Flow, counter(0), counter(0)).isZero();
          IsCarried[IsOfRow] |=
              !IsOfRow || !distanceOf(Flow, counter(1), counter(1)).isZero();
        }
  }
  return IsCarried[0] && IsCarried[1];
}

/// How many loops lie outside the partial result, if one would help.
std::optional<unsigned> depthOfPartial(const Model &M, const Statement &S) {
  if (S.depth() > 2 && startsFromNeighbour(M, S))
    return S.depth() - 1;
  if (S.depth() == 2 &&
      std::ranges::all_of(S.Target->Subscripts, &Poly::isConstant) &&
      std::ranges::none_of(M.Statements,
                           [&](const Statement &Other) {
                             return commonDepth(S, Other) == 1 &&
                                    Other.depth() == 1 &&
                                    Other.Target->Id == S.Target->Id;
                           }) &&
      isBesideTable(M, S))
    return 1;
  unsigned Depth = rowLoopOf(M, S).value_or(S.depth()) + 1;
  if (Depth >= S.depth())
    return std::nullopt;
  for (const Poly &Subscript : S.Target->Subscripts)
    if (Subscript.has(Symbol::Counter) && *depthOf(Subscript) + 1 >= Depth)
      return std::nullopt;
  // A result that starts afresh in each iteration is a partial one already.
  for (const Statement &Other : M.Statements)
    if (commonDepth(S, Other) == Depth && Other.Target->Id == S.Target->Id)
      return std::nullopt;
  return Depth;
}

/// Whether an access of the inner loops, other than the reduction's own, may
/// touch the result.
bool isWatched(const Model &M, StmtId Id, unsigned Depth) {
  const Statement &S = M.Statements[Id];
  for (const Statement &Other : M.Statements)
    for (const ExprRef &E : Other.accesses()) {
      if (commonDepth(S, Other) <= Depth || E->Id != S.Target->Id ||
          (&Other == &S && isSameCell(*E, *S.Target)))
        continue;
      if (!touchesOf(S, Other, *E, Depth).is_empty())
        return true;
    }
  return false;
}

void split(Model &M, StmtId Id) {
  Statement S = M.Statements[Id];
  if (!isFold(S))
    return;
  std::optional<unsigned> Outside = depthOfPartial(M, S);
  if (!Outside || isWatched(M, Id, *Outside) ||
      std::ranges::any_of(S.Target->Subscripts,
                          [&](const Poly &P) { return depthOf(P) >= Outside; }))
    return;
  unsigned Depth = *Outside;

  // Make room for a statement before and after the inner loop.
  for (Statement &Other : M.Statements)
    if (Other.depth() >= Depth && commonDepth(S, Other) >= Depth)
      Other.Order[Depth] += 1 + (Other.Order[Depth] > S.Order[Depth]) -
                            (Other.Order[Depth] < S.Order[Depth]);
  ValueType Type = S.Target->Type;
  ArrayId Partial = M.addScalar(Type);
  Rewriter([&](const ExprRef &, const ExprRef &E) {
    return isSameCell(*E, *S.Target) ? makeCell(Partial, Type, {}, S.Domain)
                                     : E;
  })(M.Statements[Id]);

  Statement Start = S;
  Start.Domain = simplified(withDepth(S.Domain, Depth));
  Start.Order.resize(Depth + 1);
  Start.Lines.resize(Depth);
  Start.Unit = 0;
  Start.Target = makeCell(Partial, Type, {}, Start.Domain);
  Start.Value =
      std::make_shared<Expr>(Expr{Expr::Input, Type, S.Value->Folds->Identity});

  Statement End = Start;
  End.Order.back() += 2;
  auto Result = std::make_shared<Expr>(
      *makeCell(S.Target->Id, Type, S.Target->Subscripts, End.Domain));
  Result->Alignment = S.Target->Alignment;
  auto Combined = std::make_shared<Expr>(*S.Value);
  Combined->Operands = {Result, Start.Target};
  End.Target = Result;
  End.Value = Combined;

  M.Statements.insert(M.Statements.end(), {Start, End});
  std::ranges::stable_sort(M.Statements, {}, &Statement::Order);
  M.compact();
}

} // namespace

void splitReductions(Model &M) {
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    split(M, Id);
}

} // namespace facet
