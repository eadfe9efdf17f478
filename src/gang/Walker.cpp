// The body's blocks are laid out in one line, nested as their dominator tree:
//
//   if (c) A else B; C     =>     if (any(c)) A; if (any(!c)) B; C
//
// Each block runs if some lane has reached it, and an edge hands its lanes and
// their values for the PHIs to its target. So each lane does the source's
// operations in the source's order, and a uniform branch stays a plain test.

#include "gang/Walker.h"

#include "emit/Operations.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace facet {

void Walker::need(Value *V) {
  for (SmallVector<Value *> Work{V}; !Work.empty();)
    if (auto *I = dyn_cast<Instruction>(Work.pop_back_val());
        I && G.Values.L.contains(I) && Needed.insert(I).second &&
        !(isa<PHINode>(I) && I->getParent() == G.Values.L.getHeader())) {
      append_range(Work, I->operand_values());
      if (Value *Chosen = G.C.When.lookup(I); Chosen && Lanes > 1)
        Work.push_back(Chosen);
    }
}

Value *Walker::valueOf(Value *V) const {
  return G.C.isInvariant(V) ? V : Values.at(V);
}

Value *Walker::extended(Value *V) {
  return V->getType()->isPointerTy() ? valueOf(V)
                                     : B.CreateSExt(valueOf(V), B.getInt64Ty());
}

Value *Walker::splat(Value *V) {
  return isWide(V) ? V : B.CreateVectorSplat(Lanes, V);
}

Value *Walker::any(Value *Mask) {
  return isWide(Mask) ? B.CreateOrReduce(Mask) : Mask;
}

Value *Walker::contentOf(const Value *Key) {
  AllocaInst *Slot = Slots.at(Key);
  return B.CreateLoad(Slot->getAllocatedType(), Slot);
}

bool Walker::hasMask(const BasicBlock &Block) const {
  return Lanes > 1 && G.Values.isMasked(&Block);
}

void Walker::runLinear(Instruction &I) {
  Value *&Result = Values[&I] = nullptr;
  if (isa<GetElementPtrInst>(I)) {
    Result = copyOf(B, I, map_to_vector(I.operand_values(), [&](Value *V) {
                      return valueOf(V);
                    }));
  } else if (isa<SelectInst>(I)) {
    Result = B.CreateSelect(valueOf(I.getOperand(0)), extended(I.getOperand(1)),
                            extended(I.getOperand(2)));
  } else if (std::optional<Extension> E = extensionOf(I)) {
    Result =
        E->Shift ? B.CreateShl(extended(E->Of), E->Shift) : extended(E->Of);
  } else if (isa<BinaryOperator>(I)) {
    Result = B.CreateBinOp(
        I.getOpcode() == Instruction::Or ? Instruction::Add
                                         : cast<BinaryOperator>(I).getOpcode(),
        extended(I.getOperand(0)), extended(I.getOperand(1)));
  } else {
    Result = extended(I.getOperand(0));
    Result = isa<FreezeInst>(I) ? B.CreateFreeze(Result) : Result;
  }
}

void Walker::runCut(Instruction &Test) {
  auto Side = [&](unsigned N) {
    return B.CreateTrunc(valueOf(Test.getOperand(N)),
                         Test.getOperand(N)->getType());
  };
  Value *X = Side(0), *Y = Side(1);
  Values[&Test] = B.CreateICmp(cast<ICmpInst>(Test).getPredicate(), X, Y);
}

void Walker::walk(Value *Iteration) {
  llvm::Loop &L = G.Values.L;
  Children.clear();
  Slots.clear();
  for (BasicBlock *Block : G.Values.Blocks) {
    if (Value *Test = testOf(*Block->getTerminator(), G.Values);
        Lanes == 1 && Test && !G.Values.varies(Test))
      need(Test);
    if (Block == L.getHeader())
      continue;
    BasicBlock *Parent = G.C.Dominators[Block]->getIDom()->getBlock();
    while (!G.C.Loops.getLoopFor(Parent)->contains(Block))
      Parent = G.C.Loops.getLoopFor(Parent)->getLoopPreheader();
    Children[Parent].push_back(Block);
  }
  for (PHINode &Phi : L.getHeader()->phis()) {
    Value *First = Phi.getIncomingValueForBlock(L.getLoopPreheader());
    if (G.Values.Counters.contains(&Phi)) {
      Value *Distance =
          B.CreateMul(Iteration, F.valueOf(G.Values.of(&Phi).Step));
      First = Phi.getType()->isPointerTy()
                  ? B.CreatePtrAdd(First, Distance)
                  : B.CreateAdd(extended(First), Distance);
    }
    Values.try_emplace(&Phi, First);
  }
  visit(*L.getHeader(), nullptr);
}

/// Whether every path from the parent meets the block before it ends the
/// iteration of a loop around.
bool Walker::isSureAfter(BasicBlock &Parent, BasicBlock &Block) const {
  SmallSetVector<BasicBlock *, 16> Reached;
  Reached.insert(&Parent);
  for (unsigned N = 0; N < Reached.size(); ++N)
    for (BasicBlock *Next : successors(Reached[N])) {
      if (G.Values.L.isLoopLatch(Reached[N]) ||
          (G.C.Loops.isLoopHeader(Next) &&
           G.C.Loops.getLoopFor(Next)->contains(&Parent)))
        return false;
      if (Next != &Block)
        Reached.insert(Next);
    }
  return true;
}

