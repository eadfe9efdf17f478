#include "gang/Body.h"

#include "detect/Instructions.h"
#include "detect/Operations.h"
#include "emit/Operations.h"

using namespace llvm;

namespace facet {
namespace {

bool isVariableReal(const Value *V) {
  return V->getType()->isFPOrFPVectorTy() && !isa<Constant>(V);
}

/// Whether LLVM could make it run, and raise a flag, where the source does
/// not.
bool mayLeaveBranch(const Gang &G, const Instruction &I) {
  auto IsHeld = [&](const Value *V) {
    const auto *Before = dyn_cast<Instruction>(V);
    return Before && Before->getParent() == I.getParent() && mayRaise(*Before);
  };
  return mayRaise(I) && none_of(I.operand_values(), IsHeld) &&
         (G.Serial.has(&I) ||
          !G.C.Dominators.dominates(I.getParent(), G.Values.L.getLoopLatch()));
}

} // namespace

Value *LaneBody::operate(Points &At, Instruction &I,
                         function_ref<Value *(Value *)> Get, Value *Mask) {
  const Expr &Op = G.Operations.at(&I);
  std::vector<Value *> Operands;
  for (Value *V : operandsOf(I))
    Operands.push_back(Get(V));
  // The block runs only if some lane does.
  if (Value *Chosen = G.C.When.lookup(&I))
    Mask = At.both(Mask, Get(Chosen));
  else if (none_of(Operands, isWide) && !Op.SetsErrno)
    Mask = nullptr;
  // Behind a test of its operand, LLVM drops a root's call for errno, and may
  // then drop the branch too.
  if (Op.SetsErrno && Op.Class < OpClass::Call && !isWide(Operands[0]) &&
      !G.C.Dominators.dominates(I.getParent(), G.Values.L.getLoopLatch()))
    Operands[0] = F.unpark(F.park(B, Operands[0]));
  if (!Mask && mayLeaveBranch(G, I))
    if (auto Real = find_if(Operands, isVariableReal); Real != Operands.end())
      *Real = pinned(At, *Real);
  return emitOperation(At, Op, 0, {}, Operands, Mask);
}

void LaneBody::runInstruction(Points &At, Instruction &I, Value *Mask) {
  if (!Needed.contains(&I) || isa<PHINode>(I))
    return;
  B.SetCurrentDebugLocation(I.getDebugLoc());
  if (G.Values.of(&I).Kind == LaneShape::Linear) {
    runLinear(I);
  } else if (G.Values.Cuts.contains(&I)) {
    runCut(I);
  } else if (isa<StoreInst>(I)) {
    store(At, I, Mask);
  } else if (isa<LoadInst>(I)) {
    load(At, I, Mask);
  } else {
    Value *Result = operate(At, I, [&](Value *V) { return wideOf(V); }, Mask);
    Values[&I] = Result;
  }
}

} // namespace facet
