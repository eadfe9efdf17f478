// A sweep in place that measures its own change ties the measure's chain into
// its recurrence, as the old cell must be read before it is overwritten. So the
// term gets a statement of its own:
//
//   most = max(most, |v - u[i][j]|); u[i][j] = v
//     =>   t = |v - u[i][j]|; most = max(most, t); u[i][j] = v
//
// Nothing moves, so this is always legal.

#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

/// The store of a sweep in place in the same body, which has yet to overwrite a
/// cell that S reads.
ExprRef overwrittenIn(const Model &M, const Statement &S) {
  auto IsInBody = [&](const Statement &Other) {
    return Other.depth() == S.depth() && commonDepth(S, Other) == S.depth();
  };
  auto Reads = [](const Statement &Reader, const Expr &Target, bool IsSame) {
    return std::ranges::any_of(Reader.reads(), [&](const ExprRef &E) {
      return E->Id == Target.Id && isSameCell(*E, Target) == IsSame;
    });
  };
  for (const Statement &Sweep : M.Statements)
    if (IsInBody(Sweep) && Sweep.movesIn(1) && &Sweep != &S &&
        Sweep.Target->Subscripts.size() > 1 &&
        (Reads(S, *Sweep.Target, false) ||
         (S.Order < Sweep.Order && Reads(S, *Sweep.Target, true))) &&
        std::ranges::any_of(M.Statements, [&](const Statement &Other) {
          return IsInBody(Other) && Reads(Other, *Sweep.Target, false);
        }))
      return Sweep.Target;
  return nullptr;
}

/// The largest part of the value that has the array, but not the result, if
/// just one is so and it is computed whatever the data.
ExprRef termOf(const Statement &S, const Expr &Cell) {
  std::set<ExprRef> OfResult, OfCell, Terms;
  bool IsPlain = !S.hasEffects() && !S.setsErrno();
  forEachNode({S.Value}, [&](const ExprRef &E) {
    auto Follows = [&](const std::set<ExprRef> &Of) {
      return std::ranges::any_of(
          E->Operands, [&](const ExprRef &X) { return Of.contains(X); });
    };
    IsPlain &= !E->When;
    if (isSameCell(*E, *S.Target) || Follows(OfResult)) {
      OfResult.insert(E);
      for (const ExprRef &X : E->Operands)
        if (OfCell.contains(X))
          Terms.insert(X);
    } else if ((E->Kind == Expr::Cell && E->Id == Cell.Id) || Follows(OfCell)) {
      OfCell.insert(E);
    }
  });
  return IsPlain && Terms.size() == 1 && (*Terms.begin())->Type.Bits > 1
             ? *Terms.begin()
             : nullptr;
}

} // namespace

StmtId insertInBody(Model &M, const Statement &New) {
  for (Statement &Other : M.Statements)
    if (commonDepth(New, Other) == New.depth() &&
        Other.Order[New.depth()] >= New.Order.back())
      ++Other.Order[New.depth()];
  auto Next =
      std::ranges::upper_bound(M.Statements, New.Order, {}, &Statement::Order);
  StmtId Id = Next - M.Statements.begin();
  M.Statements.insert(Next, New);
  M.compact();
  return Id;
}

StmtId computeAhead(Model &M, StmtId Id, const ExprRef &Term, unsigned Place) {
  Statement Ahead = M.Statements[Id];
  Ahead.Target =
      makeCell(M.addScalar(Term->Type), Term->Type, {}, Ahead.Domain);
  Ahead.Value = Term;
  Ahead.Order.back() = Place;
  Ahead.Unit = M.Statements[Id].Unit = 0;
  Rewriter([&](const ExprRef &Old, const ExprRef &New) {
    return Old == Ahead.Value ? Ahead.Target : New;
  })(M.Statements[Id]);
  return insertInBody(M, Ahead);
}

void splitOffTerms(Model &M) {
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    const Statement &S = M.Statements[Id];
    ExprRef Cell = S.depth() > 1 &&
                           rankOf(S.Target->Subscripts) + 1 < S.depth() &&
                           S.Target->isPlainCell()
                       ? overwrittenIn(M, S)
                       : nullptr;
    ExprRef Term = Cell ? termOf(S, *Cell) : nullptr;
    if (!Term)
      continue;
    computeAhead(M, Id++, Term, S.Order.back());
  }
}

} // namespace facet
