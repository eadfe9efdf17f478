// LLVM merges the steps from a vector's bytes to an int, and on to the offset
// of its last element. The offset would be a parameter of its own, in bytes:
//
//   ((bytes << 29) - (1 << 32)) >> 29   =>   if (bytes % 8) fail
//                                            8 * (int(bytes / 8) - 1)

#include "canonicalise/Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {

void unmergeScales(Clone &C) {
  constexpr unsigned IntBits = 32, LargestScale = 6;
  SmallVector<Value *> Leftovers;
  for (Instruction &I : C.function().getEntryBlock()) {
    Value *Shifted = nullptr, *Bytes = nullptr;
    uint64_t Shift = 0;
    const APInt *Step = nullptr;
    if (!I.getType()->isIntegerTy(64) ||
        !match(&I, m_AShr(m_Value(Shifted), m_ConstantInt(Shift))) ||
        Shift >= IntBits || Shift < IntBits - LargestScale)
      continue;
    if (Value *Base = nullptr;
        match(Shifted, m_Add(m_Value(Base), m_APInt(Step))))
      Shifted = Base;
    else
      Step = nullptr;
    if (!match(Shifted, m_Shl(m_Value(Bytes), m_SpecificInt(Shift))) ||
        (Step && Step->countr_zero() < IntBits))
      continue;
    unsigned Scale = IntBits - Shift;
    IRBuilder<> B(&I);
    Value *Count = B.CreateTrunc(B.CreateLShr(Bytes, Scale), B.getInt32Ty());
    if (Step)
      Count = B.CreateAdd(Count, B.getInt(Step->lshr(IntBits).trunc(IntBits)));
    I.replaceAllUsesWith(B.CreateShl(B.CreateSExt(Count, I.getType()), Scale));
    Leftovers.push_back(B.CreateAnd(Bytes, (1U << Scale) - 1));
  }
  for (Value *Rest : Leftovers)
    C.require(IRBuilder<>(C.preambleEnd()).CreateIsNull(Rest), true);
  if (!Leftovers.empty())
    C.refresh();
}

} // namespace facet
