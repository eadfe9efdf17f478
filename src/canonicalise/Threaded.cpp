// Where LLVM has given the first iteration a path of its own, it folds what
// that path computes, and a counter's step no longer looks like one:
//
//   if (i == 0) next = 1; else next = i + 1   =>   next = i + 1
//
// Legal because the one operation gives each constant on that constant's path.

#include "canonicalise/Passes.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// Whether a test on the way along this edge makes the operation that constant.
bool givesOnEdge(BinaryOperator &Step, const Use &Incoming, const Clone &C) {
  Value *Counter = Step.getOperand(0);
  const APInt &Added = cast<ConstantInt>(Step.getOperand(1))->getValue();
  for (User *Test : Counter->users()) {
    CmpPredicate Kind;
    const APInt *Known = nullptr;
    bool WrapsSigned = false, WrapsUnsigned = false;
    if (!match(Test, m_ICmp(Kind, m_Specific(Counter), m_APInt(Known))) ||
        !ICmpInst::isEquality(Kind) ||
        !match(Incoming.get(),
               m_SpecificInt(Known->sadd_ov(Added, WrapsSigned))))
      continue;
    std::ignore = Known->uadd_ov(Added, WrapsUnsigned);
    if ((WrapsSigned && Step.hasNoSignedWrap()) ||
        (WrapsUnsigned && Step.hasNoUnsignedWrap()))
      continue;
    for (User *U : Test->users())
      if (auto *Branch = dyn_cast<BranchInst>(U);
          Branch && C.Dominators.dominates(
                        {Branch->getParent(),
                         Branch->getSuccessor(Kind == CmpInst::ICMP_NE)},
                        Incoming))
        return true;
  }
  return false;
}

bool isFoldedStep(PHINode &Phi, BinaryOperator &Step, const Clone &C) {
  auto *Counter = dyn_cast<PHINode>(Step.getOperand(0));
  return Step.getOpcode() == Instruction::Add && Counter &&
         isa<ConstantInt>(Step.getOperand(1)) &&
         Step.getType()->isIntegerTy() &&
         C.Loops.isLoopHeader(Counter->getParent()) &&
         C.Loops.getLoopFor(Counter->getParent())->contains(&Phi) &&
         all_of(Phi.incoming_values(), [&](const Use &Incoming) {
           auto *Twin = dyn_cast<Instruction>(Incoming);
           return Twin ? Twin->isIdenticalTo(&Step)
                       : givesOnEdge(Step, Incoming, C);
         });
}

} // namespace

void unfoldSteps(Clone &C) {
  // The paths may join again in several stages.
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&C.function()))
    for (PHINode &Phi : make_early_inc_range(Block->phis())) {
      auto *Found = find_if(Phi.incoming_values(), IsaPred<BinaryOperator>);
      if (Found == Phi.op_end() || Phi.getNumIncomingValues() < 2 ||
          C.Loops.isLoopHeader(Block) ||
          !isFoldedStep(Phi, *cast<BinaryOperator>(*Found), C))
        continue;
      Instruction *Step = cast<Instruction>(*Found)->clone();
      Step->insertBefore(Block->getFirstInsertionPt());
      Phi.replaceAllUsesWith(Step);
      Phi.eraseFromParent();
    }
}

} // namespace facet
