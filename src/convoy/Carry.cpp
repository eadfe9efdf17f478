// A PHI would hide from LLVM's vectoriser how bounds and addresses are related,
// and which arrays they lie in. So arithmetic from before a convoy's start is
// repeated in front of the loop that uses it, and PHIs carry only the rest.

#include "convoy/Carry.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace facet {
namespace {

/// Where the instruction can be repeated for this use, or null. What a loop has
/// computed from its counters cannot be, outside that loop.
Instruction *placeToRepeat(const Instruction &I, const Use &U,
                           const LoopInfo &Loops) {
  auto *At = cast<Instruction>(U.getUser());
  if (auto *Phi = dyn_cast<PHINode>(At))
    At = Phi->getIncomingBlock(U)->getTerminator();
  const Loop *Own = Loops.getLoopFor(I.getParent());
  if (!I.getType()->isIntOrPtrTy() || isa<FreezeInst>(I) ||
      I.mayReadFromMemory() || !isSafeToSpeculativelyExecute(&I) ||
      any_of(I.operand_values(),
             [](const Value *V) { return !V->getType()->isIntOrPtrTy(); }) ||
      (Own && !Own->contains(At)))
    return nullptr;
  for (const Loop *L = Loops.getLoopFor(At->getParent());
       L != Own && L->getLoopPredecessor(); L = L->getParentLoop())
    At = L->getLoopPredecessor()->getTerminator();
  return At;
}

} // namespace

void carryValues(Function &Fn) {
  // What an invoke returns is there only on its normal edge.
  for (BasicBlock &Block : Fn)
    if (isa<InvokeInst>(Block.getTerminator()))
      SplitCriticalEdge(Block.getTerminator(), 0);
  DominatorTree Dominators(Fn);
  LoopInfo Loops(Dominators);
  // Users are taken before their operands, which their copies use too.
  SetVector<Instruction *> Work;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&Fn))
    Work.insert_range(make_pointer_range(*Block));
  while (!Work.empty()) {
    Instruction *I = Work.pop_back_val();
    auto Stray =
        to_vector(make_filter_range(make_pointer_range(I->uses()), [&](Use *U) {
          return !Dominators.dominates(I, *U);
        }));
    if (Stray.empty())
      continue;
    SSAUpdater Updater;
    Updater.Initialize(I->getType(), I->getName());
    auto *Call = dyn_cast<InvokeInst>(I);
    Updater.AddAvailableValue(Call ? Call->getNormalDest() : I->getParent(), I);
    DenseMap<BasicBlock *, Instruction *> Copies;
    for (Use *U : Stray)
      if (isa<LifetimeIntrinsic>(U->getUser())) {
        U->set(PoisonValue::get(I->getType()));
      } else if (Instruction *At = placeToRepeat(*I, *U, Loops)) {
        Instruction *&Copy = Copies[At->getParent()];
        if (!Copy) {
          Copy = I->clone();
          Copy->insertBefore(At->getIterator());
        } else if (At->comesBefore(Copy)) {
          Copy->moveBefore(At->getIterator());
        }
        U->set(Copy);
        for (Value *Operand : I->operand_values())
          if (auto *From = dyn_cast<Instruction>(Operand))
            Work.insert(From);
      } else {
        Updater.RewriteUse(*U);
      }
  }
}

} // namespace facet
