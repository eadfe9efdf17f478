// Sums, recurrences and stores to cells that data picks must keep the order of
// the iterations. They are the gang's tail, which follows the vectors:
//
//   for j:                         for j in steps of 8:
//     x = f(j); a[n[j]] += x  =>     x' = f(j:j+8)
//                                    for l < 8: a[n[j + l]] += x'[l]
//
// It has all accesses to the arrays that the iterations share, and all that is
// computed from those or from a carried value. Legal if no branch waits for it,
// and the rest of the body keeps away from its arrays.

#include "gang/Tail.h"

#include "detect/Instructions.h"
#include "detect/Operations.h"
#include "gang/LoopForms.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace facet {
namespace {

bool isLocal(Instruction &Access) {
  return isa_and_present<AllocaInst>(objectOf(Access));
}

Refusal chainAt(const Instruction &I) {
  return refusalAt(I, Why::NoGain, "a chain");
}

} // namespace

Owner ownerOf(const Value *Object, const Clone &C) {
  constexpr unsigned MostTables = 4;
  unsigned Levels = 0;
  for (; isa_and_present<LoadInst>(Object) && !C.isInvariant(Object) &&
         Levels < MostTables;
       ++Levels)
    Object = objectOf(*cast<LoadInst>(Object));
  return {Object, Levels};
}

Tail::Tail(Clone &C, const Shapes &Values) : C(C), Values(Values) {
  DenseMap<const Value *, SmallVector<Instruction *>> Chosen;
  for (BasicBlock *Block : Values.Blocks)
    for (Instruction &I : *Block) {
      if (isa<LoadInst, StoreInst>(I))
        Accesses.push_back(&I);
      if (Value *Test = C.When.lookup(&I))
        Chosen[Test].push_back(&I);
    }
  for (PHINode *Phi : Values.Carried)
    add(*Phi);
  for (Instruction *I : Accesses)
    if (isa<StoreInst>(I) && Values.varies(I->getOperand(1)) && !isLocal(*I))
      add(*I);
  seedChains();

  while (!Pending.empty()) {
    Instruction &I = *Pending.back();
    Pending.pop_back();
    if (isa<LoadInst, StoreInst>(I))
      share(I);
    else if (I.isTerminator() || I.mayReadOrWriteMemory())
      throw chainAt(I);
    for (User *U : I.users())
      if (Values.L.contains(cast<Instruction>(U)))
        add(*cast<Instruction>(U));
    for (Instruction *Arm : Chosen.lookup(&I))
      add(*Arm);
  }
  for (BasicBlock *Block : Values.Blocks)
    for (Instruction &I : *Block)
      if (has(&I))
        addEntries(I);
}

/// Finds what the guard would most likely turn away: a cell that neighbouring
/// iterations share, and one that all store to but read first.
void Tail::seedChains() {
  LoopForms Of(C);
  LoopToScevMapT FirstTrips;
  for (const llvm::Loop *Inner : Values.L.getLoopsInPreorder())
    if (Inner != &Values.L)
      FirstTrips[Inner] = Of.Forms.getConstant(APInt(64, 0));
  SCEVLoopAddRecRewriter Start(Of.Forms, FirstTrips);
  DenseSet<const SCEV *> Stored;
  SmallPtrSet<const Value *, 8> Filled;
  std::vector<std::pair<Instruction *, const SCEV *>> Suspects;
  for (Instruction *I : Accesses) {
    if (isLocal(*I))
      continue;
    Value *Address = getLoadStorePointerOperand(I);
    const SCEV *Place = Start.visit(Of.Forms.getSCEV(Address));
    bool IsUniform = Values.of(Address).Kind == LaneShape::Uniform;
    if (isa<StoreInst>(I)) {
      Stored.insert(Place);
      if (IsUniform)
        Filled.insert(objectOf(*I));
    }
    if (const auto *Moving = dyn_cast<SCEVAddRecExpr>(Place)) {
      const SCEV *Step = Moving->getStepRecurrence(Of.Forms);
      Suspects.emplace_back(I, Of.Forms.getAddExpr(Place, Step));
      Suspects.emplace_back(I, Of.Forms.getMinusSCEV(Place, Step));
    } else if (IsUniform && !Filled.contains(objectOf(*I))) {
      Suspects.emplace_back(I, Place);
    }
  }
  for (auto [I, Place] : Suspects)
    if (Stored.contains(Place))
      add(*I);
}

void Tail::add(Instruction &I) {
  // The guard would compute it from a cell that is stored to after all.
  if (!I.getType()->isVoidTy() && !Values.varies(&I))
    throw chainAt(I);
  if (Serial.insert(&I).second)
    Pending.push_back(&I);
}

void Tail::share(Instruction &Access) {
  auto IsConstant = [&](Instruction &I) {
    return isa<LoadInst>(I) && Values.isNeverStored(cast<LoadInst>(I));
  };
  if (isLocal(Access))
    throw chainAt(Access);
  if (!objectOf(Access))
    throw refusalAt(Access, Why::UnknownBase);
  if (!IsConstant(Access) && Shared.insert(ownerOf(objectOf(Access), C)).second)
    for (Instruction *I : Accesses)
      if (owns(objectOf(*I)) && !IsConstant(*I))
        add(*I);
}

void Tail::addEntries(Instruction &I) {
  Entry &Own = entryOf(I.getParent(), I);
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    for (auto [From, V] : zip(Phi->blocks(), Phi->incoming_values()))
      if (Values.L.contains(From))
        addInput(entryOf(From, I), V);
    return;
  }
  for (Value *V : I.operand_values())
    addInput(Own, V);
  if (Value *Test = C.When.lookup(&I))
    addInput(Own, Test);
}

Tail::Entry &Tail::entryOf(BasicBlock *Block, const Instruction &Cause) {
  // The guard could not tell the length of the log.
  for (llvm::Loop *L = C.Loops.getLoopFor(Block); L; L = L->getParentLoop())
    if (Values.diverges(L))
      throw chainAt(Cause);
  return Entries[Block];
}

/// The tail computes its own addresses, as several often share a subscript.
void Tail::addInput(Entry &To, Value *V) {
  if (C.isInvariant(V) || has(V))
    return;
  if (auto *Address = dyn_cast<GetElementPtrInst>(V))
    for (Value *Part : Address->operand_values())
      addInput(To, Part);
  else if (To.Inputs.insert(V))
    To.Bytes += C.function().getDataLayout().getTypeAllocSize(V->getType());
}

} // namespace facet
