// A test that the model cannot hold as a set may still keep an access within
// its array, as the padding tests of a convolution with a run-time stride do:
//
//   y = s * i + k - pad;  if (0 <= y && y < h) ... a[y * w + x]
//
// The offset is w * y + x, so it lies from x to w * (h - 1) + x. Without that,
// the guard would find the array to overlap its neighbours.

#include "lift/Lifter.h"

using namespace llvm;

namespace facet {
namespace {

/// A bound on the offset in that direction, where all the tests are at least 0.
Poly boundOf(Poly Offset, int Direction, const std::vector<Poly> &Tests,
             std::set<Need> &Needs) {
  for (const Poly &Test : Tests) {
    std::vector<Symbol> Counters = Test.symbols();
    std::erase_if(Counters, [](Symbol S) { return S.Kind != Symbol::Counter; });
    if (Counters.empty())
      continue;
    Poly Times =
        Offset.factorOf(Counters[0]).quotient(Test.factorOf(Counters[0])) *
        -Direction;
    Poly Bound = Offset + Times * Test * Direction;
    if (Times.substitute([](Symbol) { return Poly(100); }).constant() > 0 &&
        none_of(Counters, [&](Symbol S) { return Bound.has(S); })) {
      Needs.insert({Times, 0});
      Offset = Bound;
    }
  }
  return Offset;
}

} // namespace

void narrowReach(Lifter &L) {
  for (auto [Id, A] : enumerate(L.M.Arrays)) {
    const std::vector<Instruction *> &Accesses = L.Accesses[Id];
    if (!A.Tables.empty() || none_of(Accesses, [&](Instruction *Access) {
          return L.When.contains(Access) && !L.WithinEdges.contains(Access);
        }))
      continue;
    std::vector<Reach> All;
    bool IsNarrower = false;
    for (Instruction *Access : Accesses) {
      Domains::Block &B = *L.Blocks.find(Access->getParent());
      Poly Offset =
          L.Values.formOf(getLoadStorePointerOperand(Access)).Value - A.Origin;
      if (Offset.has(Symbol::Atom) || B.Iterations.is_empty())
        break;
      std::set<Need> Needs;
      std::vector<Poly> Tests;
      if (Value *Runs = L.When.lookup(Access))
        L.Values.addImplied(Runs, true, Tests, Needs);
      Poly First = boundOf(Offset, -1, Tests, Needs),
           Last = boundOf(Offset, 1, Tests, Needs);
      if (First != Offset || Last != Offset) {
        IsNarrower = true;
        B.Needs.merge(Needs);
      }
      Last +=
          Access->getDataLayout().getTypeStoreSize(getLoadStoreType(Access)) -
          1;
      All.push_back({L.assumptionOf({First}, B.Iterations),
                     L.assumptionOf({Last}, B.Iterations)});
    }
    if (IsNarrower && All.size() == Accesses.size())
      L.Table.Reaches[Id] = std::move(All);
  }
}

} // namespace facet
