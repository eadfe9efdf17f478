#include "detect/Origins.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace facet {

std::optional<std::pair<Value *, int64_t>> originOf(Value &V, const Clone &C) {
  auto InSource = [&](Value *Copy) {
    auto *Formal = dyn_cast<Argument>(Copy);
    Value *Original = Formal && Formal->getParent() == &C.function()
                          ? C.originalOf(Copy)
                          : nullptr;
    return Original ? Original : Copy;
  };
  Value *Number = InSource(&V);
  while (isa<SExtInst, AShrOperator, FreezeInst>(Number))
    Number = InSource(cast<User>(Number)->getOperand(0));
  auto *Load = dyn_cast<LoadInst>(Number);
  if (!Load)
    return std::nullopt;
  int64_t Inside = 0, Outside = 0;
  Value *Start = GetPointerBaseWithConstantOffset(
      Load->getPointerOperand(), Inside, Load->getDataLayout());
  Start = GetPointerBaseWithConstantOffset(InSource(Start), Outside,
                                           Load->getDataLayout());
  return std::pair(Start, Inside + Outside);
}

} // namespace facet
