// Cuts the clone's instructions into statements. A statement is one store with
// the tree of operations that it needs. A value gets a scalar, and a statement
// that sets it, if it is
//   - a PHI, other than a counter: each incoming block sets a second scalar,
//     which the PHI's block copies;
//   - a load that a store might overwrite before its use;
//   - needed by several statements or in another block, and not trivial;
//   - a call that may set errno, which must run exactly once.

#include "lift/Statements.h"

#include "lift/Operations.h"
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
  Builder(Model &M, Domains &Blocks, const Placements &Placed,
          const Predicates &When, const Clone &C, Symbolic &Values,
          SideTable &Table)
      : M(M), Blocks(Blocks), Placed(Placed), When(When), C(C), Values(Values),
        Table(Table) {}

  std::vector<BasicBlock *> run() {
    for (Domains::Block &B : Blocks.Blocks)
      for (auto [N, I] : enumerate(*B.Source))
        Position[&I] = N;
    findLive();
    for (Domains::Block &B : Blocks.Blocks)
      for (Instruction &I : *B.Source)
        if (Live.contains(&I))
          weigh(I);
    for (Domains::Block &B : reverse(Blocks.Blocks))
      for (Instruction &I : reverse(*B.Source))
        if (Live.contains(&I))
          decide(I);
    for (Domains::Block &B : Blocks.Blocks)
      emitBlock(B);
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
    for (Domains::Block &B : Blocks.Blocks)
      for (Instruction &I : *B.Source)
        if (I.mayWriteToMemory() && !isDeadStore(I))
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
                        typeOf(&I).bytes()});
    return M.Arrays.size() - 1;
  }

  ValueType typeOf(const Value *V) const {
    Type *T = V->getType();
    unsigned Bits = C.function().getDataLayout().getTypeSizeInBits(T);
    return {T->isPointerTy()   ? ValueType::Pointer
            : T->isIntegerTy() ? ValueType::Integer
                               : ValueType::Float,
            Bits};
  }

  /// Numbers the atoms of the node's subscripts from 0, as its operands.
  void bindAtoms(Expr &E) {
    std::vector<Symbol> Atoms;
    for (Poly &P : E.Subscripts)
      P = P.substitute([&](Symbol S) -> Poly {
        if (S.Kind != Symbol::Atom)
          return S;
        unsigned N = find(Atoms, S) - Atoms.begin();
        if (N == Atoms.size())
          Atoms.push_back(S);
        return Symbol{Symbol::Atom, N};
      });
    for (Symbol S : Atoms) {
      Symbolic::Atom A = Values.atom(S);
      ExprRef Value = exprOf(A.Source);
      if (Value->Type.Bits < 64) {
        // The cast is only a pattern for the emitter, and never runs here.
        auto *Cast = CastInst::CreateIntegerCast(
            PoisonValue::get(A.Source->getType()),
            Type::getInt64Ty(A.Source->getContext()), A.IsSigned, "",
            Current->Source->getTerminator()->getIterator());
        Value = std::make_shared<Expr>(
            Expr{Expr::Op, typeOf(Cast), Table.operation(Cast), {Value}});
      }
      E.Operands.push_back(Value);
    }
  }

  ExprRef scalar(ArrayId Id, const Value *V) const {
    return makeCell(Id, typeOf(V), {}, Current->Iterations);
  }

  ExprRef exprOf(Value *V) {
    if (!V)
      return nullptr;
    if (auto It = Built.find(V); It != Built.end())
      return It->second;
    ExprRef E;
    if (C.isInvariant(V))
      E = std::make_shared<Expr>(Expr{Expr::Input, typeOf(V), Table.input(V)});
    else if (auto It = Scalars.find(V); It != Scalars.end())
      E = scalar(It->second, V);
    else
      E = define(*cast<Instruction>(V));
    return Built[V] = E;
  }

  /// What the instruction computes or, for a store, where it goes.
  ExprRef define(Instruction &I) {
    auto E = std::make_shared<Expr>();
    E->Type = typeOf(isa<StoreInst>(I) ? I.getOperand(0) : &I);
    E->When = exprOf(When.lookup(&I));
    E->IsConditional = I.hasMetadata(ConditionalMark);
    if (auto It = Placed.find(&I); It != Placed.end()) {
      E->Kind = Expr::Cell;
      E->Id = It->second.Array;
      E->Subscripts = It->second.Subscripts;
      E->Cells = callIsl(isl_map_add_dims, It->second.Cells, isl_dim_in,
                         Current->Iterations.tuple_dim() -
                             It->second.Cells.domain_tuple_dim());
      E->Alignment = getLoadStoreAlignment(&I).value();
      bindAtoms(*E);
    } else if (isa<PHINode>(I)) {
      Form F = Values.formOf(&I);
      Current->Needs.merge(F.Needs);
      E->Kind = Expr::Index;
      E->Id = F.Base ? Table.input(F.Base) : 0;
      E->Subscripts = {F.Value};
      bindAtoms(*E);
    } else {
      E->Kind = Expr::Op;
      E->Id = Table.operation(&I);
      E->Class = classOf(I);
      E->SetsErrno = I.mayWriteToMemory();
      E->MayReorder = !isa<FPMathOperator>(I) || I.hasAllowReassoc();
      auto *Call = dyn_cast<CallInst>(&I);
      for (Value *Operand : Call ? Call->args() : I.operands())
        E->Operands.push_back(exprOf(Operand));
    }
    return E;
  }

  void add(ExprRef Target, ExprRef Value) {
    if (M.Statements.size() == MostStatements)
      throw Refusal{Why::TooLarge, "too many statements"};
    M.Statements.push_back(
        {Current->Iterations, Order, std::move(Target), std::move(Value)});
    std::vector<unsigned> &Lines = M.Statements.back().Lines;
    for (Loop *L = C.Loops.getLoopFor(Current->Source); L;
         L = L->getParentLoop()) {
      DebugLoc Test = L->getLoopLatch()->getTerminator()->getDebugLoc();
      Lines.insert(Lines.begin(), Test ? Test.getLine() : 0);
    }
    M.Statements.back().Nest = std::max(NestsOpened, 1U) - 1;
    BlockOf.push_back(Current->Source);
    ++Order.back();
  }

  void emitBlock(Domains::Block &B) {
    Current = &B;
    Built.clear();
    bool Opens = C.Loops.isLoopHeader(B.Source);
    while (Order.size() > B.Iterations.tuple_dim() + 1 - Opens) {
      Order.pop_back();
      ++Order.back();
    }
    NestsOpened += Opens && Order.size() == 1;
    if (Opens)
      Order.push_back(0);
    for (Instruction &I : *B.Source) {
      if (isa<StoreInst>(I) && Live.contains(&I))
        add(define(I), exprOf(I.getOperand(0)));
      else if (Incoming.contains(&I))
        add(exprOf(&I), scalar(Incoming[&I], &I));
      else if (Scalars.contains(&I))
        add(exprOf(&I), define(I));
    }
    for (BasicBlock *Next : successors(B.Source))
      for (PHINode &Phi : Next->phis())
        if (Incoming.contains(&Phi))
          add(scalar(Incoming[&Phi], &Phi),
              exprOf(Phi.getIncomingValueForBlock(B.Source)));
  }

  Model &M;
  Domains &Blocks;
  const Placements &Placed;
  const Predicates &When;
  const Clone &C;
  Symbolic &Values;
  SideTable &Table;

  DenseMap<const Instruction *, unsigned> Position, Weight;
  SmallPtrSet<const Instruction *, 32> Live;
  DenseMap<const Instruction *, std::set<unsigned>> UsedAt;
  DenseMap<const Value *, ArrayId> Scalars, Incoming;

  Domains::Block *Current = nullptr;
  std::vector<unsigned> Order{0};
  unsigned NestsOpened = 0;
  DenseMap<const Value *, ExprRef> Built;
  std::vector<BasicBlock *> BlockOf;
};

} // namespace

std::vector<BasicBlock *> liftStatements(Model &M, Domains &Blocks,
                                         const Placements &Placed,
                                         const Predicates &When, const Clone &C,
                                         Symbolic &Values, SideTable &Table) {
  return Builder(M, Blocks, Placed, When, C, Values, Table).run();
}

} // namespace facet
