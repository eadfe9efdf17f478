// Where several loops test one size, LLVM threads the tests, and so copies all
// that lies between them:
//
//   if (n > 0) { A; X; B } else { X }   =>   require n > 0;  A; X; B
//
// A gang would hold both copies of X, and gains nothing at such sizes.

#include "canonicalise/Passes.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// The side that is taken for large sizes, if it tests an invariant one against
/// a small number.
std::optional<unsigned> sideForLarge(const BranchInst &Branch, const Clone &C) {
  CmpPredicate Is;
  const APInt *Least = nullptr;
  if (Branch.isUnconditional() || !C.isInvariant(Branch.getCondition()) ||
      !match(Branch.getCondition(), m_ICmp(Is, m_Value(), m_APInt(Least))) ||
      Least->ugt(2) || ICmpInst::isEquality(Is))
    return std::nullopt;
  return ICmpInst::isLT(Is) || ICmpInst::isLE(Is);
}

bool dropOne(Clone &C, const Loop &L) {
  for (BasicBlock *Block : L.blocks()) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    std::optional<unsigned> Side =
        Branch ? sideForLarge(*Branch, C) : std::nullopt;
    if (!Side || !C.Dominators.dominates(Block, L.getLoopLatch()))
      continue;
    auto Large = loopsAfter(*Branch, *Side, C),
         Small = loopsAfter(*Branch, 1 - *Side, C);
    // A plain test of one loop costs nothing, and may well be a flag.
    if (Large.size() <= Small.size() || set_is_subset(Small, Large))
      continue;
    C.require(Branch->getCondition(), *Side == 0);
    Branch->getSuccessor(1 - *Side)->removePredecessor(Block, true);
    BranchInst::Create(Branch->getSuccessor(*Side), Branch->getIterator());
    Branch->eraseFromParent();
    return true;
  }
  return false;
}

} // namespace

SmallPtrSet<BasicBlock *, 8> loopsAfter(BranchInst &Branch, unsigned Side,
                                        const Clone &C) {
  Loop *Around = C.Loops.getLoopFor(Branch.getParent());
  SmallSetVector<BasicBlock *, 32> Reached;
  SmallPtrSet<BasicBlock *, 8> Headers;
  Reached.insert(Branch.getSuccessor(Side));
  for (unsigned N = 0; N < Reached.size(); ++N) {
    BasicBlock *Block = Reached[N];
    if (Around && (Block == Around->getHeader() || !Around->contains(Block)))
      continue;
    if (C.Loops.isLoopHeader(Block))
      Headers.insert(Block);
    Reached.insert_range(successors(Block));
  }
  return Headers;
}

void dropEmptyPaths(Clone &C) {
  while (!C.Loops.empty() && dropOne(C, **C.Loops.begin()))
    C.refresh();
}

} // namespace facet
