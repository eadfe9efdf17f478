// LLVM leaves a choice between subscripts as a PHI where the arms load their
// sizes, or do other work:
//
//   if (i > 0) at = l - 1; else at = l + nx - 1;   =>   at = i > 0 ? ... : ...
//
// The arms' arithmetic on integers cannot fail, so it may run always. A guard
// can then compute the subscript, and an access be split by the choice.

#include "canonicalise/Passes.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostSteps = 8;

/// Adds what must move up for the value to be known at the branch, operands
/// first. Returns false if some of it cannot.
bool canRaise(Value *V, BranchInst &To, const Clone &C,
              SetVector<Instruction *> &Moved, unsigned Depth = 0) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || C.Dominators.dominates(I, &To) || Moved.contains(I))
    return true;
  return Depth < MostSteps && I->getType()->isIntOrPtrTy() &&
         !I->mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(I) &&
         all_of(
             I->operand_values(),
             [&](Value *Part) {
               return !Part->getType()->isFPOrFPVectorTy() &&
                      canRaise(Part, To, C, Moved, Depth + 1);
             }) &&
         Moved.insert(I);
}

/// Returns whether the branch has gone too.
bool fold(BasicBlock &Join, const Clone &C) {
  BasicBlock *Sides[2] = {};
  BranchInst *Branch = GetIfCondition(&Join, Sides[0], Sides[1]);
  const Loop *L = C.Loops.getLoopFor(&Join);
  if (!Branch || C.isInvariant(Branch->getCondition()) || !L ||
      L->getHeader() == &Join || C.Loops.getLoopFor(Branch->getParent()) != L)
    return false;
  IRBuilder<> B(Branch);
  for (PHINode &Phi : make_early_inc_range(Join.phis())) {
    SetVector<Instruction *> Moved;
    if (!Phi.getType()->isIntOrPtrTy() ||
        !all_of(Phi.incoming_values(),
                [&](Value *V) { return canRaise(V, *Branch, C, Moved); }))
      continue;
    for (Instruction *I : Moved) {
      I->moveBefore(Branch->getIterator());
      I->dropUBImplyingAttrsAndMetadata();
    }
    Phi.replaceAllUsesWith(B.CreateSelect(
        Branch->getCondition(), Phi.getIncomingValueForBlock(Sides[0]),
        Phi.getIncomingValueForBlock(Sides[1])));
    Phi.eraseFromParent();
  }
  if (!Join.phis().empty() || any_of(Sides, [&](BasicBlock *Arm) {
        return Arm != Branch->getParent() && Arm->size() > 1;
      }))
    return false;
  B.CreateBr(&Join);
  Branch->eraseFromParent();
  return true;
}

} // namespace

void foldDiamonds(Clone &C) {
  while (any_of(C.function(), [&](BasicBlock &Join) { return fold(Join, C); }))
    C.refresh();
}

} // namespace facet
