// Takes complex numbers apart, so that the model sees only reals.
//
//   z = __muldc3(a, b, c, d)   =>   re = __muldc3.0(a, b, c, d)
//                                   im = __muldc3.1(a, b, c, d)
//
// The library's functions set at most errno, so calling one twice changes
// nothing.

#include "canonicalise/Passes.h"
#include "detect/Attributes.h"
#include "detect/Callees.h"
#include "detect/Instructions.h"
#include "detect/Maths.h"
#include "detect/Operations.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace facet {
namespace {

Value *partOf(IRBuilder<> &B, Value *Pair, unsigned Part) {
  return Pair->getType()->isVectorTy() ? B.CreateExtractElement(Pair, Part)
                                       : B.CreateExtractValue(Pair, Part);
}

Value *pairOf(IRBuilder<> &B, Type *Pair, Value *Real, Value *Imaginary) {
  Value *Whole = PoisonValue::get(Pair);
  for (auto [N, Part] : enumerate(std::array{Real, Imaginary}))
    Whole = Pair->isVectorTy() ? B.CreateInsertElement(Whole, Part, N)
                               : B.CreateInsertValue(Whole, Part, N);
  return Whole;
}

/// The call's operands, with pairs taken apart.
SmallVector<Value *> realsOf(CallInst &Call) {
  IRBuilder<> B(&Call);
  SmallVector<Value *> Reals;
  for (Value *Operand : Call.args())
    if (isPair(Operand->getType()))
      Reals.append({partOf(B, Operand, 0), partOf(B, Operand, 1)});
    else
      Reals.push_back(Operand);
  return Reals;
}

/// Calls a new function that makes the same call, and returns one part of the
/// result, or all of one that is no pair.
Value *callForPart(CallInst &Call, ArrayRef<Value *> Reals, unsigned Part,
                   Clone &C) {
  Function *Callee = Call.getCalledFunction();
  bool GivesPair = isPair(Call.getType());
  Function *Fn = Function::Create(
      FunctionType::get(
          GivesPair ? Call.getType()->getContainedType(0) : Call.getType(),
          map_to_vector(Reals, std::mem_fn(&Value::getType)), false),
      GlobalValue::InternalLinkage, "facet." + Callee->getName(),
      Callee->getParent());
  inheritAttributes(C.original(), *Fn);
  Fn->setMemoryEffects(isComplexArithmetic(Call) ? MemoryEffects::none()
                                                 : effectsOf(Call).value());
  Fn->setWillReturn();
  // The compiler multiplies in line, and calls only to recover from a NaN.
  if (Callee->getName().starts_with("__mul"))
    Fn->addFnAttr(Attribute::Cold);
  Fn->removeFnAttr(Attribute::Hot);
  if (GivesPair)
    Fn->addFnAttr(HalfMark);
  IRBuilder<> B(BasicBlock::Create(Fn->getContext(), "", Fn));
  auto *Whole = cast<CallInst>(Call.clone());
  Whole->setDebugLoc({});
  Argument *Formal = Fn->arg_begin();
  for (Use &Operand : Whole->args()) {
    Operand = isPair(Operand->getType())
                  ? pairOf(B, Operand->getType(), Formal, Formal + 1)
                  : Formal;
    Formal += 1 + isPair(Operand->getType());
  }
  B.Insert(Whole);
  B.CreateRet(GivesPair ? partOf(B, Whole, Part) : Whole);
  return IRBuilder<>(&Call).CreateCall(Fn, Reals);
}

void splitCall(CallInst &Call, Clone &C) {
  SmallVector<Value *> Reals = realsOf(Call);
  Value *Whole = callForPart(Call, Reals, 0, C);
  if (isPair(Call.getType())) {
    IRBuilder<> B(&Call);
    Value *Parts[] = {Whole, callForPart(Call, Reals, 1, C)};
    Whole = pairOf(B, Call.getType(), Parts[0], Parts[1]);
    for (User *U : make_early_inc_range(Call.users()))
      if (auto *Extract = dyn_cast<ExtractValueInst>(U)) {
        Extract->replaceAllUsesWith(Parts[Extract->getIndices()[0]]);
        Extract->eraseFromParent();
      }
  }
  Call.replaceAllUsesWith(Whole);
  Call.eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructions(Whole);
}

} // namespace

void splitPairs(Clone &C) {
  Function &Fn = C.function();
  if (none_of(instructions(Fn), hasPair))
    return;
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(Fn))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && hasPair(I) &&
        (isComplexArithmetic(*Call) || isLibraryMaths(*Call)))
      Calls.push_back(Call);
    // LLVM would fold the call for a constant part, but not that for the pair.
    else if (Call && hasPair(I) && classOf(I) == OpClass::Call)
      throw pairRefusal(I);
  for (CallInst *Call : Calls)
    splitCall(*Call, C);
  ScalarizerPass({.ScalarizeLoadStore = true}).run(Fn, C.analyses());
  C.analyses().clear(Fn, Fn.getName());
  for (Instruction &I : instructions(Fn))
    if (!C.isInvariant(&I) && hasPair(I))
      throw pairRefusal(I);
}

} // namespace facet
