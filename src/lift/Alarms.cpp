// With alarms in place of its exits, a nest runs on past the point at which the
// source stops. These are the nests for which that is safe, and likely to pay.

#include "lift/Lifter.h"

using namespace llvm;

namespace facet {
namespace {

/// Wrong values must lead to no wrong address, and the cells that a draft gives
/// back must be known beforehand.
bool suitsDraft(const Model &M) {
  for (const Statement &S : M.Statements)
    for (const ExprRef &E : S.accesses())
      if (!E->Operands.empty() || E->IsNominal ||
          (E == S.Target && E->When && M.Arrays[E->Id].Kind == Array::Memory))
        return false;
  return all_of(M.Arrays, [](const Array &A) {
    return !A.HasUnknownExtent && A.Tables.size() <= 1 &&
           (A.Tables.empty() || A.Tables[0].RowStart.isZero());
  });
}

/// The draft is copied twice, so each cell must see a loop's worth of work. And
/// a loop that sweeps the same cells again and again is meant to end on its
/// test, as when it has converged.
bool isLikelyToFinish(const Model &M) {
  bool Advances = false;
  for (const Statement &S : M.Statements)
    for (const ExprRef &E : S.accesses()) {
      if (rankOf(E->Subscripts) >= M.depth())
        return false;
      Advances |= S.depth() == M.depth() &&
                  any_of(E->Subscripts,
                         [](const Poly &P) { return P.has(counter(0)); });
    }
  return Advances;
}

} // namespace

void liftAlarms(Lifter &L) {
  if (!L.C.FirstAlarm)
    return;
  if (!L.Branches.Opaque.empty() || !L.Table.Gates.empty() ||
      !suitsDraft(L.M) || !isLikelyToFinish(L.M))
    throw *L.C.FirstAlarm;
  for (auto [Id, A] : enumerate(L.M.Arrays))
    if (A.Kind == Array::Memory && !A.LocalTo) {
      if (A.Tables.empty())
        L.Table.Speculated.insert(Id);
      else
        probeTableOf(L, Id);
    }
}

} // namespace facet
