// Fortran passes even a counter by its address, and C++ often a result:
//
//   for i: { t = i; f(&t) }   =>   for i: f's body, with i for *t;  t = the
//   last
//
// Legal for a variable whose address goes nowhere but to loads and stores at
// fixed offsets. One that outlives the nest is read first and written last.

#include "canonicalise/Passes.h"
#include "detect/Aliases.h"
#include "detect/Instructions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

#include <map>

using namespace llvm;

namespace facet {
namespace {

using Fields = std::map<uint64_t, SmallVector<Instruction *>>;

/// The accesses at each offset; none unless each field has one type, and lies
/// within the variable.
Fields fieldsOf(Value &Variable, uint64_t Bytes, const DataLayout &Layout) {
  Fields Found;
  for (SmallVector<Value *> Work{&Variable}; !Work.empty();) {
    Value *Address = Work.pop_back_val();
    int64_t Offset = 0;
    if (GetPointerBaseWithConstantOffset(Address, Offset, Layout) != &Variable)
      return {};
    for (Use &U : Address->uses())
      if (auto *I = cast<Instruction>(U.getUser()); isa<GetElementPtrInst>(I))
        Work.push_back(I);
      else if (isa<LoadInst>(I) || (isa<StoreInst>(I) && U.getOperandNo() == 1))
        Found[Offset].push_back(I);
      else
        return {};
  }
  uint64_t End = 0;
  for (const auto &[Offset, Accesses] : Found) {
    if (Offset < End || Offset >= Bytes ||
        !all_equal(map_range(Accesses, getLoadStoreType)))
      return {};
    End = Offset + bytesOf(*Accesses[0]);
  }
  return End <= Bytes ? Found : Fields();
}

/// The size of the caller's variable that the argument is, if the clone can
/// reach it in no other way; else 0.
unsigned bytesPassed(const Clone &C, Argument &Formal) {
  auto *Variable = dyn_cast_or_null<AllocaInst>(C.originalOf(&Formal));
  auto LeadsThere = [&](const Clone::Argument &A) {
    return A.Original != Variable && A.Original->getType()->isPointerTy() &&
           is_contained(basesOf(A.Original), Variable);
  };
  return Variable && !C.Scoped.contains(Variable) &&
                 !isSeenElsewhere(*Variable) &&
                 none_of(C.arguments(), LeadsThere)
             ? bytesOfSmallLocal(Variable)
             : 0;
}

} // namespace

void promoteScalars(Clone &C) {
  Function &Fn = C.function();
  const DataLayout &Layout = Fn.getDataLayout();
  SmallVector<std::pair<Value *, unsigned>> Variables;
  for (Argument &Formal : Fn.args())
    Variables.emplace_back(&Formal, bytesPassed(C, Formal));
  for (Instruction &I : Fn.getEntryBlock())
    Variables.emplace_back(&I, bytesOfSmallLocal(&I));
  auto Done = find_if(Fn, [&](BasicBlock &Block) {
    return &Block != C.fail() && isa<ReturnInst>(Block.getTerminator());
  });
  if (Done == Fn.end() || C.Loops.empty())
    return;

  std::vector<AllocaInst *> Slots;
  IRBuilder<> B(Fn.getContext());
  for (auto [Variable, Bytes] : Variables)
    for (const auto &[Offset, Accesses] :
         Bytes ? fieldsOf(*Variable, Bytes, Layout) : Fields()) {
      Type *T = getLoadStoreType(Accesses[0]);
      B.SetInsertPoint(Fn.getEntryBlock().begin());
      AllocaInst *Slot = Slots.emplace_back(B.CreateAlloca(T));
      for (Instruction *I : Accesses)
        I->setOperand(isa<StoreInst>(I), Slot);
      if (!isa<Argument>(Variable)) {
        B.SetInsertPoint(
            (*C.Loops.begin())->getHeader()->getFirstInsertionPt());
        B.CreateStore(UndefValue::get(T), Slot);
        continue;
      }
      Value *Field = B.CreateConstGEP1_64(B.getInt8Ty(), Variable, Offset);
      B.CreateStore(B.CreateAlignedLoad(T, Field, Align(1)), Slot);
      if (any_of(Accesses, IsaPred<StoreInst>)) {
        B.SetInsertPoint(Done->getTerminator());
        B.CreateAlignedStore(B.CreateLoad(T, Slot), Field, Align(1));
      }
    }
  PromoteMemToReg(Slots, C.Dominators);
  C.refresh();
}

} // namespace facet
