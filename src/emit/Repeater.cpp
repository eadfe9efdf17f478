#include "emit/Repeater.h"

#include "emit/Race.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace facet {

Value *Repeater::operator()(Value *V) {
  if (Value *There = Known(V))
    return There;
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return V;
  if (auto It = Done.find(V); It != Done.end())
    return It->second;
  if (isa<LoadInst>(I)
          ? !isBar(*I->getOperand(0))
          : I->mayReadFromMemory() || !isSafeToSpeculativelyExecute(I))
    return nullptr;
  SmallVector<Value *> Operands;
  for (Value *Operand : I->operand_values())
    if (!Operands.emplace_back((*this)(Operand)))
      return Done[V] = nullptr;
  Instruction *Copy = I->clone();
  for (auto [N, Operand] : enumerate(Operands))
    Copy->setOperand(N, Operand);
  Copy->setDebugLoc({});
  return Done[V] = B.Insert(Copy);
}

} // namespace facet
