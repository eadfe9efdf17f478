// An inner loop that depends on data becomes one operation of the model:
//
//   for (k = first[i]; k < first[i + 1]; k++) s += v[k] * x[at[k]];
//   =>  s = loop(first[i], first[i + 1], v, x, at)
//
// The loops around it can then be reordered and shared among threads, or give
// it lanes that run in lockstep (emit/Lockstep.cpp).

#include "lift/Outline.h"

#include "detect/Attributes.h"
#include "detect/Operations.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace facet {
namespace {

/// A span that only reads runs once for each value that it passes on.
constexpr unsigned MostResults = 3;

/// Gives the span a last block that nothing else leads to.
void isolateJoin(Clone &C, Span &S) {
  SmallSetVector<BasicBlock *, 4> Own;
  for (BasicBlock *From : predecessors(S.Join))
    if (From == S.Head || S.Arms.contains(From))
      Own.insert(From);
  if (!S.Join->hasNPredecessors(Own.size()))
    S.Join = SplitBlockPredecessors(S.Join, Own.getArrayRef(), "",
                                    &C.Dominators, &C.Loops, nullptr, true);
}

/// Of a value that a loop keeps storing to one cell, LLVM's vectors need only
/// the last lane. They compute the others from junk, which raises flags.
void keepLastStoresScalar(Function &Fn) {
  LoopInfo Loops{DominatorTree(Fn)};
  for (Instruction &I : instructions(Fn))
    if (Loop *L = Loops.getLoopFor(I.getParent());
        L && isa<StoreInst>(I) && L->isLoopInvariant(I.getOperand(1)) &&
        I.getOperand(0)->getType()->isFloatingPointTy())
      addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
}

/// The function computes all results, so that one run in lockstep serves them.
CallInst *outline(Clone &C, const Span &S, ArrayRef<PHINode *> Results,
                  PHINode *Result, LoopCalls &Calls) {
  SetVector<Value *> Inputs;
  auto Need = [&](Value *V) {
    auto *I = dyn_cast<Instruction>(V);
    if (I ? !S.Arms.contains(I->getParent()) : isa<Argument>(V))
      Inputs.insert(V);
  };
  for_each(S.Head->getTerminator()->operand_values(), Need);
  for (BasicBlock *Arm : S.Arms)
    for (Instruction &I : *Arm)
      for_each(I.operand_values(), Need);
  for (PHINode *Each : Results)
    for_each(Each->operand_values(), Need);

  IRBuilder<> B(S.Join, S.Join->getFirstInsertionPt());
  auto Types =
      to_vector(map_range(Inputs, [](Value *V) { return V->getType(); }));
  Function *Fn = Function::Create(
      FunctionType::get(Result ? Result->getType() : B.getInt32Ty(), Types,
                        false),
      GlobalValue::InternalLinkage, C.function().getName() + ".loop",
      C.function().getParent());
  inheritAttributes(C.original(), *Fn);
  Fn->addFnAttr(LoopMark);
  C.Outlined.push_back(Fn);

  ValueToValueMapTy Map;
  for (auto [Input, Formal] : zip(Inputs, Fn->args()))
    Map[Input] = &Formal;
  auto *Entry = BasicBlock::Create(Fn->getContext(), "", Fn);
  S.Head->getTerminator()->clone()->insertInto(Entry, Entry->end());
  SmallVector<BasicBlock *> Blocks{Entry};
  for (BasicBlock *Arm : S.Arms)
    Map[Arm] = Blocks.emplace_back(CloneBasicBlock(Arm, Map, "", Fn));
  Map[S.Head] = Entry;
  Map[S.Join] =
      Blocks.emplace_back(BasicBlock::Create(Fn->getContext(), "", Fn));
  IRBuilder<> Exit(Blocks.back());
  Value *Returned = Exit.getInt32(0);
  for (PHINode *Each : Results)
    if (Value *Copy = Exit.Insert(Each->clone()); Each == Result)
      Returned = Copy;
  Exit.CreateRet(Returned);
  remapInstructionsInBlocks(Blocks, Map);
  keepLastStoresScalar(*Fn);

  B.SetCurrentDebugLocation(S.Head->getTerminator()->getDebugLoc());
  CallInst *Call = B.CreateCall(Fn, Inputs.getArrayRef());
  LoopCall &Made = Calls[Call] = {&S, decltype(LoopCall::Copies)()};
  for (BasicBlock *Arm : S.Arms)
    for (Instruction &I : *Arm)
      Made.Copies[&I] = cast<Instruction>(Map[&I]);
  return Call;
}

} // namespace

LoopCalls outlineSpans(Clone &C, DataBranches &Branches) {
  LoopCalls Calls;
  for (Span &S : Branches.Opaque) {
    isolateJoin(C, S);
    Symbolic Values(C, findEndlessLoops(C, Branches));
    SmallVector<PHINode *> Results;
    for (PHINode &Phi : S.Join->phis())
      if (!Phi.use_empty() && !Values.isInduction(Phi))
        Results.push_back(&Phi);
    bool Stores = any_of(S.Arms, [](BasicBlock *Arm) {
      return any_of(*Arm, IsaPred<StoreInst>);
    });
    if (Results.size() > (Stores ? 1 : MostResults))
      throw *Branches.Obstacle;
    if (Results.empty())
      outline(C, S, {}, nullptr, Calls);
    for (PHINode *Result : Results)
      Result->replaceAllUsesWith(outline(C, S, Results, Result, Calls));
  }
  return Calls;
}

} // namespace facet
