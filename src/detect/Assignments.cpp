#include "detect/Assignments.h"

#include "detect/Language.h"
#include "detect/Uses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostDimensions = 4;

bool isAssign(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() && Call->arg_size() == 4 &&
         Callee->getName() == "_FortranAAssign";
}

std::optional<uint64_t> byteIn(const Assignment::Fields &All, int64_t Offset) {
  auto It = All.find(Offset);
  auto *Known = It == All.end() || !getLoadStoreType(It->second)->isIntegerTy(8)
                    ? nullptr
                    : dyn_cast<ConstantInt>(It->second->getValueOperand());
  return Known ? std::optional(Known->getZExtValue()) : std::nullopt;
}

/// The stores between the call and the one before it, if they set all that an
/// assignment reads.
Assignment::Fields fieldsBefore(const CallInst &Call, const Value *Descriptor) {
  Assignment::Fields All;
  for (const Instruction *I = Call.getPrevNode(); I && !isAssign(I);
       I = I->getPrevNode())
    if (int64_t Offset = 0;
        isa<StoreInst>(I) &&
        GetPointerBaseWithConstantOffset(getLoadStorePointerOperand(I), Offset,
                                         I->getDataLayout()) == Descriptor)
      All.try_emplace(Offset, const_cast<StoreInst *>(cast<StoreInst>(I)));
  auto HasWord = [&](int64_t Offset) {
    return All.contains(Offset) &&
           All[Offset]->getValueOperand()->getType()->isIntegerTy(64);
  };
  std::optional<uint64_t> Rank = byteIn(All, descriptor::Rank);
  bool IsWhole =
      Rank && *Rank <= MostDimensions && All.contains(descriptor::Base) &&
      All[descriptor::Base]->getValueOperand()->getType()->isPointerTy() &&
      HasWord(descriptor::ElementBytes) && byteIn(All, descriptor::TypeCode);
  for (unsigned D = 0; IsWhole && D < *Rank; ++D)
    for (descriptor::Field F :
         {descriptor::LowerBound, descriptor::Extent, descriptor::Stride})
      IsWhole &= HasWord(descriptor::offsetOf(F, D));
  return IsWhole ? All : Assignment::Fields();
}

/// Whether nothing reads the descriptor but calls that fill it first.
bool isMadeForCalls(Value &Descriptor) {
  auto IsAddress = IsaPred<GetElementPtrInst>;
  return isa<AllocaInst>(Descriptor) &&
         all_of(computedFrom(Descriptor, IsAddress), [&](Value *Address) {
           return all_of(Address->uses(), [&](Use &U) {
             auto *I = cast<Instruction>(U.getUser());
             return IsAddress(I) || I->isLifetimeStartOrEnd() ||
                    (isa<StoreInst>(I) && U.getOperandNo() == 1) ||
                    (isAssign(I) &&
                     !fieldsBefore(*cast<CallInst>(I), &Descriptor).empty());
           });
         });
}

/// The type of a part, and their number, by CFI_type_t.
std::pair<Type *, unsigned> elementOf(uint64_t Code, LLVMContext &Context) {
  enum { Int8 = 7, Int64 = 10, Float = 27, Double, FloatPair = 34, DoublePair };
  if (Code >= Int8 && Code <= Int64)
    return {Type::getIntNTy(Context, 8U << (Code - Int8)), 1};
  if (Code == Float || Code == FloatPair)
    return {Type::getFloatTy(Context), Code == Float ? 1 : 2};
  if (Code == Double || Code == DoublePair)
    return {Type::getDoubleTy(Context), Code == Double ? 1 : 2};
  return {};
}

} // namespace

std::optional<Assignment> assignmentOf(const Instruction &I) {
  if (!isAssign(&I) || I.getDataLayout().getPointerSizeInBits() != 64 ||
      languageOf(*I.getModule()) != Language::Fortran ||
      !isMadeForCalls(*I.getOperand(1)))
    return std::nullopt;
  const auto &Call = cast<CallInst>(I);
  Assignment A{.Right = fieldsBefore(Call, I.getOperand(1))};
  A.Rank = byteIn(A.Right, descriptor::Rank).value_or(0);
  std::tie(A.Part, A.Parts) = elementOf(
      byteIn(A.Right, descriptor::TypeCode).value_or(0), I.getContext());
  if (isMadeForCalls(*I.getOperand(0))) {
    A.Left = fieldsBefore(Call, I.getOperand(0));
    if (byteIn(A.Left, descriptor::Rank) != A.Rank)
      return std::nullopt;
  }
  return A.Rank && A.Part ? std::optional(A) : std::nullopt;
}

} // namespace facet
