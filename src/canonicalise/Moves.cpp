// LLVM turns a short copy or fill into the load and store of an integer. This
// gives those the type in which the nest computes with the same array:
//
//   *(long *)&b[0] = *(long *)&a[n]   =>   b[0] = a[n]
//
// An array of one type can then live in a buffer or in registers.

#include "canonicalise/Passes.h"
#include "detect/Instructions.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace facet {

void retypeMoves(Clone &C) {
  DenseMap<const Value *, Type *> Reals;
  SmallVector<StoreInst *> Moves;
  for (Instruction &I : instructions(C.function())) {
    if (!isa<LoadInst, StoreInst>(I) || C.isInvariant(&I))
      continue;
    if (Type *T = getLoadStoreType(&I); T->isFloatTy() || T->isDoubleTy())
      Reals[arrayOf(I)] = T;
    else if (isa<StoreInst>(I) && T->isIntegerTy())
      Moves.push_back(cast<StoreInst>(&I));
  }
  for (StoreInst *Store : Moves) {
    Value *Bits = Store->getValueOperand();
    auto *Load = dyn_cast<LoadInst>(Bits);
    Type *Real = Reals.lookup(arrayOf(*Store));
    if (!Real && Load)
      Real = Reals.lookup(arrayOf(*Load));
    if (!Real || !CastInst::isBitCastable(Bits->getType(), Real))
      continue;
    if (auto *Number = dyn_cast<ConstantInt>(Bits)) {
      Store->setOperand(0, ConstantExpr::getBitCast(Number, Real));
    } else if (Load && Load->hasOneUse() && !C.isInvariant(Load)) {
      Load->mutateType(Real);
      Load->dropUnknownNonDebugMetadata();
    }
  }
}

} // namespace facet
