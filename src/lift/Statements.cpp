// Cuts the clone's instructions into statements. A statement is one store with
// the tree of operations that it needs. A value gets a scalar, and a statement
// that sets it, if it is
//   - a PHI, other than a counter: each incoming block sets a second scalar,
//     which the PHI's block copies;
//   - a load that a store might overwrite before its use;
//   - needed by several statements or in another block, and not trivial;
//   - a call that may set errno, or an opaque loop, which must run exactly
//   once;
//   - needed on the far side of a cut that the user's granularity makes.
// Where that granularity is coarser, its statements become units that the
// scheduler keeps together.

#include "detect/Instructions.h"
#include "lift/Expressions.h"
#include "lift/Partition.h"

#include "detect/Operations.h"
#include "support/Refusal.h"

#include "llvm/IR/Operator.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostStatements = 400;
/// The most operations that are repeated at each use, rather than kept.
constexpr unsigned MostRepeated = 6;
/// The position of a use that lies in another block.
constexpr unsigned Elsewhere = ~0U;

class Builder {
public:
  explicit Builder(Lifter &L)
      : L(L), M(L.M), Placed(L.Placed), When(L.When), C(L.C), Values(L.Values) {
    for (Domains::Block &B : L.Blocks.Blocks)
      if (!L.Branches.around(B.Source))
        Blocks.push_back(&B);
  }

  std::vector<BasicBlock *> run() {
    for (Domains::Block *B : Blocks)
      for (auto [N, I] : enumerate(*B->Source))
        Position[&I] = N;
    findLive();
    for (Domains::Block *B : Blocks) {
      findUnits(*B->Source);
      for (Instruction &I : *B->Source)
        if (Live.contains(&I))
          weigh(I);
    }
    for (Domains::Block *B : reverse(Blocks))
      for (Instruction &I : reverse(*B->Source))
        if (Live.contains(&I))
          decide(I);
    for (Domains::Block *B : Blocks)
      emitBlock(*B);
    for (Instruction *Source : L.Scanned) {
      Domains::Block &B = *L.Blocks.find(Source->getParent());
      M.Scans.push_back(
          {B.Iterations, Expressions(L, B, ScalarTable()).of(Source)});
    }
    return std::move(BlockOf);
  }

private:
  bool isCarried(Instruction &I) {
    auto *Phi = dyn_cast<PHINode>(&I);
    return Phi && !Values.isInduction(*Phi);
  }

  void addAtoms(const Poly &P, SmallVectorImpl<Value *> &Out) const {
    for (Symbol S : P.symbols())
      if (S.Kind == Symbol::Atom)
        Out.push_back(Values.atom(S).Source);
  }

  /// The instructions of the body whose values the instruction's Expr needs.
  SmallVector<Instruction *> operandsOf(Instruction &I) {
    SmallVector<Value *> All{When.lookup(&I)};
    if (auto It = Placed.find(&I); It != Placed.end()) {
      for (const Poly &P : It->second.Subscripts)
        addAtoms(P, All);
      if (isa<StoreInst>(I))
        All.push_back(I.getOperand(0));
    } else if (isa<PHINode>(I) && !isCarried(I)) {
      addAtoms(Values.formOf(&I).Value, All);
    } else {
      append_range(All, I.operand_values());
    }
    SmallVector<Instruction *> Result;
    for (Value *V : All)
      if (V && !C.isInvariant(V))
        Result.push_back(cast<Instruction>(V));
    return Result;
  }

  /// LLVM keeps every step of an unrolled "+=" in memory, for fear of overlap.
  bool isDeadStore(Instruction &Store) const {
    if (!isa<StoreInst>(Store))
      return false;
    // Its value must still raise what it raises.
    if (auto *Content = dyn_cast<Instruction>(Store.getOperand(0));
        Content && Content->hasOneUse() && mayRaise(*Content))
      return false;
    const Placement &Mine = Placed.at(&Store);
    for (Instruction *I = Store.getNextNode(); I; I = I->getNextNode()) {
      auto It = Placed.find(I);
      if (It == Placed.end() || It->second.Array != Mine.Array)
        continue;
      if (isa<LoadInst>(I) && !It->second.Cells.is_disjoint(Mine.Cells))
        return false;
      if (isa<StoreInst>(I) && !When.contains(I) &&
          It->second.Subscripts == Mine.Subscripts &&
          getLoadStoreType(I) == getLoadStoreType(&Store))
        return true;
    }
    return false;
  }

