// A prefetch changes no value and cannot fault, so a scout needs no model or
// guard. It does take time where the data is near already, so it is raced:
//
//   if (bytes >= second cache && wins(bytes)) scout(a, ...); else nest
//
// It is a function of its own. In the nest, even a test for each row takes
// registers and time that a light stencil misses.

#include "scout/Copy.h"

#include "detect/Attributes.h"
#include "detect/Exactness.h"
#include "emit/Prefetch.h"
#include "emit/Race.h"
#include "emit/Trace.h"
#include "runtime/Race.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostInstructions = 4000;
/// On Zen 5, all from 512 to 2048 gain alike.
constexpr int64_t BytesAhead = 768;
/// No scout is so fast that it wins unopposed.
constexpr double CyclesEachByte = 1.0 / 4096;

bool isCopyable(const Instruction &I) {
  // With such flags or operations, two copies might differ. And the values that
  // the copy is handed go through a structure, which must have a size.
  auto IsScalable = [](const Value *V) { return V->getType()->isScalableTy(); };
  if ((isa<FPMathOperator>(I) && I.getFastMathFlags().any()) ||
      isExtremum(&I) || IsScalable(&I) ||
      any_of(I.operand_values(), IsScalable) ||
      isa<AllocaInst, LifetimeIntrinsic, VAArgInst, IndirectBrInst>(I))
    return false;
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return !isa<CallBase>(I);
  // Those that tell of their frame give a pointer.
  return Call->willReturn() && !Call->isConvergent() &&
         (Call->isAssumeLikeIntrinsic() || isa<MemIntrinsic>(Call) ||
          (!Call->getType()->isPointerTy() &&
           (Call->doesNotAccessMemory() || Call->onlyAccessesArgMemory() ||
            Call->getIntrinsicID() == Intrinsic::masked_gather ||
            Call->getIntrinsicID() == Intrinsic::masked_scatter)));
}

/// Returns the blocks of a copy that starts at the end of From.
SmallVector<BasicBlock *> copyNest(const llvm::Loop &Nest,
                                   ArrayRef<Stream> Streams, BasicBlock &From) {
  ValueToValueMapTy Map;
  Map[Nest.getLoopPreheader()] = &From;
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *Block : Nest.blocks())
    Map[Block] =
        Copies.emplace_back(CloneBasicBlock(Block, Map, "", From.getParent()));
  remapInstructionsInBlocks(Copies, Map);
  for (PHINode &Phi : Nest.getUniqueExitBlock()->phis())
    for (unsigned N : seq(Phi.getNumIncomingValues())) {
      Value *V = Phi.getIncomingValue(N), *Own = Map.lookup(V);
      Phi.addIncoming(Own ? Own : V,
                      cast<BasicBlock>(Map[Phi.getIncomingBlock(N)]));
    }
  for (const Stream &Row : Streams) {
    IRBuilder<> B(cast<Instruction>(Map[Row.Access]));
    prefetchLine(
        B, B.CreatePtrAdd(Map[Row.Address],
                          B.getInt64(Row.Step > 0 ? BytesAhead : -BytesAhead)));
  }
  return Copies;
}

/// If LLVM declines, the blocks stay where they are.
void outline(ArrayRef<BasicBlock *> Blocks) {
  Function &Outer = *Blocks[0]->getParent();
  CodeExtractor Extractor(Blocks, nullptr, /*AggregateArgs=*/true, nullptr,
                          nullptr, nullptr, false, false, nullptr,
                          "facet.scout");
  if (Function *Scout =
          Extractor.extractCodeRegion(CodeExtractorAnalysisCache(Outer))) {
    Scout->setAttributes({});
    inheritAttributes(Outer, *Scout);
    Scout->addFnAttr("facet-done");
  }
}

} // namespace

bool isCopyable(const llvm::Loop &Nest) {
  size_t Size = 0;
  BasicBlock *Exit = Nest.getUniqueExitBlock();
  return Exit && !Exit->isEHPad() && Nest.isLoopSimplifyForm() &&
         all_of(Nest.blocks(), [&](const BasicBlock *Block) {
           return (Size += Block->size()) <= MostInstructions &&
                  !Block->hasAddressTaken() &&
                  all_of(*Block,
                         [](const Instruction &I) { return isCopyable(I); });
         });
}

void addScout(const llvm::Loop &Nest, ArrayRef<Stream> Streams, Value *Bytes,
              const Machine &Hw, const Options &Opts) {
  DebugLoc Place = Nest.getStartLoc();
  BasicBlock *Start = Nest.getLoopPreheader(),
             *Exit = Nest.getUniqueExitBlock();
  Function &Fn = *Start->getParent();
  BasicBlock *Original = Start->splitBasicBlock(Start->getTerminator());
  Exit->splitBasicBlock(Exit->getFirstNonPHIIt());
  auto NewBlock = [&] {
    return BasicBlock::Create(Fn.getContext(), "", &Fn, Original);
  };
  BasicBlock *Small = NewBlock(), *Large = NewBlock(), *Lost = NewBlock(),
             *Won = NewBlock();
  SmallVector<BasicBlock *> Copies = copyNest(Nest, Streams, *Won);
  Value *Ticket = addTicket(*Start, *Exit, Place);

  IRBuilder<> B(&*Fn.getEntryBlock().getFirstInsertionPt());
  Type *Word = B.getIntPtrTy(Fn.getDataLayout());
  Value *Extent = B.CreateAlloca(Word);
  auto Enter = [&](BasicBlock *Block) {
    B.SetInsertPoint(Block);
    B.SetCurrentDebugLocation(Place);
  };
  Start->getTerminator()->eraseFromParent();
  Enter(Start);
  B.CreateCondBr(B.CreateICmpUGE(Bytes, B.getInt64(Hw.SecondCache)), Large,
                 Small);
  Enter(Large);
  B.CreateStore(B.CreateTrunc(Bytes, Word), Extent);
  Value *Choice =
      askRace(B, Ticket, Extent, 1, B.getFalse(), CyclesEachByte).Choice;
  B.CreateCondBr(
      B.CreateICmpEQ(Choice, B.getInt32(static_cast<int>(race::Choice::Fast))),
      Won, Lost);
  for (BasicBlock *Block : {Small, Lost}) {
    Enter(Block);
    B.CreateBr(Original);
  }
  Enter(Won);
  markPassed(B, Ticket, true);
  B.CreateBr(Copies[0]);
  outline(Copies);
  if (Opts.Trace)
    addTrace(*Won, {Original},
             {{TooSmall, Small},
              {"prefetching was being timed, or showed no gain", Lost}},
             Place, "scout");
}

} // namespace facet
