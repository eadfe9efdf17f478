// Behind a gate, a factor that the loop does not change becomes zero while the
// gate is shut:
//
//   for i: c[i] += t * a[i] when p   =>   ... += (p ? t : 0) * a[i] when p
//
// That changes nothing where the product runs. But a tile may then try to do
// without its branches; see emit/Ungated.cpp.

#include "canonicalise/Passes.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

bool isProduct(Instruction &I) {
  return match(&I, m_FMul(m_Value(), m_Value())) ||
         match(&I, m_Intrinsic<Intrinsic::fmuladd>());
}

} // namespace

void zeroGatedFactors(Clone &C) {
  for (BasicBlock *Header : C.Gates.keys()) {
    const Loop *L = C.Loops.getLoopFor(Header);
    // Only a product of matrices keeps its sums in registers.
    if (!L || L->getLoopDepth() < 3)
      continue;
    DenseMap<std::pair<Value *, Value *>, Value *> Zeroed;
    for (Instruction &I : *Header) {
      Value *Gate = C.When.lookup(&I);
      if (!Gate || !L->isLoopInvariant(Gate) || !isProduct(I))
        continue;
      bool IsSecond = L->isLoopInvariant(I.getOperand(1));
      if (IsSecond == L->isLoopInvariant(I.getOperand(0)))
        continue;
      Use &Factor = I.getOperandUse(IsSecond);
      // The back end must still see a negation; see emit/Operations.cpp.
      Value *Plain = Factor;
      bool IsNegated = match(Factor.get(), m_FNeg(m_Value(Plain)));
      if (match(Gate, m_SpecificFCmp(CmpInst::FCMP_UNE, m_Specific(Plain),
                                     m_AnyZeroFP())))
        continue;
      IRBuilder<> B(L->getLoopPreheader()->getTerminator());
      Value *&Own = Zeroed[{Gate, Plain}];
      if (!Own)
        Own =
            B.CreateSelect(Gate, Plain, ConstantFP::getZero(Plain->getType()));
      Factor = IsNegated ? B.CreateFNeg(Own) : Own;
    }
  }
}

} // namespace facet