  void findLive() {
    std::vector<Instruction *> Work;
    for (Domains::Block *B : Blocks)
      for (Instruction &I : *B->Source)
        if (isDeadStore(I))
          M.Arrays[Placed.at(&I).Array].LacksDeadStores = true;
        else if (I.mayWriteToMemory())
          Work.push_back(&I);
    while (!Work.empty()) {
      Instruction *I = Work.back();
      Work.pop_back();
      if (!Live.insert(I).second)
        continue;
      append_range(Work, operandsOf(*I));
      if (isCarried(*I))
        for (auto [From, V] :
             zip(cast<PHINode>(I)->blocks(), I->operand_values()))
          if (!C.isInvariant(V))
            noteUse(*cast<Instruction>(V), From, From->size() + Live.size());
    }
  }

  /// Operand trees are what this file builds anyway, so they need no units.
  void findUnits(BasicBlock &Block) {
    bool IsByTree = L.Opts.StmtGranularity == OperandTree;
    std::vector<Step> Steps;
    for (Instruction &I : Block)
      if (Live.contains(&I) && (!isa<PHINode>(I) || isCarried(I)))
        Steps.push_back({&I});
    for (const std::vector<Step> &Members :
         partition(Block, Steps, IsByTree ? PerBlock : L.Opts.StmtGranularity,
                   [&](Instruction &A, Instruction &B) {
                     return L.conflict(A, B);
                   })) {
      ++Units;
      for (const Step &S : Members)
        UnitOf[S.Inst] = Units;
    }
    for (const Step &S : Steps)
      for (Instruction *Operand : operandsOf(*S.Inst))
        if (Operand->getParent() == &Block && !isa<PHINode>(S.Inst) &&
            UnitOf.lookup(Operand) != UnitOf[S.Inst])
          CrossesUnits.insert(Operand);
    if (IsByTree)
      UnitOf.clear();
  }

  /// Counts the operations that repeating the value would take. One that may
  /// differ from place to place cannot be repeated.
  void weigh(Instruction &I) {
    OpClass Class = isa<PHINode, LoadInst>(I) ? OpClass::Free : classOf(I);
    unsigned Sum = Class != OpClass::Free && !isa<CastInst>(I);
    if (isCarried(I) || Class >= OpClass::Divide ||
        (isa<LoadInst>(I) && M.Arrays[Placed.at(&I).Array].IsStoredTo))
      Sum = MostRepeated + 1;
    else
      for (Instruction *Operand : operandsOf(I))
        Sum += Weight.lookup(Operand);
    // A gate that tests only counters is computed outside the loops that it
    // guards, and a test of an edge vanishes from the interior.
    if ((!C.Gates.empty() || !L.WithinEdges.empty()) &&
        I.getType()->isIntegerTy() && Class < OpClass::Divide &&
        !isa<LoadInst>(I) && !isCarried(I) &&
        all_of(
            operandsOf(I),
            [&](Instruction *X) { return OfCounters.contains(X); })) {
      OfCounters.insert(&I);
      Sum = 0;
    }
    Weight[&I] = std::min(Sum, MostRepeated + 1);
  }

  /// Records that a statement at this position of the block computes I.
  void noteUse(Instruction &I, const BasicBlock *Block, unsigned At) {
    UsedAt[&I].insert(Block == I.getParent() ? At : Elsewhere);
  }

  bool isOverwritten(Instruction &Load, unsigned Until) {
    const Placement &Read = Placed.at(&Load);
    if (!M.Arrays[Read.Array].IsStoredTo)
      return false;
    if (Until == Elsewhere)
      return true;
    for (Instruction *I = &Load; I && Position[I] < Until; I = I->getNextNode())
      if (isa<StoreInst>(I) && Live.contains(I) &&
          Placed.at(I).Array == Read.Array &&
          !Placed.at(I).Cells.is_disjoint(Read.Cells))
        return true;
    return false;
  }

