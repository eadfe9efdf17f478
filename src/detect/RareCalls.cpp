// Accessors check their subscripts, solvers warn of a bad pivot, and a flag
// turns on a log. The calls that they then make do return, but hardly ever run:
//
//   if (i >= m->rows) { report(...); x = 0; } else x = m->data[...]
//
// Their blocks are left out of the region. The edges into them become side
// exits, which the guard proves are not taken.

#include "detect/RareCalls.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

using Blocks = SmallPtrSet<const BasicBlock *, 8>;

/// Tells the tests that a guard can decide beforehand, or an alarm watch.
class Tests {
public:
  explicit Tests(const Loop &Nest) : Nest(Nest) {}

  bool isRare(const Instruction &End) {
    const auto *Branch = dyn_cast<BranchInst>(&End);
    return Branch && Branch->isConditional() &&
           isRare(Branch->getCondition(), *End.getParent());
  }

  /// Whether the block ends in a test that all iterations answer alike.
  bool isSteady(const BasicBlock &Block) {
    const auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    return Branch && (Branch->isUnconditional() ||
                      isMadeOfSizes(Branch->getCondition(), false));
  }

private:
  bool isRare(Value *Test, const BasicBlock &At) {
    Value *X = nullptr, *Y = nullptr;
    if (--Room < 0)
      return false;
    if (match(Test, m_LogicalOp(m_Value(X), m_Value(Y))))
      return isRare(X, At) && isRare(Y, At);
    if (isMadeOfSizes(Test, false))
      return true;
    // An alarm at each point of the nest would cost more than it gains.
    if (isa<FCmpInst>(Test))
      return none_of(Nest.getLoopsInPreorder(), [&](const Loop *L) {
        return L->isInnermost() && L->contains(&At);
      });
    // A counter that equals a value, as in every tenth step, comes to do so.
    const auto *Compare = dyn_cast<ICmpInst>(Test);
    return Compare && !Compare->isEquality() && isMadeOfSizes(Test, true);
  }

  /// The calls make LLVM load sizes again, and carry them in PHIs.
  bool isMadeOfSizes(const Value *Root, bool WithCounters) {
    SmallSetVector<PointerIntPair<const Value *, 1, bool>, 16> Work;
    Work.insert({Root, WithCounters});
    for (unsigned N = 0; N < Work.size(); ++N) {
      auto [V, MayStep] = Work[N];
      const auto *I = dyn_cast<Instruction>(V);
      if (!I || !Nest.contains(I))
        continue;
      bool Steps = match(I, m_Add(m_Value(), m_Value())) &&
                   any_of(I->operand_values(), [&](const Value *Phi) {
                     return isa<PHINode>(Phi) &&
                            is_contained(cast<User>(Phi)->operand_values(), I);
                   });
      if (--Room < 0 || (Steps && !MayStep) || I->isIntDivRem() ||
          !I->getType()->isIntOrPtrTy() ||
          !isa<BinaryOperator, CastInst, ICmpInst, SelectInst, FreezeInst,
               GetElementPtrInst, PHINode, LoadInst, MinMaxIntrinsic>(I))
        return false;
      for (const Value *Operand : I->operand_values())
        Work.insert({Operand, MayStep && !isa<LoadInst>(I)});
    }
    return true;
  }

  const Loop &Nest;
  /// The values that may still be looked at.
  int Room = 2000;
};

/// LLVM makes a copy of a loop for each value of a flag. This finds the one
/// that has kept the calls, unless it has kept their checks too.
bool isCopyWithCalls(const Loop &L, const Blocks &Calling, Tests &Kinds) {
  auto Calls = [&](const Loop *Each) {
    return any_of(Calling, [&](auto *Block) { return Each->contains(Block); });
  };
  auto ForkOf = [](const Loop *Each) {
    BasicBlock *Before = Each->getLoopPredecessor();
    return Before && Before->getSingleSuccessor()
               ? Before->getSinglePredecessor()
               : Before;
  };
  auto IsChecked = [&](const BasicBlock *Block) {
    return L.contains(Block) && Block != L.getHeader() &&
           any_of(predecessors(Block), [&](const BasicBlock *Before) {
             return !Kinds.isSteady(*Before);
           });
  };
  return Calls(&L) && ForkOf(&L) && none_of(Calling, IsChecked) &&
         any_of(*L.getParentLoop(), [&](const Loop *Twin) {
           return ForkOf(Twin) == ForkOf(&L) && !Calls(Twin);
         });
}

} // namespace

std::vector<BasicBlock *> blocksAvoiding(const Loop &L, Blocks Calling) {
  Tests Kinds(L);
  SmallVector<const Loop *, 4> All = L.getLoopsInPreorder();
  for (const Loop *Inner : drop_begin(All))
    if (isCopyWithCalls(*Inner, Calling, Kinds))
      Calling.insert_range(Inner->blocks());
  // What is sure to lead to a call, or may well do so, is left out with it.
  SmallVector<const BasicBlock *> Work(Calling.begin(), Calling.end());
  while (!Work.empty() && !Calling.contains(L.getHeader()))
    for (const BasicBlock *Before : predecessors(Work.pop_back_val())) {
      auto GoesOn = [&](const BasicBlock *To) {
        return L.contains(To) && !Calling.contains(To);
      };
      if (L.contains(Before) && !Calling.contains(Before) &&
          (none_of(successors(Before), GoesOn) ||
           !Kinds.isRare(*Before->getTerminator()))) {
        Calling.insert(Before);
        Work.push_back(Before);
      }
    }
  Blocks Reached;
  for (Work = {L.getHeader()}; !Work.empty();)
    if (const BasicBlock *Block = Work.pop_back_val();
        L.contains(Block) && !Calling.contains(Block) &&
        Reached.insert(Block).second)
      append_range(Work, successors(Block));
  // Each loop stays whole or goes, and the nest keeps all of its levels.
  unsigned Deepest = 0, DeepestKept = 0;
  for (const Loop *Each : All) {
    bool IsKept = Reached.contains(Each->getHeader());
    if (IsKept && !Reached.contains(Each->getLoopLatch()))
      return {};
    Deepest = std::max(Deepest, Each->getLoopDepth());
    DeepestKept = std::max(DeepestKept, IsKept ? Each->getLoopDepth() : 0);
  }
  if (DeepestKept < Deepest)
    return {};
  std::vector<BasicBlock *> Kept;
  copy_if(L.blocks(), std::back_inserter(Kept),
          [&](const BasicBlock *Block) { return Reached.contains(Block); });
  return Kept;
}

} // namespace facet
