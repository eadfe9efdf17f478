// The guard reads tables before the nest runs, yet must read nothing that the
// source would not. So it visits them in the source's order, and stops at the
// first row that is too short, or whose cells include a bound or an index.

#include "lift/Expressions.h"

using namespace llvm;

namespace facet {
namespace {

void addVisit(Lifter &L, Instruction &At, ExprRef Value) {
  const isl::set &All = L.Blocks.find(At.getParent())->Iterations;
  if (All.is_empty())
    return;
  // { [the counters that it uses] -> [i] }
  isl::map Users = toMap(countersUsedBy(Value, All.tuple_dim()), All.space())
                       .intersect_domain(All)
                       .reverse();
  std::vector<unsigned> Order{
      L.Blocks.Index.lookup(At.getParent()) << 16U |
      unsigned(std::distance(At.getParent()->begin(), At.getIterator()))};
  for (Loop *Around = L.C.Loops.getLoopFor(At.getParent()); Around;
       Around = Around->getParentLoop())
    Order.insert(Order.begin(), L.Blocks.Index.lookup(Around->getHeader())
                                    << 16U);
  L.Table.Visits.push_back(
      {simplified(Users.lexmin().range()), std::move(Order), std::move(Value)});
}

} // namespace

std::vector<Poly> countersUsedBy(const ExprRef &Value, unsigned Depth) {
  std::vector<Poly> Used(Depth);
  forEachNode({Value}, [&](const ExprRef &E) {
    for (const Poly &P : E->Subscripts)
      for (Symbol X : P.symbols())
        if (X.Kind == Symbol::Counter)
          Used[X.Index] = X;
  });
  return Used;
}

void findVisits(Lifter &L) {
  ScalarTable None;
  for (Value *V : L.C.MustBeZero) {
    auto &Excess = *cast<Instruction>(V);
    addVisit(L, Excess,
             Expressions(L, *L.Blocks.find(Excess.getParent()), None).of(V));
  }
  // The temporaries, which come last, have no list of accesses.
  for (auto [Id, Accesses] : enumerate(L.Accesses)) {
    const Array &A = L.M.Arrays[Id];
    if (L.RowsInRange.contains(Id))
      continue;
    bool IsByData =
        !A.Tables.empty() && any_of(Accesses, [&](Instruction *Access) {
          return any_of(ArrayRef(L.Placed.at(Access).Subscripts)
                            .take_front(A.tableRank()),
                        [&](const Poly &Row) { return L.Values.hasData(Row); });
        });
    if (IsByData)
      L.Table.PickedByData.insert(Id);
    else if (A.Tables.empty() || !A.IsStoredTo ||
             none_of(L.M.Apart, [&](auto Pair) {
               return (&L.M.Arrays[Pair.first] == &A &&
                       L.Table.Steering.contains(Pair.second)) ||
                      (&L.M.Arrays[Pair.second] == &A &&
                       L.Table.Steering.contains(Pair.first));
             }))
      continue;
    std::set<std::pair<BasicBlock *, std::vector<Poly>>> Seen;
    for (Instruction *Access : Accesses)
      if (const Placement &Place = L.Placed.at(Access);
          (IsByData || isa<StoreInst>(Access)) &&
          Seen.emplace(
                  Access->getParent(),
                  ArrayRef(Place.Subscripts).take_front(A.tableRank()).vec())
              .second)
        addVisit(L, *Access,
                 Expressions(L, *L.Blocks.find(Access->getParent()), None)
                     .rowOf(Place));
  }
}

} // namespace facet
