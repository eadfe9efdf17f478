// A load under a predicate cannot be packed or kept in a register. In
//
//   for j: for l: for i: c[j][i] += b[j][l] * a[l][i] when b[j][l] != 0
//
// that would cost most of the gain. So a load loses its predicate if the source
// touches its cell in any case, or if many values of the predicate share it.
// The guard then checks that the memory can be read. Stores keep theirs.

#include "detect/Instructions.h"
#include "detect/Operations.h"
#include "lift/Expressions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

constexpr unsigned MostParts = 200;

/// What a condition is computed from.
struct Origin {
  Origin(Value *Condition, Lifter &L) {
    Parts.insert(Condition);
    for (unsigned N = 0; N < Parts.size() && !IsCarried; ++N) {
      if (L.C.isInvariant(Parts[N]))
        continue;
      auto *I = cast<Instruction>(Parts[N]);
      auto *Phi = dyn_cast<PHINode>(I);
      if (Value *Runs = L.When.lookup(I))
        Parts.insert(Runs);
      if (N == MostParts || (Phi && !L.Values.isInduction(*Phi)))
        IsCarried = true;
      else if (Phi)
        add(L.Values.formOf(I).Value, L);
      else if (auto It = L.Placed.find(I); It != L.Placed.end())
        for (const Poly &Subscript : It->second.Subscripts)
          add(Subscript, L);
      else
        Parts.insert_range(I->operand_values());
    }
  }

  void add(const Poly &P, Lifter &L) {
    for (Symbol S : P.symbols())
      if (S.Kind == Symbol::Counter)
        Counters.insert(S);
      else if (S.Kind == Symbol::Atom)
        Parts.insert(L.Values.atom(S).Source);
  }

  SmallSetVector<Value *, 16> Parts;
  std::set<Symbol> Counters;
  /// Whether it depends on earlier iterations, so that the lists are not whole.
  bool IsCarried = false;
};

/// Whether the guard can compute the condition before the nest runs, with no
/// fault or exception of its own. The nest may yet change what it reads.
bool canForesee(const Origin &O, Lifter &L) {
  bool IsStale = false, IsDelicate = false;
  for (Value *V : O.Parts) {
    if (L.C.isInvariant(V) || isa<PHINode>(V))
      continue;
    auto &I = *cast<Instruction>(V);
    if (auto It = L.Placed.find(&I); It != L.Placed.end()) {
      const Array &A = L.M.Arrays[It->second.Array];
      if (A.LocalTo || (!A.Tables.empty() && L.When.contains(&I)))
        return false;
      IsStale |= A.IsStoredTo;
      IsDelicate |= !It->second.IsExact;
    } else if (mayRaise(I) || !isSafeToSpeculativelyExecute(&I)) {
      if (L.When.contains(&I) || classOf(I) >= OpClass::Call ||
          I.mayWriteToMemory())
        return false;
      IsDelicate = true;
    }
  }
  // A stale value may also lead to a load that the source never makes.
  return !O.IsCarried &&
         !(IsStale && (IsDelicate || any_of(O.Parts, [&](Value *V) {
                         return isa<LoadInst>(V) &&
                                L.When.contains(cast<LoadInst>(V));
                       })));
}

class Speculator {
public:
  explicit Speculator(Lifter &L) : L(L) {}

  void run() {
    SmallVector<Instruction *> Freed;
    for (Instruction *Row : L.ProbedRows)
      probe(*Row);
    for (ArrayId Rows : L.RowsInRange)
      probeTableOf(L, Rows);
    for (auto [Id, Accesses] : enumerate(L.Accesses))
      for (Instruction *I : Accesses)
        if (I && isa<LoadInst>(I) && L.When.contains(I) && canFree(*I))
          Freed.push_back(I);
    for (Instruction *Load : Freed)
      L.C.When.erase(Load);
  }

private:
  isl::set cellsOf(Instruction &Access) {
    return L.Blocks.find(Access.getParent())
        ->Iterations.apply(L.Placed.at(&Access).Cells);
  }

