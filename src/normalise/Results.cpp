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

bool sink(Model &M, StmtId Id) {
  Statement &Reader = M.Statements[Id];
  ArrayId Scalar = Reader.Value->Id;
  if (std::ranges::any_of(M.Statements, [&](const Statement &S) {
        return &S != &Reader &&
               std::ranges::any_of(S.accesses(), [&](const ExprRef &E) {
                 return mayShareCells(M, *E, *Reader.Target);
               });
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

/// Whether the statement stores to one fixed cell, which all that touch it
/// name, and none reads before the nest has set it.
bool storesToVariable(const Model &M, const Statement &Store) {
  const Expr &Cell = *Store.Target;
  const Array &Of = M.Arrays[Cell.Id];
  if (Of.Kind != Array::Memory || !Of.Tables.empty() || Of.LocalTo ||
      !Cell.isPlainCell() || rankOf(Cell.Subscripts))
    return false;
  for (const Statement &S : M.Statements)
    for (const ExprRef &E : S.accesses())
      if (!isSameCell(*E, Cell) && mayShareCells(M, *E, Cell))
        return false;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    for (const ExprRef &E : M.Statements[Id].reads())
      if (isSameCell(*E, Cell) &&
          !findSources(M, Id, *E).feed(M.Statements[Id].Domain))
        return false;
  return true;
}

std::optional<Model> withOwnVariable(Model M, Statement Out) {
  ExprRef Cell = Out.Target;
  ArrayId Own = M.addScalar(Cell->Type, M.Arrays[Cell->Id].Name);
  StmtId Id = M.Statements.size();
  isl::set Anywhere = universe(M.Context.ctx(), statementName(Id), 0);
  Out.Domain = isl::set::empty(Anywhere.space());
  for (Statement &S : M.Statements) {
    if (isSameCell(*S.Target, *Cell))
      Out.Domain =
          Out.Domain.unite(Anywhere.intersect_params(S.Domain.params()));
    Rewriter([&](const ExprRef &, const ExprRef &E) {
      return isSameCell(*E, *Cell) ? makeCell(Own, E->Type, {}, S.Domain) : E;
    })(S);
  }
  auto Result = std::make_shared<Expr>(
      *makeCell(Cell->Id, Cell->Type, Cell->Subscripts, Out.Domain));
  Result->Alignment = Cell->Alignment;
  Out.Target = Result;
  Out.Value = makeCell(Own, Cell->Type, {}, Out.Domain);
  Out.Order = {M.Statements.back().Order[0] + 1};
  Out.Lines.clear();
  Out.Unit = 0;
  M.Statements.push_back(Out);
  if (!sink(M, Id))
    return std::nullopt;
  std::ranges::stable_sort(M.Statements, {}, &Statement::Order);
  M.compact();
  return M;
}

} // namespace

void ownVariables(Model &M) {
  std::set<std::pair<ArrayId, std::vector<Poly>>> Tried;
  for (const Statement &S : std::vector(M.Statements))
    if (S.depth() > 0 &&
        Tried.emplace(S.Target->Id, S.Target->Subscripts).second &&
        storesToVariable(M, S))
      if (std::optional<Model> New = withOwnVariable(M, S))
        M = std::move(*New);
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