  void decide(Instruction &I) {
    std::set<unsigned> Uses = UsedAt[&I];
    bool IsShared = Uses.size() > 1 || Uses.contains(Elsewhere);
    bool Keep = false;
    if (isa<PHINode>(I))
      Keep = isCarried(I);
    else if (isa<LoadInst>(I))
      Keep = !Uses.empty() && isOverwritten(I, *Uses.rbegin());
    else if (!isa<StoreInst>(I))
      Keep = I.mayWriteToMemory() || (IsShared && Weight[&I] > MostRepeated);
    Keep |= !isa<PHINode>(I) && CrossesUnits.contains(&I);
    if (Keep)
      Scalars[&I] = newScalar(I);
    if (Keep && isa<PHINode>(I)) {
      Incoming[&I] = newScalar(I);
      return;
    }
    if (Keep || isa<StoreInst>(I))
      Uses = {Position[&I]};
    for (Instruction *Operand : operandsOf(I))
      for (unsigned At : Uses)
        noteUse(*Operand, I.getParent(), At);
  }

  ArrayId newScalar(Instruction &I) {
    M.Arrays.push_back({"t" + std::to_string(M.Arrays.size()), Array::Temporary,
                        typeOf(&I, C).bytes()});
    return M.Arrays.size() - 1;
  }

  void add(ExprRef Target, ExprRef Value, unsigned Unit) {
    if (M.Statements.size() == MostStatements)
      throw Refusal{Why::TooLarge, "too many statements"};
    M.Statements.push_back(
        {Current->Iterations, Order, std::move(Target), std::move(Value)});
    std::vector<unsigned> &Lines = M.Statements.back().Lines;
    for (Loop *Around = C.Loops.getLoopFor(Current->Source); Around;
         Around = Around->getParentLoop()) {
      DebugLoc Test =
          inUsersCode(Around->getLoopLatch()->getTerminator()->getDebugLoc());
      Lines.insert(Lines.begin(), Test ? Test.getLine() : 0);
    }
    M.Statements.back().Nest = std::max(NestsOpened, 1U) - 1;
    M.Statements.back().Unit = Unit;
    BlockOf.push_back(Current->Source);
    ++Order.back();
  }

  void emitBlock(Domains::Block &B) {
    Current = &B;
    Expressions Exprs(L, B, Scalars);
    bool Opens = C.Loops.isLoopHeader(B.Source);
    while (Order.size() > B.Iterations.tuple_dim() + 1 - Opens) {
      Order.pop_back();
      ++Order.back();
    }
    NestsOpened += Opens && Order.size() == 1;
    if (Opens)
      Order.push_back(0);
    for (Instruction &I : *B.Source) {
      unsigned Unit = UnitOf.lookup(&I);
      // Nominal stores before and after an opaque loop keep its real ones in
      // order.
      auto Fence = [&] {
        if (L.Calls.contains(&I))
          for (const ExprRef &Cell :
               Exprs.nominalCells(*L.Calls.at(&I).Source, true))
            add(Cell, Exprs.of(ConstantInt::getFalse(I.getContext())), Unit);
      };
      Fence();
      if (isa<StoreInst>(I) && Live.contains(&I))
        add(Exprs.define(I), Exprs.of(I.getOperand(0)), Unit);
      else if (Incoming.contains(&I))
        add(Exprs.of(&I), Exprs.scalar(Incoming[&I], &I), Unit);
      else if (Scalars.contains(&I))
        add(Exprs.of(&I), Exprs.define(I), Unit);
      Fence();
    }
    for (BasicBlock *Next : successors(B.Source))
      for (PHINode &Phi : Next->phis())
        if (Incoming.contains(&Phi))
          add(Exprs.scalar(Incoming[&Phi], &Phi),
              Exprs.of(Phi.getIncomingValueForBlock(B.Source)), 0);
  }

  Lifter &L;
  Model &M;
  const decltype(Lifter::Placed) &Placed;
  const Predicates &When;
  const Clone &C;
  Symbolic &Values;
  /// Those outside the opaque spans.
  std::vector<Domains::Block *> Blocks;

  DenseMap<const Instruction *, unsigned> UnitOf;
  SmallPtrSet<const Instruction *, 8> CrossesUnits;
  unsigned Units = 0;
  DenseMap<const Instruction *, unsigned> Position, Weight;
  SmallPtrSet<const Instruction *, 32> Live, OfCounters;
  DenseMap<const Instruction *, std::set<unsigned>> UsedAt;
  ScalarTable Scalars, Incoming;

  Domains::Block *Current = nullptr;
  std::vector<unsigned> Order{0};
  unsigned NestsOpened = 0;

  std::vector<BasicBlock *> BlockOf;
};

} // namespace

std::vector<BasicBlock *> liftStatements(Lifter &L) { return Builder(L).run(); }

} // namespace facet
