// Finds the rows that a loop walks along. A wrong answer only wastes a
// prefetch, so addresses are compared in their low 32 bits. That sees through
// the extension of an int subscript, which ScalarEvolution keeps opaque.

#include "scout/Streams.h"

#include "target/Machine.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ScalarEvolutionNormalization.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {
namespace {

/// Each is compared with all streams before it.
constexpr unsigned MostAccesses = 300;
constexpr int64_t LongestStep = 512;

Value *addressOf(Instruction &I) {
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->getIntrinsicID() == Intrinsic::masked_load
               ? Call->getArgOperand(0)
           : Call->getIntrinsicID() == Intrinsic::masked_store
               ? Call->getArgOperand(1)
               : nullptr;
  return I.isVolatile() || I.isAtomic() ? nullptr
                                        : getLoadStorePointerOperand(&I);
}

std::optional<int64_t> distance(const SCEV *From, const SCEV *To,
                                ScalarEvolution &Evolution) {
  const SCEV *Gap = Evolution.getMinusSCEV(To, From);
  if (isa<SCEVCouldNotCompute>(Gap))
    return std::nullopt;
  const auto *Low = dyn_cast<SCEVConstant>(Evolution.getTruncateOrNoop(
      Gap, Type::getInt32Ty(Evolution.getContext())));
  return Low ? std::optional(Low->getAPInt().getSExtValue()) : std::nullopt;
}

} // namespace

SmallVector<Stream> streamsOf(const Loop &L, ScalarEvolution &Evolution) {
  const Loop *Nest = L.getOutermostLoop();
  auto MovesOn = [&](const SCEV *Part) {
    if (const auto *Counter = dyn_cast<SCEVAddRecExpr>(Part))
      return Counter->getLoop() != &L && Nest->contains(Counter->getLoop());
    return isa<SCEVUnknown>(Part) && !Evolution.isLoopInvariant(Part, Nest);
  };
  auto IsInLoop = [&](const SCEV *Part) {
    return isa<SCEVUnknown>(Part) && !Evolution.isLoopInvariant(Part, &L);
  };
  PostIncLoopSet Own;
  Own.insert(&L);
  SmallVector<Stream> Streams;
  unsigned Seen = 0;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block) {
      Value *Address = addressOf(I);
      if (!Address || Address->getType()->getPointerAddressSpace() ||
          L.isLoopInvariant(Address) || ++Seen > MostAccesses)
        continue;
      const SCEV *Now = Evolution.getSCEV(Address);
      if (!SCEVExprContains(Now, MovesOn) || SCEVExprContains(Now, IsInLoop))
        continue;
      int64_t Step =
          distance(Now, denormalizeForPostIncUse(Now, Own, Evolution),
                   Evolution)
              .value_or(0);
      if (Step && std::abs(Step) <= LongestStep &&
          none_of(Streams, [&](const Stream &Earlier) {
            return std::abs(distance(Evolution.getSCEV(Earlier.Address), Now,
                                     Evolution)
                                .value_or(CacheLine)) < CacheLine;
          }))
        Streams.push_back({&I, Address, Step});
    }
  return Streams;
}

const Loop *sweepOf(const Loop &L, ArrayRef<Stream> Streams,
                    ScalarEvolution &Evolution) {
  const Loop *Sweep = L.getParentLoop();
  for (const Stream &S : Streams)
    SCEVExprContains(Evolution.getSCEV(S.Address), [&](const SCEV *Part) {
      if (const auto *Counter = dyn_cast<SCEVAddRecExpr>(Part);
          Counter && Counter->getLoop()->contains(Sweep))
        Sweep = Counter->getLoop();
      return false;
    });
  return Sweep;
}

} // namespace facet
