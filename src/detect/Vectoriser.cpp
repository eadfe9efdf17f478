// Whether LLVM vectorises a loop turns on its tests for overlap, its costs and
// many small limits. So its own pass is asked, on a copy of the function.
// Little runs between Facet and that pass, so the answer is nearly always the
// real one.

#include "detect/Vectoriser.h"

#include "detect/Candidates.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Vectorize/LoopVectorize.h"

using namespace llvm;

namespace facet {
namespace {

/// Takes the pass's remarks in the user's stead.
struct Listener : DiagnosticHandler {
  explicit Listener(SmallPtrSetImpl<const Value *> &Headers)
      : Headers(Headers) {}

  bool isAnyRemarkEnabled() const override { return true; }
  bool isPassedOptRemarkEnabled(StringRef) const override { return true; }
  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    if (const auto *Remark = dyn_cast<OptimizationRemark>(&Info);
        Remark && Remark->getRemarkName() == "Vectorized")
      Headers.insert(Remark->getCodeRegion());
    return true;
  }

  SmallPtrSetImpl<const Value *> &Headers;
};

/// CloneFunction would use up numbers of the module's debug information.
Function *copyOf(Function &Fn, ValueToValueMapTy &Copies) {
  Function *Copy = Function::Create(
      Fn.getFunctionType(), GlobalValue::InternalLinkage, "", Fn.getParent());
  Copy->setAttributes(Fn.getAttributes());
  if (Fn.hasPersonalityFn())
    Copy->setPersonalityFn(Fn.getPersonalityFn());
  for (auto [Formal, Own] : zip(Fn.args(), Copy->args()))
    Copies[&Formal] = &Own;
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock &Block : Fn)
    Copies[&Block] = Blocks.emplace_back(
        CloneBasicBlock(&Block, Copies, "", Copy, nullptr, false));
  stripDebugInfo(*Copy);
  remapInstructionsInBlocks(Blocks, Copies);
  return Copy;
}

constexpr const char *NumberMark = "facet.number";

/// For each numbered loop, the gathers and scatters for each lane of its widest
/// copy.
DenseMap<int, double> countGathers(Function &Fn) {
  DenseMap<int, double> Counts;
  DominatorTree Dominators(Fn);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    std::optional<int> Number = getOptionalIntLoopAttribute(L, NumberMark);
    double Count = 0;
    for (BasicBlock *Block : L->blocks())
      for (Instruction &I : *Block)
        if (auto *Call = dyn_cast<IntrinsicInst>(&I);
            Call &&
            is_contained({Intrinsic::masked_gather, Intrinsic::masked_scatter},
                         Call->getIntrinsicID()))
          Count += 1.0 / cast<VectorType>(I.getOperand(0)->getType())
                             ->getElementCount()
                             .getKnownMinValue();
    if (Number && Count) {
      double &Least = Counts.try_emplace(*Number, Count).first->second;
      Least = std::min(Least, Count);
    }
  }
  return Counts;
}

} // namespace

VectorisedLoops::Result VectorisedLoops::find() const {
  // The addresses of its blocks would lead the copy back into it.
  if (any_of(Fn, std::mem_fn(&BasicBlock::hasAddressTaken)))
    return Result();
  TimeTraceScope Scope("FacetAskVectoriser");
  Module &M = *Fn.getParent();
  ValueToValueMapTy Copies;
  Function *Trial = copyOf(Fn, Copies);
  for (Loop *L : Analyses.getResult<LoopAnalysis>(*Trial))
    if (L->isInnermost() && !isHeavy(*L))
      addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
  SmallVector<std::pair<const BasicBlock *, const Value *>> Headers;
  for (Loop *L : Analyses.getResult<LoopAnalysis>(Fn).getLoopsInPreorder()) {
    auto *Copy = cast<BasicBlock>(Copies[L->getHeader()]);
    addStringMetadataToLoop(
        Analyses.getResult<LoopAnalysis>(*Trial).getLoopFor(Copy), NumberMark,
        Headers.size());
    Headers.emplace_back(L->getHeader(), Copy);
  }

  SmallPtrSet<const Value *, 8> Heard;
  LLVMContext &Context = Fn.getContext();
  std::unique_ptr<DiagnosticHandler> Users = Context.getDiagnosticHandler();
  Context.setDiagnosticHandler(std::make_unique<Listener>(Heard));
  bool IsRecorded = Context.getLLVMRemarkStreamer();
  Context.setLLVMRemarkStreamer(nullptr);
  LoopVectorizePass(LoopVectorizeOptions(true, false)).run(*Trial, Analyses);
  if (IsRecorded)
    Context.setLLVMRemarkStreamer(
        std::make_unique<LLVMRemarkStreamer>(*Context.getMainRemarkStreamer()));
  Context.setDiagnosticHandler(std::move(Users));

  DenseMap<int, double> Gathers = countGathers(*Trial);
  Analyses.clear(*Trial, Trial->getName());
  Trial->dropAllReferences();
  // The declarations that the pass has added come after it.
  for (Function &Added :
       make_early_inc_range(make_range(Trial->getIterator(), M.end())))
    Added.eraseFromParent();
  Result Vectorised;
  for (auto [Number, Both] : enumerate(Headers))
    if (Heard.contains(Both.second))
      Vectorised[Both.first] = Gathers.lookup(Number);
  return Vectorised;
}

} // namespace facet
