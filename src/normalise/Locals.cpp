// An array that lives within one iteration becomes a temporary with a part for
// each:
//
//   for i: { float t[n]; t[j] = ... }   =>   for i: { own[i][j] = ... }
//
// Legal because no value passes from one iteration's array to another's.
// Storage shrinks again once the schedule is known.

#include "normalise/Steps.h"

namespace facet {

ArrayId giveEachItsOwn(Model &M, ArrayId A, unsigned Depth,
                       const std::set<StmtId> &Users) {
  ArrayId Own = M.Arrays.size();
  M.Arrays.push_back({M.Arrays[A].Name, Array::Temporary, M.Arrays[A].Unit,
                      std::vector<Poly>(Depth + M.Arrays[A].Strides.size())});
  for (StmtId Id = 0; Id < M.Statements.size(); ++Id) {
    if (!Users.empty() && !Users.contains(Id))
      continue;
    Statement &S = M.Statements[Id];
    Rewriter([&](const ExprRef &, const ExprRef &E) -> ExprRef {
      if (E->Kind != Expr::Cell || E->Id != A)
        return E;
      std::vector<Poly> All = firstCounters(Depth);
      All.insert(All.end(), E->Subscripts.begin(), E->Subscripts.end());
      return makeCell(Own, E->Type, All, S.Domain, E->When);
    })(S);
  }
  return Own;
}

void privatiseLocals(Model &M) {
  for (ArrayId A = M.Arrays.size(); A-- > 0;)
    if (std::optional<unsigned> Depth = M.Arrays[A].LocalTo) {
      // A function's own array lives through all of a loop that it is inlined
      // in, though deeper loops may use it afresh.
      Depth = freshDepthOf(M, A, *Depth);
      ArrayId Own = giveEachItsOwn(M, A, *Depth);
      M.Arrays[Own].LocalTo = Depth;
    }
}

} // namespace facet
