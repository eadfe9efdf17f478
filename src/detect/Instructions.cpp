#include "detect/Instructions.h"

#include "detect/Callees.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace facet {
namespace {

bool isSupported(const Type *T) {
  return T->isVoidTy() || T->isLabelTy() || T->isFloatTy() || T->isDoubleTy() ||
         (T->isPointerTy() && T->getPointerAddressSpace() == 0) ||
         (T->isIntegerTy() && T->getIntegerBitWidth() <= 64);
}

/// Vectors of other widths are not laid out as arrays of them are.
bool isWholeCell(const Type *T) {
  return !T->isIntegerTy() ||
         is_contained({8U, 16U, 32U, 64U}, T->getIntegerBitWidth());
}

Refusal unknownType(const Instruction &I, const Type *T) {
  std::string Name;
  raw_string_ostream(Name) << *T;
  return refusalAt(I, Why::UnknownType, Name);
}

Refusal opaqueCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return refusalAt(Call, Why::OpaqueCall,
                   Callee               ? demangle(Callee->getName())
                   : Call.isInlineAsm() ? "inline assembly"
                                        : "a function pointer");
}

} // namespace

DebugLoc inUsersCode(DebugLoc Place) {
  auto IsRustsOwn = [](StringRef File) {
    return File.ends_with(".rs") && (File.contains("library/core/src/") ||
                                     File.contains("library/alloc/src/") ||
                                     File.contains("library/std/src/"));
  };
  while (Place && Place.getInlinedAt() && IsRustsOwn(Place->getFilename()))
    Place = Place.getInlinedAt();
  return Place;
}

bool isShortShift(const Value *V) {
  // A longer one may well go round more than once.
  constexpr unsigned Longest = 8;
  const auto *Rest = dyn_cast<BinaryOperator>(V);
  const auto *Shift =
      Rest ? dyn_cast<ConstantInt>(Rest->getOperand(0)) : nullptr;
  return Shift && Rest->getOpcode() == Instruction::SRem &&
         Shift->getBitWidth() >= 32 && Shift->getValue().abs().ule(Longest);
}

bool isTripClamp(const Value *V) {
  constexpr unsigned LatestStart = 4;
  const auto *Most = dyn_cast<MinMaxIntrinsic>(V);
  const auto *Start = Most ? dyn_cast<ConstantInt>(Most->getRHS()) : nullptr;
  // The loop may have become a fill.
  auto EndsLoop = [](auto &Self, const User *U) -> bool {
    return isa<ICmpInst, MemIntrinsic>(U) ||
           (isa<ZExtInst, ShlOperator>(U) &&
            all_of(U->users(), [&](const User *X) { return Self(Self, X); }));
  };
  return Start && Most->isMax() && Start->getBitWidth() <= 64 &&
         Start->getValue().ule(LatestStart) && !Start->isZero() &&
         all_of(V->users(),
                [&](const User *U) { return EndsLoop(EndsLoop, U); });
}

bool isPeeledClamp(const Value *V) {
  using namespace PatternMatch;
  constexpr unsigned Farthest = 4;
  const auto *Least = dyn_cast<MinMaxIntrinsic>(V);
  const APInt *Neighbour = nullptr;
  return Least && Least->isMin() &&
         match(Least->getLHS(), m_Add(m_Value(), m_AllOnes())) &&
         match(Least->getRHS(), m_APInt(Neighbour)) &&
         Neighbour->getBitWidth() <= 64 && !Neighbour->isZero() &&
         Neighbour->ule(Farthest) && none_of(V->users(), IsaPred<ICmpInst>);
}

Refusal refusalAt(const Instruction &I, Why Reason, std::string Detail) {
  DebugLoc Place = inUsersCode(I.getDebugLoc());
  return {Reason, std::move(Detail), Place ? Place.getLine() : 0};
}

unsigned bytesOf(const Instruction &Access) {
  return Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access));
}

const Value *arrayOf(const Instruction &Access) {
  return getUnderlyingObject(getLoadStorePointerOperand(&Access), 0);
}

SmallVector<const Value *> basesOf(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, 0);
  return Objects;
}

