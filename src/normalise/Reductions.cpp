// Gives a reduction a partial result for each iteration of the loop that walks
// along memory, which makes that loop parallel:
//
//   for j: for i: s += a[i][j]   =>   for j: { t = 0; for i: t += a[i][j]; s +=
//   t }
//
// Legal if the operation may be regrouped, and nothing else in the inner loops
// touches the result.

#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

/// Whether the value is the cell, combined once with others in the root's way.
bool foldsInto(const ExprRef &Root, const Expr &Cell) {
  std::vector<ExprRef> Terms{Root};
  unsigned Found = 0;
  for (unsigned N = 0; N < Terms.size(); ++N) {
    ExprRef E = Terms[N];
    constexpr unsigned MostTerms = 64;
    if (E->Folds && E->Folds->Kind == Root->Folds->Kind && N < MostTerms) {
      Terms.insert(Terms.end(), E->Operands.begin(), E->Operands.end());
    } else if (isSameCell(*E, Cell)) {
      ++Found;
    } else {
      bool Reads = false;
      forEachNode({E}, [&](const ExprRef &X) {
        Reads |= X->Kind == Expr::Cell && X->Id == Cell.Id;
      });
      if (Reads)
        return false;
    }
  }
  return Found == 1;
}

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

void split(Model &M, StmtId Id) {
  Statement S = M.Statements[Id];
  if (!S.Value->Folds || !S.Target->isPlainCell() ||
      !foldsInto(S.Value, *S.Target))
    return;
  unsigned Depth = rowLoopOf(M, S).value_or(S.depth()) + 1;
  if (Depth >= S.depth())
    return;
  for (const Poly &Subscript : S.Target->Subscripts)
    for (Symbol X : Subscript.symbols())
      if (X.Kind == Symbol::Counter && X.Index + 1 >= Depth)
        return;
  for (const Statement &Other : M.Statements)
    if (&Other != &M.Statements[Id] && commonDepth(S, Other) > Depth &&
        std::ranges::count(Other.accesses(), S.Target->Id, &Expr::Id))
      return;
  // A result that starts afresh in each iteration is a partial one already.
  for (const Statement &Other : M.Statements)
    if (commonDepth(S, Other) == Depth && Other.Target->Id == S.Target->Id)
      return;

  // Make room for a statement before and after the inner loop.
  for (Statement &Other : M.Statements)
    if (Other.depth() >= Depth && commonDepth(S, Other) >= Depth)
      Other.Order[Depth] += 1 + (Other.Order[Depth] > S.Order[Depth]) -
                            (Other.Order[Depth] < S.Order[Depth]);
  ValueType Type = S.Target->Type;
  ArrayId Partial = M.Arrays.size();
  M.Arrays.push_back(
      {"t" + std::to_string(Partial), Array::Temporary, Type.bytes()});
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