void Walker::visit(BasicBlock &Block, Value *Mask) {
  std::vector<BasicBlock *> Below = Children.lookup(&Block);
  for (BasicBlock *Child : Below) {
    if (G.C.Loops.isLoopHeader(Child) || !isSureAfter(Block, *Child))
      Slots[Child] = F.variable(
          hasMask(*Child) && (!G.C.Loops.isLoopHeader(Child) ||
                              G.Values.diverges(G.C.Loops.getLoopFor(Child)))
              ? splat(B.getFalse())
              : B.getFalse());
    for (PHINode &Phi : Child->phis())
      if (Needed.contains(&Phi)) {
        LaneShape::Kinds Kind = G.Values.of(&Phi).Kind;
        // Poison may end as a signalling NaN, which raises under any mask.
        Value *None = Constant::getNullValue(
            Kind == LaneShape::Linear && Phi.getType()->isIntegerTy()
                ? B.getInt64Ty()
                : Phi.getType());
        Slots[&Phi] =
            F.variable(Kind == LaneShape::Varying ? splat(None) : None);
      }
  }
  for (PHINode &Phi : Block.phis())
    if (Slots.contains(&Phi))
      Values[&Phi] = contentOf(&Phi);
  runBlock(Block, Mask);
  if (auto *Branch = cast<BranchInst>(Block.getTerminator());
      !G.Values.L.isLoopLatch(&Block))
    for (unsigned Side : seq(Branch->getNumSuccessors()))
      follow(*Branch, Side, Mask);
  for (BasicBlock *Child : Below)
    enter(*Child, Mask);
}

void Walker::enter(BasicBlock &Block, Value *ParentsMask) {
  if (G.C.Loops.isLoopHeader(&Block))
    return runLoop(Block, ParentsMask);
  if (!Slots.contains(&Block))
    return visit(Block, hasMask(Block) ? ParentsMask : nullptr);
  Value *Waiting = contentOf(&Block);
  F.ifThen(any(Waiting),
           [&] { visit(Block, hasMask(Block) ? Waiting : nullptr); });
}

bool Walker::knows(const Value *V) const {
  return Needed.contains(V) || G.C.isInvariant(V);
}

/// Its lanes go on to every exit.
void Walker::skipLoop(const llvm::Loop &L, Value *Mask) {
  Value *Waiting = contentOf(L.getHeader());
  if (Mask)
    Waiting = B.CreateAnd(Mask, splat(Waiting));
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    if (AllocaInst *Slot = Slots.lookup(Exit))
      B.CreateStore(B.CreateOr(Slot->getAllocatedType()->isVectorTy()
                                   ? splat(Waiting)
                                   : any(Waiting),
                               contentOf(Exit)),
                    Slot);
}

void Walker::runLoop(BasicBlock &Header, Value *Mask) {
  bool Diverges = G.Values.diverges(G.C.Loops.getLoopFor(&Header));
  // Such a loop touches the same cells in each trip.
  if (Diverges && Lanes == 1)
    return visit(Header, nullptr);
  if (skips(*G.C.Loops.getLoopFor(&Header)))
    return skipLoop(*G.C.Loops.getLoopFor(&Header), Mask);
  BasicBlock *Again = F.newBlock("inner");
  B.CreateBr(Again);
  B.SetInsertPoint(Again);
  Value *Waiting = contentOf(&Header);
  B.CreateStore(Constant::getNullValue(Waiting->getType()), Slots[&Header]);
  visit(Header, Diverges ? Waiting : Mask);
  Value *Repeats = B.CreateAnd(any(contentOf(&Header)), mayRepeat());
  BasicBlock *After = F.newBlock();
  markFinished(B.CreateCondBr(Repeats, Again, After));
  B.SetInsertPoint(After);
}

void Walker::follow(BranchInst &Branch, unsigned Side, Value *Mask) {
  BasicBlock &To = *Branch.getSuccessor(Side);
  Value *Test = B.getTrue();
  if (Branch.isConditional() && knows(Branch.getCondition())) {
    // Both sides must see the same choice for a poison condition.
    Value *&Frozen = Values.try_emplace(&Branch).first->second;
    if (Side == 0)
      Frozen = B.CreateFreeze(valueOf(Branch.getCondition()));
    Test = Side ? B.CreateNot(Frozen) : Frozen;
  }
  Value *Taken = Mask ? B.CreateAnd(Mask, splat(Test)) : Test;
  if (AllocaInst *Slot = Slots.lookup(&To)) {
    Value *Own = Slot->getAllocatedType()->isVectorTy() ? splat(Taken)
                 : isWide(Test)                         ? any(Taken)
                                                        : Test;
    B.CreateStore(B.CreateOr(Own, contentOf(&To)), Slot);
  }
  for (PHINode &Phi : To.phis()) {
    if (!Slots.contains(&Phi))
      continue;
    Value *Own = Phi.getIncomingValueForBlock(Branch.getParent());
    LaneShape::Kinds Kind = G.Values.of(&Phi).Kind;
    Own = Kind == LaneShape::Varying  ? splat(wideOf(Own))
          : Kind == LaneShape::Linear ? extended(Own)
                                      : valueOf(Own);
    // One edge enters a loop and one goes round, and no lane waits meanwhile.
    if (!G.C.Loops.isLoopHeader(&To))
      Own = B.CreateSelect(Kind == LaneShape::Varying ? Taken : Test, Own,
                           contentOf(&Phi));
    B.CreateStore(Own, Slots[&Phi]);
  }
}

} // namespace facet