  /// The pointer may be any, as the accesses to its row keep their predicates.
  void probe(Instruction &Row) {
    ArrayId Table = L.Placed.at(&Row).Array;
    const Array &A = L.M.Arrays[Table];
    auto IsExact = [&](Instruction *Each) { return L.Placed.at(Each).IsExact; };
    bool IsInRange = A.Tables.empty() || all_of(L.Accesses[Table], IsExact);
    if (A.HasUnknownExtent || !IsInRange || A.Tables.size() > 1 || A.LocalTo ||
        any_of(parametersOf(A.Touched),
               [](Symbol S) { return S.Kind == Symbol::Var; }))
      throw refusalAt(Row, Why::UnknownBase);
    if (isTouchedAnyway(Row))
      return;
    L.Table.Speculated.insert(Table);
    // The guard then reads the outer table before it has checked any length.
    if (!A.Tables.empty())
      probeTableOf(L, Table);
  }

  /// Whether the block touches the cell whichever way the predicate goes.
  bool hasTwin(Instruction &Load) {
    const Placement &Place = L.Placed.at(&Load);
    Value *Mine = L.When.lookup(&Load);
    return any_of(L.Accesses[Place.Array], [&](Instruction *Other) {
      Value *Theirs = L.When.lookup(Other);
      return Other->getParent() == Load.getParent() &&
             L.Placed.at(Other).Subscripts == Place.Subscripts &&
             getLoadStoreType(Other) == Load.getType() &&
             (!Theirs || match(Theirs, m_Not(m_Specific(Mine))) ||
              match(Mine, m_Not(m_Specific(Theirs))));
    });
  }

  bool isTouchedAnyway(Instruction &Load) {
    isl::set Left = cellsOf(Load);
    for (Instruction *Other : L.Accesses[L.Placed.at(&Load).Array])
      if (!L.When.contains(Other) && L.Placed.at(Other).IsExact &&
          !L.Branches.around(Other->getParent()))
        Left = Left.subtract(cellsOf(*Other));
    return Left.is_empty();
  }

  /// Whether the predicate changes along a loop in which the cell stays.
  bool isShared(Instruction &Load) {
    Origin O(L.When.lookup(&Load), L);
    return any_of(O.Counters, [&](Symbol S) {
      return none_of(L.Placed.at(&Load).Subscripts,
                     [&](const Poly &P) { return P.has(S); });
    });
  }

  bool canFree(Instruction &Load) {
    const Placement &Place = L.Placed.at(&Load);
    const Array &A = L.M.Arrays[Place.Array];
    if (!Place.IsExact)
      return false;
    // Its address may be known only where it runs.
    if (auto *Guarded = L.WithinEdges.find(&Load);
        Guarded != L.WithinEdges.end() && !A.LocalTo)
      return Guarded->second.Needs.empty() && hasTwin(Load);
    if (A.LocalTo || hasTwin(Load))
      return true;
    if (L.C.Gates.empty() || A.HasUnknownExtent)
      return false;
    if (isTouchedAnyway(Load))
      return true;
    // Without scratch memory, there may be no kernel to ask either.
    if (!A.Tables.empty() || L.Opts.ScratchLimit == 0 || !isShared(Load))
      return false;
    L.Table.Speculated.insert(Place.Array);
    return true;
  }

  Lifter &L;
};

} // namespace

void probeTableOf(Lifter &L, ArrayId Rows) {
  auto Table = find_if(L.M.Arrays, [&](const Array &A) {
    return A.Base == L.M.Arrays[Rows].Base && A.Tables.empty() &&
           !A.Strides.empty();
  });
  if (Table == L.M.Arrays.end() || Table->HasUnknownExtent || Table->LocalTo ||
      L.M.Arrays[Rows].HasUnknownExtent)
    throw refusalAt(*L.Accesses[Rows][0], Why::UnknownBase);
  L.Table.Speculated.insert(Table - L.M.Arrays.begin());
}

void liftGates(Lifter &L) {
  Speculator(L).run();
  unsigned Deepest = 0;
  for (const Domains::Block &B : L.Blocks.Blocks)
    if (!B.Iterations.is_empty())
      Deepest = std::max(Deepest, B.Iterations.tuple_dim());
  for (auto &[Header, Condition] : L.C.Gates) {
    Domains::Block *B = L.Blocks.find(Header);
    if (!B || B->Iterations.tuple_dim() < Deepest || B->Iterations.is_empty())
      continue;
    if (!canForesee(Origin(Condition, L), L))
      throw refusalAt(isa<Instruction>(Condition)
                          ? *cast<Instruction>(Condition)
                          : Header->back(),
                      Why::ConditionalLoop);
    L.Table.Gates.push_back(
        {B->Iterations, {}, Expressions(L, *B, ScalarTable()).of(Condition)});
  }
}

} // namespace facet
