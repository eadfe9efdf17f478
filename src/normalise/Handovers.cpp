// LLVM may start a scalar for the next row at the end of this one. The scalar
// then ties the rows together, though nothing passes from loop to loop:
//
//   for i: { for j: t = f(t); t = g(i) }
//     =>   for i: { u = t; for j: u = f(u); t = g(i) }
//
// Legal if only the same run of the inner loop reads what it stores.

#include "normalise/Steps.h"

#include "analysis/Dataflow.h"

#include <algorithm>

namespace facet {
namespace {

bool isResetAfterLoop(const Model &M, const Statement &Inner) {
  return std::ranges::any_of(M.Statements, [&](const Statement &S) {
    return S.Target->Id == Inner.Target->Id && S.Order > Inner.Order &&
           S.depth() + 1 == Inner.depth() && isInLoopOf(Inner, S);
  });
}

/// Whether each run of the loop keeps its own values to itself.
bool isSelfContained(const Model &M, const Statement &Inner) {
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    for (const ExprRef &E : M.Statements[Id].reads()) {
      if (E->Id != Inner.Target->Id)
        continue;
      for (const auto &[Writer, Flow] : findSources(M, Id, *E).Writers)
        if (isInLoopOf(M.Statements[Writer], Inner) &&
            !(isInLoopOf(M.Statements[Id], Inner) &&
              Flow.is_subset(sharingOuter(Flow, Inner.depth() - 1))))
          return false;
    }
  return true;
}

void handOver(Model &M, const Statement &Inner) {
  ArrayId Old = Inner.Target->Id;
  unsigned Depth = Inner.depth() - 1;
  isl::set Runs = isl::set::empty(withDepth(Inner.Domain, Depth).space());
  std::set<StmtId> Body;
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    if (const Statement &S = M.Statements[Id]; isInLoopOf(S, Inner)) {
      Body.insert(Id);
      Runs =
          Runs.unite(callIsl(isl_set_set_tuple_name, withDepth(S.Domain, Depth),
                             isl_set_get_tuple_name(Runs.get())));
    }
  ArrayId New = giveEachItsOwn(M, Old, 0, Body);
  Statement Start = Inner;
  Start.Domain = simplified(Runs);
  Start.Order.resize(Depth + 1);
  Start.Lines.resize(Depth);
  Start.Unit = 0;
  Start.Target = makeCell(New, Inner.Target->Type, {}, Start.Domain);
  Start.Value = makeCell(Old, Inner.Target->Type, {}, Start.Domain);
  insertInBody(M, Start);
}

} // namespace

void splitHandovers(Model &M) {
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id)
    if (Statement S = M.Statements[Id];
        S.depth() > 1 && M.Arrays[S.Target->Id].isScalar() &&
        isResetAfterLoop(M, S) && isSelfContained(M, S))
      handOver(M, S);
}

} // namespace facet
