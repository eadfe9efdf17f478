#include "detect/Instructions.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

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

Refusal refusalAt(const Instruction &I, Why Reason, std::string Detail) {
  return {Reason, std::move(Detail),
          I.getDebugLoc() ? I.getDebugLoc().getLine() : 0};
}

CallKind classify(const CallInst &Call, const TargetLibraryInfo &Libraries) {
  if (Call.isLifetimeStartOrEnd() || isa<AssumeInst>(Call) ||
      isa<NoAliasScopeDeclInst>(Call) || Call.isDebugOrPseudoInst())
    return CallKind::Marker;
  if (isa<MemSetInst, MemTransferInst>(Call))
    return Call.isVolatile() ? CallKind::Opaque : CallKind::Fill;
  if (!Call.getCalledFunction() || !Call.doesNotThrow() || !Call.willReturn() ||
      Call.isConvergent() || Call.hasOperandBundles() || Call.isStrictFP() ||
      Call.cannotDuplicate() || Call.getType()->isVoidTy())
    return CallKind::Opaque;
  if (Call.doesNotAccessMemory())
    return CallKind::Pure;
  LibFunc Known = NotLibFunc;
  if (Libraries.getLibFunc(Call, Known) &&
      Call.getType()->isFloatingPointTy() &&
      Call.getMemoryEffects()
          .getWithoutLoc(IRMemLocation::ErrnoMem)
          .doesNotAccessMemory())
    return CallKind::SetsErrno;
  return CallKind::Opaque;
}

std::optional<Refusal> screen(const Instruction &I,
                              const TargetLibraryInfo &Libraries) {
  if (I.isVolatile() || I.isAtomic())
    return refusalAt(I, Why::OrderedAccess);
  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    const auto *Plain = dyn_cast<CallInst>(Call);
    CallKind Kind = Plain ? classify(*Plain, Libraries) : CallKind::Opaque;
    if (Kind == CallKind::Opaque)
      return opaqueCall(*Call);
    if (Kind == CallKind::Marker)
      return std::nullopt;
  }
  if (!isSupported(I.getType()))
    return unknownType(I, I.getType());
  for (const Value *Operand : I.operands())
    if (!isSupported(Operand->getType()))
      return unknownType(I, Operand->getType());
  if (isa<LoadInst, StoreInst>(I) && !isWholeCell(getLoadStoreType(&I)))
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
