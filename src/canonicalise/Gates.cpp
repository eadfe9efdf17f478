// A branch on data round a counted loop becomes a predicate inside it:
//
//   if (t != 0)                           p = t != 0
//     for i: c[i] += t * a[i]     =>      for i: c[i] += t * a[i] when p
//
// The loop then has a domain like any other. Legal because everything in it
// with an effect gets the predicate, and what it passes on is chosen by it.

#include "canonicalise/Flatten.h"
#include "canonicalise/Passes.h"
#include "symbolic/Branches.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

using Blocks = SmallSetVector<BasicBlock *, 8>;

/// A span whose loops all lie behind one of its blocks.
struct Gate {
  /// The rest of the span, which decides whether Entry is reached.
  Span Test;
  BasicBlock *Entry;
  Blocks Behind;
};

bool isCounted(const Clone &C, Symbolic &Values, BasicBlock *Block) {
  auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
  Loop *L = C.Loops.getLoopFor(Block);
  return Branch && (Branch->isUnconditional() || !L->isLoopExiting(Block) ||
                    Values.isAffine(Branch->getCondition(), true));
}

std::optional<Gate> gateOf(const Clone &C, const Span &S) {
  Loop *Around = C.Loops.getLoopFor(S.Head);
  for (BasicBlock *Entry : S.Arms) {
    Gate G{{S.Head, S.Join}, Entry};
    for (BasicBlock *Arm : S.Arms)
      (C.Dominators.dominates(Entry, Arm) ? G.Behind : G.Test.Arms).insert(Arm);
    auto StaysBehind = [&](BasicBlock *Block) {
      return all_of(successors(Block), [&](BasicBlock *Next) {
        return Next == S.Join || G.Behind.contains(Next);
      });
    };
    if (C.Loops.getLoopFor(Entry) == Around && all_of(G.Behind, StaysBehind) &&
        all_of(G.Test.Arms, [&](BasicBlock *Arm) {
          return C.Loops.getLoopFor(Arm) == Around;
        }))
      return G;
  }
  return std::nullopt;
}

/// A whole nest behind a branch is better optimised on its own, unless it
/// depends on the data too. So are the nests beside a loop that swaps rows. A
/// branch without loops must go before the gate round it does.
bool isWorthGating(const Span &S, const Clone &C, Symbolic &Values) {
  if (S.Height == 0)
    return true;
  if (S.Height > 1)
    return any_of(S.Arms,
                  [&](BasicBlock *Arm) { return C.Gates.contains(Arm); });
  return C.Loops.getLoopDepth(S.Head) + 1 == C.depth() ||
         all_of(S.Arms, [&](BasicBlock *Arm) {
           return all_of(*Arm, [&](Instruction &I) {
             return !isa<StoreInst>(I) || Values.isKnown(I.getOperand(1));
           });
         });
}

/// The last branch on data with counted loops behind it.
std::optional<Gate> findGate(Clone &C) {
  Symbolic Values(C);
  Spans Body(C);
  for (BasicBlock *Block : reverse(Body.Blocks)) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    Loop *L = C.Loops.getLoopFor(Block);
    if (!Branch || Branch->isUnconditional() || !L || L->isLoopExiting(Block) ||
        Values.isAffine(Branch->getCondition(), true))
      continue;
    // A loop that ends on data stays opaque, with all of its branches.
    if (L->isInnermost() && !all_of(L->blocks(), [&](BasicBlock *Own) {
          return isCounted(C, Values, Own) ||
                 any_of(successors(Own),
                        [&](BasicBlock *To) { return isSideExit(C, To); });
        }))
      continue;
    std::optional<Span> S = Body.around(Block);
    if (S && isWorthGating(*S, C, Values) &&
        all_of(S->Arms,
               [&](BasicBlock *Arm) { return isCounted(C, Values, Arm); }))
      if (std::optional<Gate> G = gateOf(C, *S);
          G && !G->Behind.contains(Block))
        return G;
  }
  return std::nullopt;
}

/// LLVM merges the test for an empty loop with the user's. Returns the part of
/// the condition that is affine, which may be null, and the rest.
std::pair<Value *, Value *> splitTest(BranchInst &Branch, Clone &C) {
  Symbolic Values(C);
  IRBuilder<> B(&Branch);
  Value *Parts[2] = {};
  auto Add = [&](auto &Self, Value *V, bool Truth) -> void {
    Value *X = nullptr, *Y = nullptr;
    if (match(V, m_Not(m_Value(X))))
      return Self(Self, X, !Truth);
    bool IsAffine = Values.isAffine(V, true);
    if (!IsAffine && (Truth ? match(V, m_LogicalAnd(m_Value(X), m_Value(Y)))
                            : match(V, m_LogicalOr(m_Value(X), m_Value(Y))))) {
      Self(Self, X, Truth);
      return Self(Self, Y, Truth);
    }
    V = Truth ? V : B.CreateNot(V);
    Value *&Part = Parts[!IsAffine];
    Part = Part ? B.CreateLogicalAnd(Part, V) : V;
  };
  Add(Add, Branch.getCondition(), true);
  return {Parts[0], Parts[1]};
}

