// Runs an inner loop that ends on data in all lanes at once:
//
//   for i: while (p(x[i])) x[i] = f(x[i])
//   =>  live = p(x); do { x = f(x) where live; live &= p(x) } while (any live)
//
// Every block runs, in an order that puts it after its predecessors, under a
// mask of the lanes that would have reached it. An edge hands those lanes, and
// their values for the PHIs, to its target. Each lane so does just the source's
// operations, in the source's order.

#include "emit/Lockstep.h"

#include "detect/Operations.h"
#include "emit/Operations.h"
#include "emit/Prefetch.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace facet {
namespace {

class Lockstep {
public:
  Lockstep(Points &At, const Expr &Op, unsigned Member, ArrayRef<CallAt> Calls)
      : At(At), B(At.F.B), Member(Member),
        Fn(*At.F.Table.Operations[Op.Steps->front().Id]->getFunction()),
        Dominators(Fn), Loops(Dominators) {
    for (const ExprRef &E : Op.Operands)
      if (E->IsNominal && E->Kind == Expr::Index)
        Starts.push_back(E.get());
    for (const Expr &E : *Op.Steps)
      Steps[At.F.Table.Operations[E.Id]] = &E;
    for (const CallAt &C : Calls) {
      Vector &V = Vectors.emplace_back(C.P);
      for (auto [Formal, Actual] : zip(Fn.args(), C.Operands))
        V.Values[&Formal] = Actual;
      for (BasicBlock &Block : Fn)
        V.Slots[&Block] =
            At.F.variable(At.widen(!Block.isEntryBlock() ? B.getFalse()
                                   : C.Mask              ? C.Mask
                                                         : B.getTrue()));
      for (BasicBlock &Block : Fn)
        for (PHINode &Phi : Block.phis())
          if (!Loops.isLoopHeader(&Block))
            V.Slots[&Phi] =
                At.F.variable(At.widen(Constant::getNullValue(Phi.getType())));
    }
  }

  /// For each vector, all of the loop's results.
  std::vector<std::vector<Value *>> run() {
    ReversePostOrderTraversal<Function *> Order(&Fn);
    for (BasicBlock *Block : Order)
      if (!Loops.getLoopFor(Block))
        runBlock(*Block);
      else if (Loops.isLoopHeader(Block))
        runLoop(*Loops.getLoopFor(Block), Order);
    std::vector<std::vector<Value *>> Results(Vectors.size());
    for (auto [V, Own] : zip(Vectors, Results))
      for (PHINode &Phi : Fn.back().phis())
        Own.push_back(V.valueOf(&Phi));
    return Results;
  }

private:
  struct Vector {
    Point P;
    DenseMap<const Value *, Value *> Values;
    /// The lanes that wait for each block, and their values for each PHI.
    DenseMap<const Value *, AllocaInst *> Slots;
    /// The lanes in the current block.
    Value *Mask = nullptr;

    Value *valueOf(Value *V) const {
      return isa<Constant>(V) ? V : Values.at(V);
    }
  };

  /// Whether it is a counter that all lanes in the loop agree on.
  bool isShared(PHINode &Phi, const Vector &V) const {
    BinaryOperator *Next = nullptr;
    Value *First = nullptr, *Step = nullptr;
    auto IsScalar = [&](Value *X) {
      return Loops.getLoopFor(Phi.getParent())->isLoopInvariant(X) &&
             !isWide(V.valueOf(X));
    };
    return matchSimpleRecurrence(&Phi, Next, First, Step) &&
           Next->getOpcode() == Instruction::Add && IsScalar(First) &&
           IsScalar(Step);
  }

  Value *contentOf(AllocaInst *Slot) {
    return B.CreateLoad(Slot->getAllocatedType(), Slot);
  }

