#include "detect/Aliases.h"

#include "detect/Chunks.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace facet {
namespace {

/// The names in the access's type tag, from its own to the root's.
SmallVector<StringRef> typeNamesOf(const Instruction &I) {
  SmallVector<StringRef> Names;
  const MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa);
  for (const auto *Type = Tag ? dyn_cast<MDNode>(Tag->getOperand(1)) : nullptr;
       Type && Type->getNumOperands();
       Type = Type->getNumOperands() > 1 ? dyn_cast<MDNode>(Type->getOperand(1))
                                         : nullptr)
    if (const auto *Name = dyn_cast<MDString>(Type->getOperand(0)))
      Names.push_back(Name->getString());
  return Names;
}

/// flang gives each dummy argument a type of its own. That holds within one
/// call, and an inlined one may be made again in each iteration.
bool holdsForOneCall(const Instruction &A, const Instruction &B,
                     const Function &In) {
  SmallVector<StringRef> Names = typeNamesOf(A);
  append_range(Names, typeNamesOf(B));
  return is_contained(Names, "dummy arg data") &&
         !is_contained(Names, "descriptor member") &&
         Names.back() != ("Flang function root " + In.getName()).str();
}

} // namespace

bool areApartByType(const Clone &C, const Instruction &A,
                    const Instruction &B) {
  if (!isa<LoadInst, StoreInst>(A) || !isa<LoadInst, StoreInst>(B) ||
      holdsForOneCall(A, B, C.original()))
    return false;
  SimpleAAQueryInfo Query(C.analyses().getResult<AAManager>(C.original()));
  return TypeBasedAAResult(false).alias(MemoryLocation::get(&A),
                                        MemoryLocation::get(&B), Query,
                                        nullptr) == AliasResult::NoAlias;
}

bool areDistinctObjects(const Clone &C, Value *A, Value *B) {
  A = A ? C.originalOf(getUnderlyingObject(A)) : nullptr;
  B = B ? C.originalOf(getUnderlyingObject(B)) : nullptr;
  return A && B &&
         C.analyses().getResult<AAManager>(C.original()).isNoAlias(A, B);
}

bool isAlwaysReadable(const Clone &C, Instruction &Access) {
  const DataLayout &Layout = Access.getDataLayout();
  int64_t Offset = 0;
  Value *Base = GetPointerBaseWithConstantOffset(
      getLoadStorePointerOperand(&Access), Offset, Layout);
  Value *Object = C.originalOf(Base);
  if (!Object || Offset < 0 ||
      !(isa<GlobalVariable, AllocaInst>(Object) ||
        (isa<Argument>(Object) &&
         (!Object->canBeFreed() || isParallelRegion(C.original())))))
    return false;
  APInt End(Layout.getIndexTypeSizeInBits(Base->getType()),
            Offset + Layout.getTypeStoreSize(getLoadStoreType(&Access)), false,
            true);
  return isDereferenceableAndAlignedPointer(Object, Align(1), End, Layout);
}

bool isSeenElsewhere(const Value &Variable) {
  return PointerMayBeCaptured(&Variable, true, UINT_MAX);
}

uint64_t bytesOfLocal(const Value *V) {
  const auto *Local = dyn_cast_or_null<AllocaInst>(V);
  std::optional<TypeSize> Bytes =
      Local ? Local->getAllocationSize(Local->getDataLayout()) : std::nullopt;
  return Bytes && Bytes->isFixed() ? Bytes->getFixedValue() : 0;
}

unsigned bytesOfSmallLocal(const Value *V) {
  constexpr unsigned MostBytes = 512;
  uint64_t Bytes = bytesOfLocal(V);
  return Bytes <= MostBytes ? Bytes : 0;
}

} // namespace facet
