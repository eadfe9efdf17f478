// Neighbouring cells often have addresses that share no instruction. A gang
// rehearses, tests and loads them together only if they do:
//
//   a[row + i], a[row + (i + 1)]   =>   p = &a[row + i]; p[0], p[1]
//
// Legal as no step on the way to either address wraps, and the source has used
// the first by the time that it comes to the second.

#include "canonicalise/Passes.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

#include <map>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// Bytes, modulo 2^64. A term that is narrower counts with its sign.
struct Sum {
  std::map<Value *, uint64_t> Terms;
  uint64_t Offset = 0;
  unsigned Steps = 0;

  void add(Value *V, uint64_t Factor);
  void addAddress(Value *Pointer, const DataLayout &Layout);
};

void Sum::add(Value *V, uint64_t Factor) {
  constexpr unsigned MostSteps = 32;
  Value *X = nullptr, *Y = nullptr;
  const APInt *N = nullptr;
  auto *Step = dyn_cast<OverflowingBinaryOperator>(V);
  unsigned Bits = V->getType()->getIntegerBitWidth();
  bool MayOpen = ++Steps <= MostSteps && Bits <= 64 &&
                 (Bits == 64 || !Step || Step->hasNoSignedWrap());
  if (MayOpen && match(V, m_APInt(N))) {
    Offset += Factor * N->getSExtValue();
  } else if (MayOpen && match(V, m_SExtLike(m_Value(X)))) {
    add(X, Factor);
  } else if (MayOpen && match(V, m_AddLike(m_Value(X), m_Value(Y)))) {
    add(X, Factor);
    add(Y, Factor);
  } else if (MayOpen && match(V, m_Sub(m_Value(X), m_Value(Y)))) {
    add(X, Factor);
    add(Y, -Factor);
  } else if (MayOpen && match(V, m_Mul(m_Value(X), m_APInt(N)))) {
    add(X, Factor * N->getSExtValue());
  } else if (MayOpen && match(V, m_Shl(m_Value(X), m_APInt(N))) &&
             N->ult(Bits - 1)) {
    add(X, Factor << N->getZExtValue());
  } else {
    Terms[V] += Factor;
  }
}

void Sum::addAddress(Value *Pointer, const DataLayout &Layout) {
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Fixed(Layout.getIndexTypeSizeInBits(Pointer->getType()), 0);
  auto *Address = dyn_cast<GetElementPtrInst>(Pointer);
  if (!Address ||
      !Address->collectOffset(Layout, Fixed.getBitWidth(), Indices, Fixed)) {
    Terms[Pointer] += 1;
    return;
  }
  Offset += Fixed.getSExtValue();
  for (const auto &[Index, Scale] : Indices)
    add(Index, Scale.getSExtValue());
  addAddress(Address->getPointerOperand(), Layout);
}

} // namespace

void joinNeighbours(Clone &C) {
  const DataLayout &Layout = C.function().getDataLayout();
  std::map<decltype(Sum::Terms),
           SmallVector<std::pair<Instruction *, uint64_t>>>
      Anchors;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&C.function()))
    for (Instruction &I : *Block) {
      Value *Address = getLoadStorePointerOperand(&I);
      if (!Address || C.isInvariant(Address))
        continue;
      Sum Own;
      Own.addAddress(Address, Layout);
      auto &Alike = Anchors[Own.Terms];
      auto *Anchor = find_if(Alike, [&](const auto &Other) {
        BasicBlock *Its = Other.first->getParent();
        return C.Dominators.dominates(Its, Block) &&
               C.Loops.getLoopFor(Its) == C.Loops.getLoopFor(Block);
      });
      if (Anchor == Alike.end()) {
        Alike.emplace_back(&I, Own.Offset);
        continue;
      }
      IRBuilder<> B(&I);
      Value *Joined = getLoadStorePointerOperand(Anchor->first);
      if (uint64_t Distance = Own.Offset - Anchor->second)
        Joined = B.CreatePtrAdd(Joined, B.getInt64(Distance));
      I.setOperand(isa<StoreInst>(I), Joined);
    }
}

} // namespace facet