  void runLoop(const llvm::Loop &L,
               ReversePostOrderTraversal<Function *> &Order) {
    AllocaInst *Done = At.F.variable(B.getInt64(0));
    BasicBlock *Again = At.F.newBlock("lockstep");
    B.CreateBr(Again);
    B.SetInsertPoint(Again);
    Trips = contentOf(Done);
    B.CreateStore(B.CreateAdd(Trips, B.getInt64(1)), Done);
    for (BasicBlock *Block : Order)
      if (L.contains(Block))
        runBlock(*Block);
    Value *Waiting = nullptr;
    for (Vector &V : Vectors) {
      Value *Own = contentOf(V.Slots[L.getHeader()]);
      Waiting = Waiting ? B.CreateOr(Waiting, Own) : Own;
    }
    BasicBlock *After = At.F.newBlock();
    B.CreateCondBr(B.CreateOrReduce(Waiting), Again, After);
    B.SetInsertPoint(After);
  }

  void runBlock(BasicBlock &Block) {
    for (Vector &V : Vectors) {
      V.Mask = contentOf(V.Slots[&Block]);
      B.CreateStore(At.widen(B.getFalse()), V.Slots[&Block]);
      for (PHINode &Phi : Block.phis())
        V.Values[&Phi] = contentOf(V.Slots[&Phi]);
    }
    for (Instruction &I : Block)
      if (const Expr *Step = Steps.lookup(&I))
        runStep(*Step, I);
    if (auto *Branch = dyn_cast<BranchInst>(Block.getTerminator()))
      for (Vector &V : Vectors)
        for (unsigned Side : seq(Branch->getNumSuccessors()))
          follow(*Branch, Side, V);
  }

  void runStep(const Expr &Step, Instruction &I) {
    Value *When = At.F.Table.InLoops.lookup(&I);
    std::vector<CallAt> All;
    for (Vector &V : Vectors) {
      CallAt &Own =
          All.emplace_back(V.P, std::vector<Value *>(),
                           At.both(V.Mask, When ? V.valueOf(When) : nullptr));
      for (Value *Operand : operandsOf(I))
        Own.Operands.push_back(V.valueOf(Operand));
    }
    if (Step.Class == OpClass::Call) {
      for (auto [V, Result] : zip(Vectors, emitCalls(At, Step, Member, All)))
        V.Values[&I] = Result;
      return;
    }
    for (auto [V, Own] : zip(Vectors, All))
      if (isa<StoreInst>(I))
        store(I, V, At.widen(Own.Operands[0]), Own.Mask);
      else if (isa<LoadInst>(I))
        V.Values[&I] = load(I, V, Own.Mask);
      else
        V.Values[&I] =
            emitOperation(At, Step, Member, V.P, Own.Operands, Own.Mask);
  }

  /// The address of the first lane's cell, if the others follow it; else null.
  Value *startOfRow(Instruction &Access, const Vector &V) {
    auto It = At.F.Table.Walks.find(&Access);
    if (It == At.F.Table.Walks.end())
      return nullptr;
    const Walk &W = It->second;
    const Expr &Start = *Starts[W.Start];
    auto [Step, Rest] =
        At.splitLane(At.place(Start.Subscripts[0], Member, V.P));
    if (Step * 8 != Poly(getLoadStoreType(&Access)->getScalarSizeInBits()) ||
        Step.isZero() || any_of(make_first_range(W.Counters), [&](Value *Phi) {
          return isWide(V.valueOf(Phi));
        }))
      return nullptr;
    Value *Offset = At.scalar(Rest);
    if (!W.EachTrip.isZero())
      Offset = B.CreateAdd(Offset, B.CreateMul(Trips, At.scalar(W.EachTrip)));
    for (const auto &[Phi, Bytes] : W.Counters)
      Offset = B.CreateAdd(
          Offset, B.CreateMul(B.CreateSExt(V.valueOf(Phi), B.getInt64Ty()),
                              At.scalar(Bytes)));
    Value *First = B.CreatePtrAdd(At.F.Table.Inputs[Start.Id], Offset);
    // No prefetcher follows a column. The next tile will want the next lanes.
    prefetchLine(
        B, B.CreatePtrAdd(First, At.scalar(Step * At.Tile.Registers.lanes())));
    return First;
  }

  void store(Instruction &Pattern, const Vector &V, Value *Content,
             Value *Mask) {
    if (Value *First = startOfRow(Pattern, V))
      B.CreateMaskedStore(Content, First, Align(1), Mask);
    else
      B.CreateMaskedScatter(Content, At.widen(V.valueOf(Pattern.getOperand(1))),
                            Align(1), Mask);
  }

