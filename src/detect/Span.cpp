#include "detect/Span.h"

#include "llvm/ADT/PostOrderIterator.h"

#include <map>

using namespace llvm;

namespace facet {

Spans::Spans(const Clone &C) : C(C) {
  for (BasicBlock *Block :
       ReversePostOrderTraversal<Function *>(&C.function())) {
    Number.try_emplace(Block, Number.size());
    if (!C.inPreamble(Block))
      Blocks.push_back(Block);
  }
}

std::optional<Span> Spans::around(BasicBlock *Head) const {
  Loop *L = C.Loops.getLoopFor(Head);
  auto WholeLoop = [&]() -> std::optional<Span> {
    if (!L || L->isOutermost() || !L->getLoopPreheader())
      return std::nullopt;
    return around(L->getLoopPreheader());
  };
  Span S{Head};
  std::map<unsigned, BasicBlock *> Open;
  for (BasicBlock *Block = Head;;) {
    // An inner loop counts as one block.
    SmallVector<BasicBlock *> Next;
    if (Loop *Inner = C.Loops.getLoopFor(Block); Inner != L) {
      Inner->getExitBlocks(Next);
      S.Arms.insert_range(Inner->blocks());
      S.Height = std::max(S.Height, heightOf(*Inner));
    } else {
      append_range(Next, successors(Block));
    }
    for (BasicBlock *To : Next) {
      if (isSideExit(C, To))
        return std::nullopt;
      if (L && (!L->contains(To) || To == L->getHeader()))
        return WholeLoop();
      Open[Number.lookup(To)] = To;
    }
    if (Open.empty())
      return std::nullopt;
    Block = Open.begin()->second;
    Open.erase(Open.begin());
    if (Open.empty() && C.Loops.getLoopFor(Block) == L) {
      S.Join = Block;
      break;
    }
    S.Arms.insert(Block);
  }
  for (BasicBlock *Arm : S.Arms)
    if (!C.Dominators.dominates(Head, Arm)) {
      // Climb until the span starts above both.
      for (auto *Above = C.Dominators[Head]->getIDom(); Above;
           Above = Above->getIDom()) {
        BasicBlock *Higher = Above->getBlock();
        if (C.inPreamble(Higher))
          break;
        if (C.Loops.getLoopFor(Higher) == L &&
            C.Dominators.dominates(Higher, Arm)) {
          std::optional<Span> Wider = around(Higher);
          return Wider && Wider->Arms.contains(Head) ? Wider : std::nullopt;
        }
      }
      return std::nullopt;
    }
  return S;
}

bool isSideExit(const Clone &C, const BasicBlock *Block) {
  // Loop simplification puts an empty block on the way for each loop left.
  for (unsigned Steps = 0; Block && Block != C.fail() && Steps < 16; ++Steps)
    Block = Block->size() == 1 ? Block->getSingleSuccessor() : nullptr;
  return Block == C.fail();
}

bool turnsOnCheck(const Clone &C, const BasicBlock &Block) {
  const Loop *L = C.Loops.getLoopFor(&Block);
  return C.MayReshape && L && !Block.getSingleSuccessor() &&
         !L->isLoopExiting(&Block) &&
         any_of(successors(&Block), [&](const BasicBlock *Side) {
           return Side->getSinglePredecessor() &&
                  any_of(successors(Side), [&](const BasicBlock *To) {
                    return isSideExit(C, To);
                  });
         });
}

} // namespace facet
