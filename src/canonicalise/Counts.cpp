// LLVM derives values from a count in ways that hide the count. Each would be a
// parameter of its own, unrelated to the others:
//
//   max(n + 1, 2)                       =>   if (n + 1 < 2) fail; n + 1
//   min(n - 1, 1)                       =>   if (n - 1 < 1) fail; 1
//   ((bytes << 29) - (1 << 32)) >> 29   =>   if (bytes % 8) fail
//                                            8 * (int(bytes / 8) - 1)

#include "canonicalise/Passes.h"
#include "detect/Instructions.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// The offset of an element that an int counts from a container's end. Returns
/// the test under which its new form holds, or null.
Value *unmergeScale(Instruction &I) {
  constexpr unsigned IntBits = 32, LargestScale = 6;
  Value *Shifted = nullptr, *Bytes = nullptr;
  uint64_t Shift = 0;
  if (!I.getType()->isIntegerTy(64) ||
      !match(&I, m_AShr(m_Value(Shifted), m_ConstantInt(Shift))) ||
      Shift >= IntBits || Shift < IntBits - LargestScale)
    return nullptr;
  auto IsScaled = m_Shl(m_Value(Bytes), m_SpecificInt(Shift));
  uint64_t Step = 0;
  if (!match(Shifted, IsScaled) &&
      (!match(Shifted, m_Add(IsScaled, m_ConstantInt(Step))) ||
       countr_zero(Step) < int(IntBits)))
    return nullptr;
  unsigned Scale = IntBits - Shift;
  IRBuilder<> B(&I);
  Value *Count =
      B.CreateAdd(B.CreateTrunc(B.CreateLShr(Bytes, Scale), B.getInt32Ty()),
                  B.getInt32(Step >> IntBits));
  I.replaceAllUsesWith(B.CreateShl(B.CreateSExt(Count, I.getType()), Scale));
  return B.CreateIsNull(B.CreateAnd(Bytes, (1U << Scale) - 1));
}

/// Takes the count to be no less than the constant.
Value *dropClamp(MinMaxIntrinsic &Clamp) {
  Clamp.replaceAllUsesWith(Clamp.isMax() ? Clamp.getLHS() : Clamp.getRHS());
  return IRBuilder<>(&Clamp).CreateICmp(Clamp.isSigned() ? ICmpInst::ICMP_SGE
                                                         : ICmpInst::ICMP_UGE,
                                        Clamp.getLHS(), Clamp.getRHS());
}

} // namespace

void showCounts(Clone &C) {
  SmallVector<Value *> Tests;
  for (Instruction &I : C.function().getEntryBlock())
    if (Value *Test = isTripClamp(&I) || isPeeledClamp(&I)
                          ? dropClamp(cast<MinMaxIntrinsic>(I))
                          : unmergeScale(I))
      Tests.push_back(Test);
  for (Value *Test : Tests)
    C.require(Test, true);
  if (!Tests.empty())
    C.refresh();
}

} // namespace facet
