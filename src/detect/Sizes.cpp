#include "detect/Sizes.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

/// What a test is computed from. A load stands for its address, as the same
/// size may be loaded twice.
void addSources(Value *Test, SmallPtrSetImpl<const Value *> &Sources) {
  constexpr unsigned MostParts = 64;
  SmallSetVector<Value *, 16> Parts;
  Parts.insert(Test);
  for (unsigned N = 0; N < Parts.size() && N < MostParts; ++N)
    if (auto *Load = dyn_cast<LoadInst>(Parts[N]))
      Sources.insert(Load->getPointerOperand());
    else if (auto *Choice = dyn_cast<SelectInst>(Parts[N]);
             Choice && !Choice->getType()->isIntegerTy(1))
      // A flag that chooses between two bounds is no size.
      Parts.insert_range(drop_begin(Choice->operand_values()));
    else if (auto *I = dyn_cast<Instruction>(Parts[N]);
             I && (!isa<CallBase>(I) || isa<MinMaxIntrinsic>(I)))
      Parts.insert_range(I->operand_values());
    else if (!isa<Constant>(Parts[N]))
      Sources.insert(Parts[N]);
}

} // namespace

LoopSizes::LoopSizes(ArrayRef<BasicBlock *> Blocks, const LoopInfo &Loops,
                     const Loop *Around) {
  for (BasicBlock *Block : Blocks) {
    Loop *L = Loops.getLoopFor(Block);
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (L != Around && Branch && Branch->isConditional() &&
        L->isLoopExiting(Block))
      addSources(Branch->getCondition(), Sources);
  }
}

bool LoopSizes::decide(Value *Test) const {
  SmallPtrSet<const Value *, 8> Own;
  addSources(Test, Own);
  return set_is_subset(Own, Sources);
}

} // namespace facet