/// Makes what lies behind a gate depend on its condition.
class Restriction {
public:
  Restriction(Value *Holds, const Blocks &Behind, Instruction &Branch, Clone &C)
      : Holds(Holds), Behind(Behind), Branch(Branch), C(C) {}

  void addPredicates() {
    for (BasicBlock *Block : Behind) {
      if (C.Loops.isLoopHeader(Block) &&
          C.Loops.getLoopFor(Block)->isInnermost())
        C.Gates[Block] = both(C.Gates.lookup(Block));
      for (Instruction &I : *Block)
        if (!isa<PHINode>(I) && !I.isTerminator() && needsPredicate(I))
          C.When[&I] = both(C.When.lookup(&I));
    }
  }

  /// Makes a variable that the loops update keep its value while the gate is
  /// shut, so that it needs no second copy. Returns whether that was possible.
  bool keep(Value *Before, Value *After) {
    SmallSetVector<Instruction *, 8> Web;
    auto Add = [&](Value *V) {
      if (V != Before && isBehind(V))
        Web.insert(cast<Instruction>(V));
      return V == Before || isBehind(V);
    };
    if (!isa<PHINode>(After) || !Add(After))
      return false;
    for (unsigned N = 0; N < Web.size(); ++N) {
      if (isa<PHINode>(Web[N]) && !all_of(Web[N]->operand_values(), Add))
        return false;
      for (User *U : Web[N]->users())
        if (auto *Phi = dyn_cast<PHINode>(U);
            Phi && C.Loops.isLoopHeader(Phi->getParent()))
          Add(Phi);
    }
    // Two variables that end with one value may start with different ones.
    if (any_of(Web, [&](Instruction *I) { return Kept.contains(I); }))
      return false;
    Kept.insert_range(Web);
    for (Instruction *Update : Web)
      if (!isa<PHINode>(Update))
        keepUpdate(*Update, Web, Before);
    return true;
  }

private:
  bool isBehind(Value *V) const {
    return isa<Instruction>(V) &&
           Behind.contains(cast<Instruction>(V)->getParent());
  }

  /// The gate's condition and another, which may be null.
  Value *both(Value *Own) {
    Value *&Both = Joint[Own];
    if (!Both)
      Both =
          Own ? IRBuilder<>(
                    isBehind(Own)
                        ? &**cast<Instruction>(Own)->getInsertionPointAfterDef()
                        : &Branch)
                    .CreateLogicalAnd(Holds, Own)
              : Holds;
    return Both;
  }

  void keepUpdate(Instruction &Update,
                  const SmallSetVector<Instruction *, 8> &Web, Value *Old) {
    // While the gate is shut, all PHIs of the web have the same value.
    for (Instruction *Phi : Web)
      if (isa<PHINode>(Phi) && C.Dominators.dominates(Phi, &Update) &&
          C.Dominators.dominates(Old, Phi->getParent()->getTerminator()))
        Old = Phi;
    if (isa<SelectInst>(Update) && Update.getOperand(2) == Old)
      return Update.setOperand(0, both(Update.getOperand(0)));
    Update.replaceUsesWithIf(
        IRBuilder<>(Update.getNextNode()).CreateSelect(Holds, &Update, Old),
        [&](Use &U) {
          return isa<PHINode>(U.getUser()) &&
                 Web.contains(cast<PHINode>(U.getUser()));
        });
  }

  Value *Holds;
  const Blocks &Behind;
  Instruction &Branch;
  Clone &C;
  DenseMap<Value *, Value *> Joint;
  SmallPtrSet<Instruction *, 8> Kept;
};

void open(Gate &G, Clone &C) {
  BasicBlock *Head = G.Test.Head, *Join = G.Test.Join;
  for (const auto *Side : {&G.Test.Arms, &G.Behind})
    predicateArms(Side->getArrayRef(), C, C.When);
  flatten(G.Test, C.When, G.Entry);
  SmallSetVector<BasicBlock *, 4> Ends;
  for (BasicBlock *From : predecessors(Join))
    if (G.Behind.contains(From))
      Ends.insert(From);
  BasicBlock *End = SplitBlockPredecessors(Join, Ends.getArrayRef(), "");
  G.Behind.insert(End);
  C.Dominators.recalculate(C.function());
  C.Loops.releaseMemory();
  C.Loops.analyze(C.Dominators);

  auto *Branch = cast<BranchInst>(Head->getTerminator());
  auto [Affine, Holds] = splitTest(*Branch, C);
  if (!Holds)
    return;
  Restriction Inside(Holds, G.Behind, *Branch, C);
  for (PHINode &Phi : Join->phis()) {
    Value *Before = Phi.getIncomingValueForBlock(Head),
          *After = Phi.getIncomingValueForBlock(End);
    if (Before != After && !Inside.keep(Before, After))
      Phi.setIncomingValueForBlock(
          End,
          IRBuilder<>(End->getTerminator()).CreateSelect(Holds, After, Before));
  }
  Inside.addPredicates();
  if (Affine)
    return Branch->setCondition(Affine);
  Join->removePredecessor(Head, true);
  ReplaceInstWithInst(Branch, BranchInst::Create(G.Entry));
}

} // namespace

void gateLoops(Clone &C) {
  while (std::optional<Gate> G = findGate(C)) {
    open(*G, C);
    C.refresh();
  }
}

} // namespace facet
