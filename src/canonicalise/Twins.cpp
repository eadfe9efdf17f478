// LLVM computes a value in each arm of a branch once one of them needs it. The
// PHI of those twins hides a counter's step, or which row a pointer is:
//
//   if (c) r = a[j]; else r = a[j]; r[i] = x   =>   a[j][i] = x
//
// Legal because every way to the PHI has made these operations, and no store of
// the nest can change what they load.

#include "canonicalise/Twins.h"

#include "canonicalise/Passes.h"
#include "detect/Aliases.h"
#include "detect/Instructions.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace facet {
namespace {

constexpr int MostOperations = 32;

SmallVector<Value *> operandsAt(unsigned N, ArrayRef<Value *> All) {
  return map_to_vector<4>(
      All, [&](Value *V) { return cast<User>(V)->getOperand(N); });
}

bool isSteady(const LoadInst &Load, const Clone &C) {
  return Load.isSimple() && Load.getType()->isPointerTy() &&
         all_of(instructions(C.function()), [&](const Instruction &I) {
           const auto *Call = dyn_cast<CallInst>(&I);
           return Call ? classify(*Call) < CallKind::Fill
                       : !I.mayWriteToMemory() || areApartByType(C, Load, I);
         });
}

bool areTwins(ArrayRef<Value *> All, const Clone &C, int &Left) {
  if (all_equal(All))
    return true;
  auto *First = dyn_cast<Instruction>(All[0]);
  auto IsLike = [&](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    auto *Address = dyn_cast<GetElementPtrInst>(V);
    return I &&
           I->isSameOperationAs(First, Instruction::CompareIgnoringAlignment) &&
           (!Address ||
            Address->getSourceElementType() ==
                cast<GetElementPtrInst>(First)->getSourceElementType()) &&
           (!isa<LoadInst>(I) || isSteady(*cast<LoadInst>(I), C));
  };
  return First && --Left > 0 && First->getType()->isIntOrPtrTy() &&
         isa<BinaryOperator, GetElementPtrInst, SExtInst, ZExtInst, TruncInst,
             LoadInst>(First) &&
         all_of(All, IsLike) &&
         all_of(seq(First->getNumOperands()), [&](unsigned N) {
           return areTwins(operandsAt(N, All), C, Left);
         });
}

} // namespace

bool areTwins(ArrayRef<Value *> All, const Clone &C) {
  int Left = MostOperations;
  return areTwins(All, C, Left);
}

Value *joinTwins(ArrayRef<Value *> All, BasicBlock::iterator At) {
  if (all_equal(All))
    return All[0];
  Instruction *Copy = cast<Instruction>(All[0])->clone();
  for (Use &Operand : Copy->operands())
    Operand = joinTwins(operandsAt(Operand.getOperandNo(), All), At);
  Copy->insertBefore(At);
  for (Value *V : All) {
    Copy->andIRFlags(V);
    combineMetadataForCSE(Copy, cast<Instruction>(V), true);
    if (auto *Load = dyn_cast<LoadInst>(Copy))
      Load->setAlignment(Align(1));
  }
  return Copy;
}

void joinTwins(Clone &C) {
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&C.function()))
    for (PHINode &Phi : make_early_inc_range(Block->phis())) {
      SmallVector<Value *> All(Phi.incoming_values());
      const Loop *L = C.Loops.getLoopFor(Block);
      if (!L || L->getHeader() == Block || all_equal(All) ||
          any_of(Phi.blocks(),
                 [&](BasicBlock *From) {
                   return C.Loops.getLoopFor(From) != L;
                 }) ||
          !areTwins(All, C))
        continue;
      Phi.replaceAllUsesWith(joinTwins(All, Block->getFirstInsertionPt()));
      Phi.eraseFromParent();
    }
}

} // namespace facet
