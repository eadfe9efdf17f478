// An elimination whose inner loop starts in the pivot's column overwrites the
// cell that its multiplier came from. With that iteration last, the others can
// compute the multiplier again, and need no matrix of them.
//
//   f = a[i][k] / p; for j in k .. n: a[i][j] -= f * a[k][j]
//     =>   ...; for j in k + 1 .. n: a[i][j] -= f * a[k][j]
//          a[i][k] -= f * a[k][k]
//
// Legal if the loop holds nothing else, and carries no dependence.

#include "normalise/Steps.h"

#include "analysis/Dataflow.h"

#include <algorithm>

namespace facet {
namespace {

bool carriesNothing(const Statement &S) {
  Symbol Inner = counter(S.depth() - 1);
  return std::ranges::all_of(S.accesses(), [&](const ExprRef &E) {
    if (E->Id != S.Target->Id)
      return true;
    isl::map Pairs = touchesOf(S, S, *E, Inner.Index);
    return Pairs.is_empty() || distanceOf(Pairs, Inner, Inner).isZero();
  });
}

bool overwritesPivot(const Model &M, const Statement &S) {
  if (S.depth() < 3 || !S.Target->isPlainCell() || S.hasEffects() ||
      S.setsErrno() || rankOf(S.Target->Subscripts) != 2)
    return false;
  Expr First = *S.Target;
  for (Poly &Subscript : First.Subscripts)
    Subscript = Subscript.substitute(counter(S.depth() - 1), 0);
  bool IsSource = false;
  for (const Statement &Other : M.Statements) {
    if (&Other != &S && commonDepth(S, Other) == S.depth())
      return false;
    IsSource |= Other.depth() + 1 == S.depth() &&
                commonDepth(S, Other) == Other.depth() &&
                M.Arrays[Other.Target->Id].isScalar() &&
                std::ranges::count(S.reads(), Other.Target->Id, &Expr::Id) &&
                std::ranges::any_of(Other.reads(), [&](const ExprRef &E) {
                  return isSameCell(*E, First);
                });
  }
  // Each step must change the rows that later steps start from.
  return IsSource && First.Subscripts != S.Target->Subscripts &&
         std::ranges::any_of(S.reads(),
                             [&](const ExprRef &E) {
                               return E->Id == S.Target->Id &&
                                      !isSameCell(*E, *S.Target);
                             }) &&
         carriesNothing(S);
}

} // namespace

void postponePivotColumns(Model &M) {
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    Statement &S = M.Statements[Id];
    if (!overwritesPivot(M, S))
      continue;
    unsigned Outer = S.depth() - 1;
    std::vector<Poly> AtFirst = firstCounters(Outer);
    isl::set First = between(S.Domain, 0, counter(Outer), 0);
    Statement Last = S;
    Last.Domain = simplified(
        First.apply(toMap(AtFirst, S.Domain.space(), statementName(Id))));
    AtFirst.emplace_back(0);
    Last.Target = moveTo(S.Target, AtFirst, Last.Domain.space());
    Last.Value = moveTo(S.Value, AtFirst, Last.Domain.space());
    Last.Order.pop_back();
    ++Last.Order.back();
    Last.Lines.resize(Outer);
    Last.Unit = S.Unit = 0;
    S.Domain = simplified(without(S.Domain, First));
    insertInBody(M, Last);
  }
}

} // namespace facet
