// A test of the counter comes out alike in long runs of iterations, the zones:
//
//   for i < n:                          gangs over [0, w):  both parts
//     if (i < w) p[j][i] += ...    =>   gangs over [w, n):  the second alone
//     u[j][i] += ...
//
// Within a zone the test is uniform. So the guard may follow the pointers that
// are loaded behind it, and counts only the cells that this zone touches: the
// rows of p may be as short as w. Each zone is rehearsed before the first
// runs. Legal as the zones run in the source's order.

#include "gang/Zones.h"

#include "detect/Instructions.h"
#include "gang/Gang.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

/// The comparisons of integers that a condition combines.
void addComparisons(Value *Test, const Shapes &Masked, Shapes::Tests &To) {
  SmallSetVector<Value *, 8> Parts;
  Parts.insert(Test);
  for (unsigned N = 0; N < Parts.size(); ++N) {
    auto *I = dyn_cast<Instruction>(Parts[N]);
    if (!I || !Masked.varies(I))
      continue;
    if (isa<BinaryOperator, SelectInst, FreezeInst, PHINode>(I))
      Parts.insert_range(I->operand_values());
    // A rehearsal tries what is assumed for all iterations at once.
    else if (isa<ICmpInst>(I) && I->getOperand(0)->getType()->isIntegerTy() &&
             Masked.C.Loops.getLoopFor(I->getParent()) == &Masked.L &&
             none_of(I->users(), IsaPred<AssumeInst>))
      To.insert(I);
  }
}

bool needsSureness(const Instruction &I) {
  return isa<StoreInst>(I) || (isa<LoadInst>(I) && I.getType()->isPointerTy());
}

/// What one zone leaves in such an array, the next may read. A sum in memory
/// belongs to the tail instead.
bool fillsWorkArray(const Instruction &I, const Shapes &Values) {
  const auto *Store = dyn_cast<StoreInst>(&I);
  return Store && !isa_and_present<AllocaInst>(objectOf(I)) &&
         Values.of(Store->getPointerOperand()).Kind == LaneShape::Uniform &&
         none_of(*I.getParent(), [&](const Instruction &Load) {
           return isa<LoadInst>(Load) && Load.comesBefore(Store) &&
                  Load.getOperand(0) == Store->getPointerOperand();
         });
}

/// The iterations until Now + Step * t changes its sign, where 0 is positive.
Value *untilTurn(Frame &F, Value *Now, int64_t Step, Value *Most) {
  IRBuilder<> &B = F.B;
  if (Step == 0)
    return Most;
  // ~Now rises where Now falls, and has the other sign.
  Value *Rising = Step > 0 ? Now : B.CreateNot(Now);
  Value *Left =
      B.CreateAdd(B.CreateUDiv(B.CreateNot(Rising), B.getInt64(std::abs(Step))),
                  B.getInt64(1));
  return B.CreateSelect(B.CreateIsNeg(Rising), F.min(Left, Most), Most);
}

} // namespace

Shapes shapesOf(const Clone &C, llvm::Loop &L, SideTable &Table) {
  Shapes Masked(C, L, Table);
  Shapes::Tests Tests;
  for (BasicBlock *Block : Masked.Blocks)
    if (auto *Branch = cast<BranchInst>(Block->getTerminator());
        Branch->isConditional() && !L.isLoopLatch(Block))
      addComparisons(Branch->getCondition(), Masked, Tests);
  if (Tests.empty())
    return Masked;
  Shapes Zoned(C, L, Table, Tests);
  bool Gains = false;
  for (BasicBlock *Block : Zoned.Blocks)
    for (Instruction &I : *Block) {
      if (fillsWorkArray(I, Zoned))
        return Masked;
      if (Masked.varies(&I))
        Zoned.ByZone.insert(&I);
      if (Masked.isMasked(Block))
        Zoned.ByZone.insert(Block);
      Gains |=
          needsSureness(I) && Masked.isMasked(Block) && !Zoned.isMasked(Block);
    }
  return Gains ? Zoned : Masked;
}

Value *lengthOfZone(Frame &F, CmpInst::Predicate Is, Side X, Side Y,
                    Value *Most) {
  IRBuilder<> &B = F.B;
  // Numbers of one sign are in the same order with it and without.
  if (CmpInst::isUnsigned(Is))
    for (Side Own : {X, Y})
      Most = untilTurn(F, Own.Now, Own.Step, Most);
  Value *Gap = B.CreateSub(X.Now, Y.Now);
  int64_t Step = X.Step - Y.Step;
  if (!ICmpInst::isGT(Is) && !ICmpInst::isLE(Is))
    Most = untilTurn(F, Gap, Step, Most);
  if (!ICmpInst::isLT(Is) && !ICmpInst::isGE(Is))
    Most = untilTurn(F, B.CreateSub(Gap, B.getInt64(1)), Step, Most);
  return Most;
}

void forEachZone(Frame &F, function_ref<Value *(Value *, Value *)> Body) {
  IRBuilder<> &B = F.B;
  AllocaInst *Zones = F.variable(B.getInt64(0)),
             *Done = F.variable(B.getInt64(0));
  BasicBlock *Again = F.newBlock("zone");
  B.CreateBr(Again);
  B.SetInsertPoint(Again);
  Value *Number = B.CreateLoad(B.getInt64Ty(), Zones),
        *End = Body(Number, B.CreateLoad(B.getInt64Ty(), Done));
  B.CreateStore(B.CreateAdd(Number, B.getInt64(1)), Zones);
  B.CreateStore(End, Done);
  BasicBlock *After = F.newBlock();
  markFinished(B.CreateCondBr(B.CreateICmpNE(End, F.valueOf(Gang::count())),
                              Again, After));
  B.SetInsertPoint(After);
}

void forEachZoneOf(Frame &F, Value *Ends,
                   function_ref<void(Value *, Value *)> Body) {
  IRBuilder<> &B = F.B;
  if (!Ends)
    return Body(B.getInt64(0), F.valueOf(Gang::count()));
  forEachZone(F, [&](Value *Number, Value *First) {
    Value *End =
        B.CreateLoad(B.getInt64Ty(), B.CreateGEP(B.getInt64Ty(), Ends, Number));
    Body(First, End);
    return End;
  });
}

} // namespace facet
