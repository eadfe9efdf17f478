// Under schedule(dynamic, 4) or schedule(static, 4), the front end writes:
//
//   init(schedule, ..., 4);  while (next chunk) for (i in the chunk) ...;  fini

#include "detect/Chunks.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace facet {
namespace {

// From libomp's sched_type. The bits above the lowest eight are modifiers.
constexpr unsigned StaticChunks = 33, StaticWhole = 34, Dynamic = 35;

bool startsLoop(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  return Call.arg_size() > 2 && (Name.starts_with("__kmpc_dispatch_init") ||
                                 Name.starts_with("__kmpc_for_static_init"));
}

std::optional<uint64_t> chunkSetBy(const CallBase &Init) {
  auto *Schedule = dyn_cast<ConstantInt>(Init.getArgOperand(2));
  auto *Chunk = dyn_cast<ConstantInt>(Init.getArgOperand(Init.arg_size() - 1));
  uint64_t Kind = Schedule ? Schedule->getZExtValue() & 0xff : StaticWhole;
  if (Kind == StaticWhole)
    return std::nullopt;
  return Chunk && (Kind == StaticChunks || Kind == Dynamic)
             ? Chunk->getZExtValue()
             : UINT64_MAX;
}

} // namespace

std::optional<uint64_t> chunkTakenBy(const Loop &L, const LoopInfo &Loops,
                                     const DominatorTree &Dominators) {
  for (const DomTreeNode *Before = Dominators[L.getHeader()]->getIDom();
       Before && Loops.getLoopFor(Before->getBlock()) == L.getParentLoop();
       Before = Before->getIDom())
    for (const Instruction &I : reverse(*Before->getBlock())) {
      const auto *Call = dyn_cast<CallBase>(&I);
      StringRef Name = Call ? Call->getCalledOperand()->getName() : "";
      if (!Name.consume_front("__kmpc_") || Name.starts_with("dispatch_next"))
        continue;
      if (startsLoop(*Call))
        return chunkSetBy(*Call);
      if (Name != "global_thread_num")
        return std::nullopt;
    }
  return std::nullopt;
}

bool sharesOutLoops(const Function &Fn) {
  return any_of(instructions(Fn), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && startsLoop(*Call);
  });
}

bool isParallelRegion(const Function &Fn) {
  return Fn.hasLocalLinkage() && any_of(Fn.users(), [](const User *U) {
           const auto *Call = dyn_cast<CallBase>(U);
           return Call && Call->getCalledOperand()->getName().starts_with(
                              "__kmpc_fork_");
         });
}

} // namespace facet
