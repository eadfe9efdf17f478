// Threads take shares of a loop from an atomic counter, so uneven iterations
// balance out. runtime/Team.cpp starts them.

#include "emit/Threads.h"

#include "detect/Attributes.h"
#include "emit/Errno.h"
#include "emit/Runtime.h"
#include "support/Refusal.h"

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"

using namespace llvm;

namespace facet {
namespace {

/// Shares for each thread, where nothing else suggests a size.
constexpr int64_t SharesEach = 4;

Value *divideUp(IRBuilder<> &B, Value *N, Value *D) {
  return B.CreateUDiv(B.CreateAdd(N, B.CreateSub(D, B.getInt64(1))), D);
}

} // namespace

// Stages end in order, so one that is half a ring ahead has not started, and
// the last user of its word has ended.
Stage::Stage(Frame &F, Value *Ring, Value *Number)
    : F(F), Ring(Ring), Number(Number) {
  F.B.CreateAlignedStore(F.B.getInt64(INT64_MIN), slot(Slots / 2), Align(8))
      ->setAtomic(AtomicOrdering::Release);
}

Value *Stage::slot(int64_t Ahead) {
  return F.B.CreateGEP(
      F.B.getInt64Ty(), Ring,
      F.B.CreateAnd(F.B.CreateAdd(Number, F.B.getInt64(Ahead)), Slots - 1));
}

void Stage::advance(Value *Position, function_ref<void()> Body) {
  IRBuilder<> &B = F.B;
  BasicBlock *Look = F.newBlock("look"), *Wait = F.newBlock("wait"),
             *Go = F.newBlock();
  B.CreateBr(Look);
  B.SetInsertPoint(Look);
  LoadInst *Reached = B.CreateAlignedLoad(B.getInt64Ty(), slot(-1), Align(8));
  Reached->setAtomic(AtomicOrdering::Acquire);
  B.CreateCondBr(B.CreateICmpSGE(Reached, Position), Go, Wait);
  B.SetInsertPoint(Wait);
  callRuntime(B, "team.yield", B.getVoidTy());
  B.CreateBr(Look);
  B.SetInsertPoint(Go);
  Body();
  B.CreateAlignedStore(Position, slot(0), Align(8))
      ->setAtomic(AtomicOrdering::Release);
}

TeamCode emitSharedLoop(Frame &F, Scratch &Memory, const Node &N,
                        Value *MostThreads, function_ref<void(Stage *)> Body) {
  IRBuilder<> &B = F.B;
  const Loop &L = N.Loop;
  TeamCode Code;
  Frame::Span All = F.spanOf(rangesOf(N.Parts, L.Position, F.P.M.Context));
  F.ifThen(All.IsLive, [&] {
    Value *One = B.getInt64(1), *Grain = B.getInt64(L.Step);
    Value *Count = B.CreateAdd(B.CreateSub(All.Last, All.First), One);
    if (L.IsPipelined)
      MostThreads = F.min(MostThreads, B.getInt64(Stage::MostThreads));
    Value *Team =
        B.CreateSelect(F.isEnough(*N.Work),
                       F.min(MostThreads, divideUp(B, Count, Grain)), One);
    Value *Rounds =
        L.LongestShare
            ? divideUp(B, Count, B.CreateMul(Team, B.getInt64(L.LongestShare)))
            : B.CreateSelect(B.CreateICmpEQ(Team, One), One,
                             B.getInt64(SharesEach));
    Value *Share = B.CreateMul(
        divideUp(B, Count, B.CreateMul(B.CreateMul(Team, Rounds), Grain)),
        Grain);
    Value *Ring = nullptr;
    if (L.IsPipelined) {
      Share = Grain;
      // Nothing holds the first stage back.
      std::vector<uint64_t> Start(Stage::Slots, INT64_MIN);
      Start.back() = INT64_MAX;
      Constant *Words = ConstantDataArray::get(B.getContext(), Start);
      Ring = F.stackSlot(Words->getType());
      B.CreateStore(Words, Ring);
    }
    Value *Taken = F.stackSlot(B.getInt64Ty(), CacheLine);
    Value *Joined = F.stackSlot(B.getInt64Ty());
    B.CreateStore(All.First, Taken);
    B.CreateStore(B.getInt64(0), Joined);
    auto Take = [&](Value *From, Value *Amount) {
      return B.CreateAtomicRMW(AtomicRMWInst::Add, From, Amount, Align(8),
                               AtomicOrdering::Monotonic);
    };

    BasicBlock *Start = F.newBlock("team");
    B.CreateBr(Start);
    B.SetInsertPoint(Start);
    Value *Shared = F.Scratch;
    Memory.enterThread(Take(Joined, One));
    watchingErrno(F, [&] {
      BasicBlock *Next = F.newBlock("share");
      B.CreateBr(Next);
      B.SetInsertPoint(Next);
      Value *First = F.Symbols[L.Var] = Take(Taken, Share);
      if (L.Last)
        F.Symbols[*L.Last] = B.CreateAdd(First, B.CreateSub(Share, One));
      BranchInst *Branch =
          B.CreateCondBr(B.CreateICmpSLE(First, All.Last), F.newBlock(), Next);
      B.SetInsertPoint(Branch->getSuccessor(0));
      if (Ring) {
        Stage Own(F, Ring, B.CreateUDiv(B.CreateSub(First, All.First), Grain));
        Body(&Own);
        Own.advance(B.getInt64(INT64_MAX), [] {});
      } else {
        Body(nullptr);
      }
      B.CreateBr(Next);
      Branch->setSuccessor(1, F.newBlock());
      B.SetInsertPoint(Branch->getSuccessor(1));
    });
    F.Scratch = Shared;
    for (BasicBlock &Block :
         make_range(Start->getIterator(), F.function().end()))
      Code.Blocks.push_back(&Block);
    Code.Size = Team;
    BasicBlock *After = F.newBlock();
    B.CreateBr(After);
    B.SetInsertPoint(After);
  });
  return Code;
}

Function *outline(const TeamCode &Code) {
  Function &Outer = *Code.Blocks[0]->getParent();
  CodeExtractor Extractor(Code.Blocks, nullptr, /*AggregateArgs=*/true, nullptr,
                          nullptr, nullptr, false, false, nullptr, "team");
  Function *Worker =
      Extractor.extractCodeRegion(CodeExtractorAnalysisCache(Outer));
  if (!Worker || Worker->arg_size() != 1)
    throw Refusal{Why::Bug, "the threads' code could not be outlined"};
  inheritAttributes(Outer, *Worker);

  // A team of one is this thread, and needs no runtime.
  auto *Direct = cast<CallInst>(Worker->user_back());
  IRBuilder<> B(Direct);
  Instruction *Alone = nullptr, *Together = nullptr;
  SplitBlockAndInsertIfThenElse(B.CreateICmpEQ(Code.Size, B.getInt64(1)),
                                Direct->getIterator(), &Alone, &Together);
  Direct->moveBefore(Alone->getIterator());
  B.SetInsertPoint(Together);
  callRuntime(B,
              Outer.getParent()->getModuleFlag("openmp") ? "team.openmp"
                                                         : "team.run",
              B.getVoidTy(),
              {Worker, Direct->getArgOperand(0),
               B.CreateTrunc(Code.Size, B.getInt32Ty())});
  return Worker;
}

} // namespace facet
