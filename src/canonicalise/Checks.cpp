// A check of a subscript may lie behind a branch on data, where no set says
// which iterations reach it. It is made for all that reach the branch:
//
//   if (wet[i]) { assert(i < n); ... }   =>   assert(i < n); if (wet[i]) ...
//
// Legal because a side exit is never taken here: where one would be, the guard
// leaves the call to the original.

#include "canonicalise/Passes.h"
#include "detect/Span.h"
#include "symbolic/Symbolic.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostMoves = 64, MostSteps = 32;

/// The side on which the block goes on, if its other is a side exit.
std::optional<unsigned> passingSideOf(const BasicBlock &Block, const Clone &C) {
  const auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (!Branch || Branch->isUnconditional())
    return std::nullopt;
  for (unsigned Side : {0, 1})
    if (isSideExit(C, Branch->getSuccessor(1 - Side)))
      return Side;
  return std::nullopt;
}

/// The block whose branch on data leads straight to this one, if any.
BasicBlock *forkAbove(BasicBlock *Block, const Clone &C, Symbolic &Values) {
  const Loop *L = C.Loops.getLoopFor(Block);
  while ((Block = Block->getSinglePredecessor()) &&
         C.Loops.getLoopFor(Block) == L) {
    auto *Branch = cast<BranchInst>(Block->getTerminator());
    if (Branch->isUnconditional() || passingSideOf(*Block, C))
      continue;
    return L->isLoopExiting(Block) || C.isInvariant(Branch->getCondition()) ||
                   Values.isAffine(Branch->getCondition(), true)
               ? nullptr
               : Block;
  }
  return nullptr;
}

/// Lists what must move for V to be known at the fork, operands first. Fails
/// unless only counters and invariants make V.
bool collect(Value *V, Instruction &Fork, const Clone &C, Symbolic &Values,
             SmallSetVector<Instruction *, 8> &Moving, unsigned &Steps) {
  if (C.isInvariant(V))
    return true;
  auto *I = cast<Instruction>(V);
  if (C.Dominators.dominates(I, &Fork))
    return I->getType()->isIntegerTy(1) ? Values.isAffine(I, true)
                                        : Values.isKnown(I);
  ++Steps;
  if (Steps > MostSteps || isa<PHINode>(I) || I->mayReadFromMemory() ||
      !I->getType()->isIntOrPtrTy() || !isSafeToSpeculativelyExecute(I) ||
      !all_of(I->operand_values(), [&](Value *Operand) {
        return Operand->getType()->isIntOrPtrTy() &&
               collect(Operand, Fork, C, Values, Moving, Steps);
      }))
    return false;
  Moving.insert(I);
  return true;
}

bool moveNext(Clone &C) {
  std::optional<Symbolic> Values;
  for (BasicBlock *Block : Spans(C).Blocks) {
    std::optional<unsigned> Passes = passingSideOf(*Block, C);
    if (!Passes || !C.Loops.getLoopFor(Block))
      continue;
    BasicBlock *Fork =
        forkAbove(Block, C, Values ? *Values : Values.emplace(C));
    auto *Check = cast<BranchInst>(Block->getTerminator());
    SmallSetVector<Instruction *, 8> Moving;
    unsigned Steps = 0;
    if (!Fork || !collect(Check->getCondition(), *Fork->getTerminator(), C,
                          *Values, Moving, Steps))
      continue;
    for (Instruction *I : Moving) {
      I->dropPoisonGeneratingAnnotations();
      I->moveBefore(Fork->getTerminator()->getIterator());
    }
    BasicBlock *Rest = Fork->splitBasicBlock(Fork->getTerminator());
    auto *Early = cast<BranchInst>(Check->clone());
    Early->setSuccessor(*Passes, Rest);
    Early->setSuccessor(1 - *Passes, C.fail());
    ReplaceInstWithInst(Fork->getTerminator(), Early);
    ReplaceInstWithInst(Check,
                        BranchInst::Create(Check->getSuccessor(*Passes)));
    return true;
  }
  return false;
}

} // namespace

void moveChecksUp(Clone &C) {
  for (unsigned N = 0; N < MostMoves && moveNext(C); ++N)
    C.refresh();
}

} // namespace facet
