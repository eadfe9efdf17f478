#include "emit/Boxes.h"

#include "emit/Runtime.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace facet {

void cutIntoBoxes(const Boxing &Around) {
  Function &Fn = *Around.Header->getParent();
  IRBuilder<> B(&*Fn.getEntryBlock().getFirstInsertionPt());
  Type *Word = B.getIntPtrTy(Fn.getDataLayout());
  Value *Table = B.CreateAlloca(ArrayType::get(Word, Around.Of.Places));
  B.SetInsertPoint(Around.Size);
  // The source may divide only behind a test.
  for (auto [Place, Weight] : enumerate(Around.Of.weights(B)))
    B.CreateStore(B.CreateFreeze(B.CreateTrunc(Weight, Word)),
                  B.CreateConstGEP1_32(Word, Table, Place));
  Around.Size->setOperand(
      0,
      callRuntime(B, "boxes.next", B.getInt64Ty(),
                  {B.CreateFreeze(B.CreateZExt(Around.First, B.getInt64Ty())),
                   Around.Size->getOperand(0), Table,
                   B.getInt32(Around.Of.Places)}));
}

} // namespace facet
