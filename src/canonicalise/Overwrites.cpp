// A limiter stores a value, and then may store another to the same cell. One
// store of a choice needs no mask:
//
//   x[i] = f; if (f * g > 0) x[i] = 0   =>   x[i] = f * g > 0 ? 0 : f
//
// Legal if nothing between the two may touch the cell. The first value must
// decide the test, or raise nothing, as a choice need not compute both its
// arms.

#include "canonicalise/Passes.h"
#include "detect/Aliases.h"
#include "detect/Uses.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace facet {
namespace {

/// The plain store that the conditional one may overwrite, if nothing else can
/// have seen it.
StoreInst *overwrittenBy(StoreInst &Second, const Clone &C) {
  for (Instruction *I = Second.getPrevNode(); I; I = I->getPrevNode()) {
    if (!I->mayReadOrWriteMemory())
      continue;
    Value *Address = getLoadStorePointerOperand(I);
    if (Address == Second.getPointerOperand())
      return isa<StoreInst>(I) && !C.When.contains(I) &&
                     I->isSameOperationAs(&Second)
                 ? cast<StoreInst>(I)
                 : nullptr;
    if (!Address ||
        !(areApartByType(C, *I, Second) ||
          areDistinctObjects(C, Address, Second.getPointerOperand())))
      break;
  }
  return nullptr;
}

bool isComputedAnyway(Value &First, Value *Test) {
  auto IsPlain = [](User *U) { return !isa<SelectInst, PHINode>(U); };
  return isa<Constant, Argument, LoadInst>(First) ||
         computedFrom(First, IsPlain).contains(Test);
}

} // namespace

void mergeOverwrites(Clone &C) {
  for (BasicBlock &Block : C.function())
    for (Instruction &I : Block) {
      auto *Second = dyn_cast<StoreInst>(&I);
      Value *Test = Second ? C.When.lookup(Second) : nullptr;
      StoreInst *First = Test ? overwrittenBy(*Second, C) : nullptr;
      if (!First || !isComputedAnyway(*First->getValueOperand(), Test))
        continue;
      Second->setOperand(
          0, IRBuilder<>(Second).CreateSelect(Test, Second->getValueOperand(),
                                              First->getValueOperand()));
      Second->setMetadata(ConditionalMark, nullptr);
      C.When.erase(Second);
      First->eraseFromParent();
    }
}

} // namespace facet
