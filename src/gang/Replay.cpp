// Each run of a block that has part of the tail adds an entry to the log: a
// vector of codes, then one for each input. A lane's code is twice the number
// of the block, and one more if the lane was idle. Codes of 0 end the log.
// Following its own codes, a lane takes the path of its iteration in the
// source.

#include "gang/Replay.h"

#include "emit/Operations.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;

namespace facet {

Replay::Replay(Frame &F, const Gang &G, Value *Log)
    : F(F), B(F.B), G(G), Lanes(F.P.Root.Registers.lanes()), Log(Log) {
  if (!Log)
    return;
  Cursor = F.variable(Log);
  BasicBlock *Before = G.Values.L.getLoopPreheader();
  for (BasicBlock *Block : G.Serial.Entries.keys())
    for (Instruction &I : *Block) {
      if (!G.Serial.has(&I) || isa<StoreInst>(I))
        continue;
      Value *None = Constant::getNullValue(I.getType());
      Latest[&I] = F.variable(None);
      if (auto *Phi = dyn_cast<PHINode>(&I))
        Brought[Phi] = F.variable(is_contained(Phi->blocks(), Before)
                                      ? Phi->getIncomingValueForBlock(Before)
                                      : None);
    }
}

Value *Replay::load(AllocaInst *Slot) const {
  return B.CreateLoad(Slot->getAllocatedType(), Slot);
}

Value *Replay::latest(Value *V) const { return load(Latest.at(V)); }

Type *Replay::cellOf(const Value *V) const {
  Type *T = V->getType();
  return T->isIntegerTy()
             ? B.getIntNTy(
                   F.function().getDataLayout().getTypeAllocSizeInBits(T))
             : T;
}

Value *Replay::advance(const Tail::Entry &E) {
  Value *Start = load(Cursor);
  B.CreateStore(B.CreateConstGEP1_32(B.getInt8Ty(), Start, E.Bytes * Lanes),
                Cursor);
  return Start;
}

void Replay::note(BasicBlock &Block, Value *Mask, Getter WideOf) {
  const auto *It = G.Serial.Entries.find(&Block);
  if (It == G.Serial.Entries.end())
    return;
  Value *Place = advance(It->second);
  auto Append = [&](Value *All) {
    B.CreateAlignedStore(All, Place, Align(1));
    Place = B.CreateConstGEP1_32(All->getType()->getScalarType(), Place, Lanes);
  };
  Type *Codes = FixedVectorType::get(B.getInt32Ty(), Lanes);
  uint64_t Code = 2 * (It - G.Serial.Entries.begin() + 1);
  Append(Mask ? B.CreateSelect(Mask, ConstantInt::get(Codes, Code),
                               ConstantInt::get(Codes, Code + 1))
              : ConstantInt::get(Codes, Code));
  for (Value *V : It->second.Inputs)
    Append(B.CreateZExt(WideOf(V), FixedVectorType::get(cellOf(V), Lanes)));
}

void Replay::run(Value *LastLane, Operator Operate) {
  if (!Log)
    return;
  B.CreateAlignedStore(
      Constant::getNullValue(FixedVectorType::get(B.getInt32Ty(), Lanes)),
      load(Cursor), Align(1));
  Symbol Lane{Symbol::Var, 1};
  F.repeat(Lane, B.getInt64(0), LastLane, 1, [&] {
    B.CreateStore(Log, Cursor);
    BasicBlock *Next = F.newBlock("entry"), *Done = F.newBlock();
    B.CreateBr(Next);
    B.SetInsertPoint(Next);
    SwitchInst *Choice = B.CreateSwitch(
        B.CreateAlignedLoad(
            B.getInt32Ty(),
            B.CreateGEP(B.getInt32Ty(), load(Cursor), F.valueOf(Lane)),
            Align(1)),
        Done);
    for (auto [N, Own] : enumerate(G.Serial.Entries))
      for (bool IsIdle : {false, true}) {
        if (IsIdle && !G.Values.isMasked(Own.first))
          continue;
        B.SetInsertPoint(F.newBlock());
        Choice->addCase(B.getInt32(2 * (N + 1) + IsIdle), B.GetInsertBlock());
        Value *Start = advance(Own.second);
        if (!IsIdle)
          runEntry(*Own.first, Start, F.valueOf(Lane), Operate);
        B.CreateBr(Next);
      }
    B.SetInsertPoint(Done);
  });
  B.CreateStore(Log, Cursor);
}

void Replay::runEntry(BasicBlock &Block, Value *Start, Value *Lane,
                      Operator Operate) {
  DenseMap<const Value *, Value *> Places;
  Value *Place = B.CreateConstGEP1_32(B.getInt32Ty(), Start, Lanes);
  for (Value *V : G.Serial.Entries.find(&Block)->second.Inputs) {
    Places[V] = B.CreateGEP(cellOf(V), Place, Lane);
    Place = B.CreateConstGEP1_32(cellOf(V), Place, Lanes);
  }
  std::function<Value *(Value *)> Get = [&](Value *V) -> Value * {
    if (G.C.isInvariant(V))
      return V;
    if (G.Serial.has(V))
      return latest(V);
    if (auto *Address = dyn_cast<GetElementPtrInst>(V))
      return copyOf(B, *Address, map_to_vector(Address->operand_values(), Get));
    return B.CreateTrunc(B.CreateAlignedLoad(cellOf(V), Places.at(V), Align(1)),
                         V->getType());
  };
  for (Instruction &I : Block) {
    if (!G.Serial.has(&I))
      continue;
    B.SetCurrentDebugLocation(I.getDebugLoc());
    Value *Address = getLoadStorePointerOperand(&I);
    Address = Address ? Get(Address) : nullptr;
    if (isa<StoreInst>(I))
      B.CreateAlignedStore(Get(I.getOperand(0)), Address, Align(1));
    else
      B.CreateStore(isa<PHINode>(I) ? load(Brought.at(&I))
                    : Address
                        ? B.CreateAlignedLoad(I.getType(), Address, Align(1))
                        : Operate(I, Get),
                    Latest.at(&I));
  }
  // A PHI on the side that is not taken gets another value before it is read.
  for (BasicBlock *To : successors(&Block))
    for (PHINode &Phi : To->phis())
      if (G.Serial.has(&Phi))
        B.CreateStore(Get(Phi.getIncomingValueForBlock(&Block)),
                      Brought.at(&Phi));
}

} // namespace facet
