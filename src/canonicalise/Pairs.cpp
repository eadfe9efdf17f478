// Takes complex numbers apart, so that the model sees only reals.
//
//   z = __muldc3(a, b, c, d)   =>   re = __muldc3.0(a, b, c, d)
//                                   im = __muldc3.1(a, b, c, d)
//
// The library's functions are pure, so calling one twice changes nothing.

#include "canonicalise/Passes.h"
#include "detect/Attributes.h"
#include "detect/Instructions.h"
#include "detect/Operations.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/Scalarizer.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace facet {
namespace {

/// A function that makes the same call, and returns one part of the result.
Function *partOf(CallInst &Call, unsigned Part, Clone &C) {
  Function *Callee = Call.getCalledFunction();
  Type *Real = Call.getType()->getContainedType(0);
  Function *Fn = Function::Create(
      FunctionType::get(Real, Callee->getFunctionType()->params(), false),
      GlobalValue::InternalLinkage, "facet." + Callee->getName(),
      Callee->getParent());
  inheritAttributes(C.original(), *Fn);
  Fn->setDoesNotAccessMemory();
  Fn->setWillReturn();
  // The compiler multiplies in line, and calls only to recover from a NaN.
  if (Callee->getName().starts_with("__mul"))
    Fn->addFnAttr(Attribute::Cold);
  Fn->removeFnAttr(Attribute::Hot);
  IRBuilder<> B(BasicBlock::Create(Fn->getContext(), "", Fn));
  auto *Whole = cast<CallInst>(B.Insert(Call.clone()));
  Whole->setDebugLoc({});
  for (Argument &Formal : Fn->args())
    Whole->setArgOperand(Formal.getArgNo(), &Formal);
  B.CreateRet(Call.getType()->isVectorTy() ? B.CreateExtractElement(Whole, Part)
                                           : B.CreateExtractValue(Whole, Part));
  return Fn;
}

void splitCall(CallInst &Call, Clone &C) {
  IRBuilder<> B(&Call);
  Value *Parts[2], *Whole = PoisonValue::get(Call.getType());
  for (unsigned Part : {0, 1}) {
    Parts[Part] =
        B.CreateCall(partOf(Call, Part, C), SmallVector<Value *>(Call.args()));
    Whole = Call.getType()->isVectorTy()
                ? B.CreateInsertElement(Whole, Parts[Part], Part)
                : B.CreateInsertValue(Whole, Parts[Part], Part);
  }
  for (User *U : make_early_inc_range(Call.users()))
    if (auto *Extract = dyn_cast<ExtractValueInst>(U)) {
      Extract->replaceAllUsesWith(Parts[Extract->getIndices()[0]]);
      Extract->eraseFromParent();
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
    if (auto *Call = dyn_cast<CallInst>(&I); Call && isComplexArithmetic(*Call))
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
