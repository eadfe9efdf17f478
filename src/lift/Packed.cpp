// Finds the triangles whose rows lie end to end. Each becomes an array with
// rows of its own, as if a table held their addresses:
//
//   a[j * (j + 1) / 2 + i]   =>   a[j][i], with row j at j * (j + 1) / 2
//
// Any split of an offset into a row's start and a column gives the same
// address. The guard checks that the rows do not overlap.

#include "lift/Paths.h"

using namespace llvm;

namespace facet {
namespace {

struct Candidate {
  Instruction *Access;
  Domains::Block *Block;
  Form Address;
  std::optional<Symbolic::Parabola> Offset;
};

/// The loop's counter as the source has it, which may start at an outer one.
Poly variableOf(const Loop &Of, Symbolic &Values) {
  Symbol Count = counter(Of.getLoopDepth() - 1);
  for (PHINode &Phi : Of.getHeader()->phis()) {
    if (!Phi.getType()->isIntegerTy())
      continue;
    Poly Moving = Values.formOf(&Phi).Value;
    if (Moving.isAffine() && !Moving.has(Symbol::Atom) &&
        std::abs(Moving.coefficient(Count)) == 1)
      return Moving.termsWith(Symbol::Counter) * Moving.coefficient(Count);
  }
  return Count;
}

/// The start of the row. With an even factor, it is exact modulo 2^64.
Poly startOf(const Symbolic::Parabola &P, const Poly &Row) {
  return ((Row - 1) * (P.Factor / 2) + P.Slope) * Row;
}

/// The rows in which this access's column is its loop's variable.
Symbolic::Parabola rowsOf(const Candidate &Main, Lifter &L) {
  Poly Offset = Main.Address.Value;
  for (const Loop *In = L.C.Loops.getLoopFor(Main.Block->Source);
       !Main.Offset->Row.has(counter(In->getLoopDepth() - 1));
       In = In->getParentLoop())
    Offset -= Offset.factorOf(counter(In->getLoopDepth() - 1)) *
              variableOf(*In, L.Values);
  return L.Values.parabolaOf(Offset).value();
}

bool isPacked(const Candidate &C, const Candidate &First, Lifter &L) {
  return C.Offset && C.Offset->Factor % 2 == 0 &&
         C.Offset->Factor == First.Offset->Factor &&
         !getLoadStoreType(C.Access)->isPointerTy() &&
         !L.Branches.around(C.Block->Source) &&
         all_of(C.Address.Needs, [&](const Need &N) {
           std::optional<Symbolic::Parabola> P = L.Values.parabolaOf(N.Value);
           return P ? P->Slope.isAffine() : !N.Value.has(Symbol::Atom);
         });
}

} // namespace

DenseMap<Instruction *, Path> findPackedPaths(Lifter &L) {
  MapVector<Value *, std::vector<Candidate>> ByBase;
  for (Domains::Block &B : L.Blocks.Blocks)
    for (Instruction &I : *B.Source)
      if (Value *Address = getLoadStorePointerOperand(&I);
          Address && L.C.MayReshape) {
        Form F = L.Values.isKnown(Address) ? L.Values.formOf(Address)
                                           : L.Values.quadraticFormOf(Address);
        if (F.Base && L.C.isInvariant(F.Base))
          ByBase[F.Base].push_back({&I, &B, F, L.Values.parabolaOf(F.Value)});
      }
  DenseMap<Instruction *, Path> Paths;
  for (auto &[Base, All] : ByBase) {
    if (!all_of(All,
                [&](const Candidate &C) { return isPacked(C, All[0], L); }))
      continue;
    auto DepthOf = [](const Candidate &C) {
      return C.Block->Iterations.tuple_dim();
    };
    Symbolic::Parabola Rows =
        rowsOf(*std::ranges::max_element(All, {}, DepthOf), L);
    for (const Candidate &C : All) {
      const Symbolic::Parabola &P = *C.Offset;
      Poly Column = startOf(P, P.Row) + P.Rest - startOf(Rows, P.Row);
      Paths[C.Access] = {
          C.Access, C.Block, Base, {P.Row, Column}, startOf(Rows, counter(0))};
      C.Block->Needs.insert(C.Address.Needs.begin(), C.Address.Needs.end());
    }
  }
  return Paths;
}

} // namespace facet
