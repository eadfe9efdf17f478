#include "detect/OffLimits.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

/// UndefinedBehaviorSanitizer leaves no attribute, only its calls.
bool hasUndefinedBehaviourChecks(const Function &Fn) {
  return any_of(instructions(Fn), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    return Callee && (Callee->getName().starts_with("__ubsan_") ||
                      Callee->getIntrinsicID() == Intrinsic::ubsantrap);
  });
}

bool isSanitised(const Function &Fn) {
  return hasUndefinedBehaviourChecks(Fn) ||
         any_of(
             ArrayRef({Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
                       Attribute::SanitizeMemory, Attribute::SanitizeThread,
                       Attribute::SanitizeMemTag, Attribute::SanitizeType,
                       Attribute::SanitizeRealtime,
                       Attribute::SanitizeNumericalStability}),
             [&](Attribute::AttrKind Kind) { return Fn.hasFnAttribute(Kind); });
}

} // namespace

const char *howOffLimits(const Function &Fn) {
  if (Fn.hasOptNone() || Fn.hasFnAttribute(Attribute::Naked))
    return "without optimisation";
  if (Fn.hasOptSize())
    return "for size, or is cold";
  if (isSanitised(Fn))
    return "with a sanitiser";
  if (Fn.hasFnAttribute(Attribute::StrictFP))
    return "with strict floating point";
  if (Fn.hasFnAttribute(Attribute::NoImplicitFloat))
    return "without vector registers";
  if (Fn.isPresplitCoroutine() || Fn.hasGC())
    return "as a coroutine, or for a garbage collector";
  if (Fn.callsFunctionThatReturnsTwice())
    return "for a return from setjmp or the like";
  return nullptr;
}

} // namespace facet