  Value *load(Instruction &Pattern, const Vector &V, Value *Mask) {
    Type *T = Pattern.getType(), *Wide = FixedVectorType::get(T, At.Length);
    if (Value *First = startOfRow(Pattern, V))
      return B.CreateMaskedLoad(Wide, First, Align(1), Mask,
                                Constant::getNullValue(Wide));
    Value *Address = V.valueOf(Pattern.getOperand(0));
    Address = At.select(isWide(Address) ? Mask : At.any(Mask), Address,
                        At.F.C.harmlessAddress());
    if (!isWide(Address))
      return B.CreateAlignedLoad(T, Address, Align(1));
    Value *All = PoisonValue::get(Wide);
    for (unsigned N : seq(At.Length))
      All = B.CreateInsertElement(
          All, B.CreateAlignedLoad(T, At.lane(Address, N), Align(1)), N);
    return All;
  }

  void follow(BranchInst &Branch, unsigned Side, Vector &V) {
    Value *Taken = V.Mask;
    if (Branch.isConditional()) {
      Value *Test = B.CreateFreeze(V.valueOf(Branch.getCondition()));
      Taken = B.CreateAnd(Taken, At.widen(Side ? B.CreateNot(Test) : Test));
    }
    BasicBlock *To = Branch.getSuccessor(Side);
    B.CreateStore(B.CreateOr(contentOf(V.Slots[To]), Taken), V.Slots[To]);
    for (PHINode &Phi : To->phis()) {
      Value *Own = V.valueOf(Phi.getIncomingValueForBlock(Branch.getParent()));
      if (!V.Slots.contains(&Phi))
        V.Slots[&Phi] = At.F.variable(isShared(Phi, V) ? Own : At.widen(Own));
      AllocaInst *Slot = V.Slots[&Phi];
      if (Slot->getAllocatedType()->isVectorTy())
        Own = At.widen(Own);
      // One edge enters a loop and one goes round, and no lane waits meanwhile.
      if (!Loops.isLoopHeader(To))
        Own = B.CreateSelect(Taken, Own, contentOf(Slot));
      B.CreateStore(Own, Slot);
    }
  }

  Points &At;
  IRBuilder<> &B;
  unsigned Member;
  Function &Fn;
  DominatorTree Dominators;
  LoopInfo Loops;
  DenseMap<const Instruction *, const Expr *> Steps;
  std::vector<const Expr *> Starts;
  std::vector<Vector> Vectors;
  /// Those that the current loop has finished.
  Value *Trips = nullptr;
};

} // namespace

std::vector<Value *> runInLockstep(Points &At, const Expr &Loop,
                                   unsigned Member, ArrayRef<CallAt> Calls) {
  auto KeyOf = [&](const CallAt &C, unsigned Result) {
    std::vector<Value *> Key = C.Operands;
    Key.insert(Key.end(),
               {C.Mask, At.F.B.getInt32(Result), At.F.B.getInt32(C.P.Copy),
                At.F.B.getInt32(C.P.Vector)});
    return Key;
  };
  auto Tag = reinterpret_cast<uintptr_t>(Loop.Steps.get());
  BasicBlock &End = cast<CallInst>(At.F.Table.Operations[Loop.Id])
                        ->getCalledFunction()
                        ->back();
  auto *Returned = dyn_cast<PHINode>(End.getTerminator()->getOperand(0));
  unsigned Wanted =
      Returned ? std::distance(End.begin(), Returned->getIterator()) : 0;
  if (!all_of(Calls, [&](const CallAt &C) {
        return At.isDone(Tag, KeyOf(C, Wanted));
      })) {
    // Lanes that have left the loop go on with any values.
    SaveAndRestore Spares(At.SparesRepeatOthers, false);
    for (auto [C, All] : zip(Calls, Lockstep(At, Loop, Member, Calls).run()))
      for (auto [N, V] : enumerate(All))
        At.once(Tag, KeyOf(C, N), [&](IRBuilder<> &) { return V; });
  }
  std::vector<Value *> Results;
  for (const CallAt &C : Calls)
    Results.push_back(At.once(Tag, KeyOf(C, Wanted),
                              [](IRBuilder<> &B) { return B.getInt32(0); }));
  return Results;
}

} // namespace facet