Value *objectOf(const Instruction &Access) {
  SmallVector<const Value *> Objects =
      basesOf(getLoadStorePointerOperand(&Access));
  return Objects.size() == 1 ? const_cast<Value *>(Objects[0]) : nullptr;
}

bool isComplexArithmetic(const CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && Callee->isDeclaration() && isPair(Call.getType()) &&
         !Call.isStrictFP() &&
         is_contained({"__mulsc3", "__muldc3", "__divsc3", "__divdc3"},
                      Callee->getName());
}

bool isPair(const Type *T) {
  const auto *Vector = dyn_cast<FixedVectorType>(T);
  if (Vector ? Vector->getNumElements() != 2
             : !T->isStructTy() || T->getNumContainedTypes() != 2)
    return false;
  return all_of(T->subtypes(), [](const Type *Part) {
    return Part->isFloatTy() || Part->isDoubleTy();
  });
}

bool hasPair(const Instruction &I) {
  return isPair(I.getType()) || any_of(I.operand_values(), [](const Value *V) {
           return isPair(V->getType());
         });
}

Refusal pairRefusal(const Instruction &I) {
  return unknownType(I, isPair(I.getType()) ? I.getType()
                                            : I.getOperand(0)->getType());
}

CallKind classify(const CallInst &Call) {
  if (Call.isLifetimeStartOrEnd() || isa<AssumeInst>(Call) ||
      isa<NoAliasScopeDeclInst>(Call) || Call.isDebugOrPseudoInst() ||
      is_contained({Intrinsic::donothing, Intrinsic::var_annotation},
                   Call.getIntrinsicID()))
    return CallKind::Marker;
  if (isa<MemSetInst, MemTransferInst>(Call))
    return Call.isVolatile() ? CallKind::Opaque : CallKind::Fill;
  if (isComplexArithmetic(Call))
    return CallKind::Pure;
  std::optional<MemoryEffects> Effects = effectsOf(Call);
  if (!Effects || Call.isConvergent() || Call.hasOperandBundles() ||
      Call.isStrictFP() || Call.cannotDuplicate() || Call.getType()->isVoidTy())
    return CallKind::Opaque;
  if (Effects->doesNotAccessMemory())
    return CallKind::Pure;
  if (Effects->onlyWritesMemory() && Effects->onlyAccessesErrnoMem())
    return CallKind::SetsErrno;
  return CallKind::Opaque;
}

std::optional<Refusal> screen(const Instruction &I) {
  if (I.isVolatile() || I.isAtomic())
    return refusalAt(I, Why::OrderedAccess);
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    const auto *Plain = dyn_cast<CallInst>(Call);
    CallKind Kind = Plain ? classify(*Plain) : CallKind::Opaque;
    if (Kind == CallKind::Opaque)
      return opaqueCall(*Call);
    if (Kind == CallKind::Marker)
      return std::nullopt;
  }
  // splitPairs takes these apart, or refuses them.
  if (hasPair(I) && !I.isTerminator())
    return std::nullopt;
  if (!isSupported(I.getType()))
    return unknownType(I, I.getType());
  for (const Value *Operand : I.operands())
    if (!isSupported(Operand->getType()))
      return unknownType(I, Operand->getType());
  // LLVM shrinks a static variable that has only two values to one bit.
  if (isa<LoadInst, StoreInst>(I) && !isWholeCell(getLoadStoreType(&I)) &&
      !(I.getType()->isIntegerTy(1) && isa<GlobalVariable>(I.getOperand(0))))
    return unknownType(I, getLoadStoreType(&I));
  if (!isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
           FreezeInst, GetElementPtrInst, PHINode, LoadInst, StoreInst,
           CallInst, BranchInst, SwitchInst>(I))
    return refusalAt(I, Why::UnknownInstruction, I.getOpcodeName());
  if (const auto *Gep = dyn_cast<GetElementPtrInst>(&I);
      Gep && Gep->getSourceElementType()->isScalableTy())
    return unknownType(I, Gep->getSourceElementType());
  return std::nullopt;
}

} // namespace facet
