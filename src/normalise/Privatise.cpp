// An array of work space that each iteration fills before it reads orders them
// all. Each gets its own, and the last to write a cell copies it out:
//
//   for i: { t[:] = f(i); use(t) }
//   =>  for i: { own[i][:] = f(i); use(own[i]); if i is the last: t[:] =
//   own[i][:] }
//
// Legal because every read sees a write of its own iteration. It is kept only
// if it makes a loop parallel. Storage shrinks again once the schedule is
// known.

#include "analysis/Dataflow.h"
#include "analysis/Dependences.h"
#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

/// How many outer loops use the array afresh in each iteration.
unsigned privateDepthOf(const Model &M, ArrayId A) {
  const Array &Of = M.Arrays[A];
  if (Of.Kind != Array::Memory || Of.Strides.empty() || !Of.Tables.empty() ||
      !M.isWritten(A))
    return 0;
  unsigned Depth = M.depth();
  const Statement *First = nullptr;
  std::vector<std::pair<StmtId, ExprRef>> Reads;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    const Statement &S = M.Statements[Id];
    for (const ExprRef &E : S.accesses()) {
      if (E->Id != A)
        continue;
      if (!E->isPlainCell() || E->Type.bytes() != Of.Unit ||
          (First && E->Type != First->Target->Type))
        return 0;
      if (!First && E != S.Target)
        return 0;
      First = First ? First : &S;
      Depth = std::min(Depth, commonDepth(*First, S));
      for (const Poly &Subscript : E->Subscripts)
        for (Symbol X : Subscript.symbols())
          if (X.Kind == Symbol::Counter)
            Depth = std::min(Depth, X.Index);
    }
    for (const ExprRef &E : S.reads())
      if (E->Id == A)
        Reads.emplace_back(Id, E);
  }
  if (Reads.empty())
    return 0;
  for (const auto &[Id, E] : Reads) {
    if (Depth == 0)
      return 0;
    isl::set Unfed = M.Statements[Id].Domain;
    for (const auto &[Writer, Flow] : findSources(M, Id, *E).Writers) {
      Unfed = without(Unfed, Flow.domain());
      for (unsigned D = 0; D < Depth; ++D)
        if (!distanceOf(Flow, counter(D), counter(D)).isZero())
          Depth = D;
    }
    if (!Unfed.is_empty())
      return 0;
  }
  return Depth;
}

void privatise(Model &M, ArrayId A, unsigned Depth) {
  unsigned Rank = Depth + M.Arrays[A].Strides.size();
  isl::set Last = isl::set::empty(universe(M.Context.ctx(), "", Rank).space());
  std::optional<Statement> Writes;
  for (const auto &[Writer, Pairs] : findLastWriters(M, A).Writers) {
    const Statement &W = M.Statements[Writer];
    std::vector<Poly> Place = firstCounters(Depth);
    std::ranges::copy(W.Target->Subscripts, std::back_inserter(Place));
    Last = Last.unite(Pairs.range().apply(toMap(Place, W.Domain.space())));
    Writes = W;
  }
  Last = tidied(Last);
  if (!Writes || Last.involves_locals())
    return;
  Statement &Out = *Writes;

  unsigned Alignment = Out.Target->Alignment, End = 0;
  for (const Statement &S : M.Statements) {
    if (commonDepth(S, Out) >= Depth)
      End = std::max(End, S.Order[Depth] + 1);
    for (const ExprRef &E : S.accesses())
      if (E->Id == A)
        Alignment = std::min(Alignment, E->Alignment);
  }
  ArrayId Own = giveEachItsOwn(M, A, Depth);

  ValueType Type = Out.Target->Type;
  std::vector<Poly> All = firstCounters(Rank);
  auto Cell = std::make_shared<Expr>(
      *makeCell(A, Type, {All.begin() + Depth, All.end()}, Last));
  Cell->Alignment = Alignment;
  Out.Domain = Last;
  Out.Target = Cell;
  Out.Value = makeCell(Own, Type, All, Last);
  Out.Order.resize(Depth);
  Out.Order.push_back(End);
  Out.Order.resize(Rank + 1);
  Out.Lines.resize(Rank);
  Out.Unit = 0;
  M.Statements.push_back(Out);
  std::ranges::stable_sort(M.Statements, {}, &Statement::Order);
  M.compact();
}

bool isParallel(const Model &M, const Dependences &All, const Statement &In,
                unsigned Depth) {
  return std::ranges::all_of(All, [&](const Dependence &D) {
    if (commonDepth(M.Statements[D.From], In) <= Depth ||
        commonDepth(M.Statements[D.To], In) <= Depth)
      return true;
    isl::map Pairs = D.Pairs;
    for (unsigned Outer = 0; Outer < Depth; ++Outer)
      Pairs =
          callIsl(isl_map_equate, Pairs, isl_dim_in, Outer, isl_dim_out, Outer);
    return Pairs.is_empty() ||
           distanceOf(Pairs, counter(Depth), counter(Depth)).isZero();
  });
}

} // namespace

void privatiseRows(Model &M) {
  Model New = M;
  std::map<ArrayId, unsigned> Depths;
  for (ArrayId A = 0; A < M.Arrays.size(); ++A)
    if (unsigned Depth = privateDepthOf(New, A)) {
      Depths[New.Arrays.size()] = Depth;
      privatise(New, A, Depth);
    }
  if (New.Arrays.size() == M.Arrays.size())
    return;
  Dependences All = findDependences(New);
  for (const Statement &S : New.Statements)
    for (unsigned D = 0;
         Depths.contains(S.Target->Id) && D < Depths[S.Target->Id]; ++D)
      if (isParallel(New, All, S, D)) {
        M = std::move(New);
        return;
      }
}

} // namespace facet
