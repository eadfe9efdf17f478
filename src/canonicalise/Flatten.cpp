// If-conversion, for branches that the model cannot describe as sets.
//
//   if (a[i] > 0) b[i] = x; else y = 1;   =>   p = a[i] > 0
//                                              b[i] = x when p
//                                              y = p ? y : 1
//
// The blocks between a branch and the point where its paths meet become one.
// What must not run on the other path gets a predicate, which the emitter turns
// into a mask.

#include "canonicalise/Flatten.h"
#include "canonicalise/Edges.h"
#include "canonicalise/Passes.h"
#include "detect/Operations.h"
#include "symbolic/Branches.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// Whether both compute the same from values that are defined before the span.
bool isSameValue(Value *A, Value *B, const Span &S, unsigned Depth = 0) {
  constexpr unsigned Deepest = 6;
  auto *X = dyn_cast<Instruction>(A), *Y = dyn_cast<Instruction>(B);
  if (!X || !Y || !S.Arms.contains(X->getParent()))
    return A == B;
  return Depth < Deepest &&
         isa<GetElementPtrInst, CastInst, BinaryOperator>(X) &&
         X->isSameOperationAs(Y) && isSafeToSpeculativelyExecute(X) &&
         all_of(
             seq(X->getNumOperands()),
             [&](unsigned N) {
               return isSameValue(X->getOperand(N), Y->getOperand(N), S,
                                  Depth + 1);
             });
}

/// A base, plus multiples of some indices, plus a constant.
struct Address {
  Address(Value *Pointer, const DataLayout &Layout, bool IsRepeated)
      : Base(Pointer),
        Fixed(Layout.getIndexTypeSizeInBits(Pointer->getType()), 0) {
    SmallMapVector<Value *, APInt, 4> Indices;
    while (auto *Step = dyn_cast<GEPOperator>(Base)) {
      if (!Step->collectOffset(Layout, Fixed.getBitWidth(), Indices, Fixed))
        break;
      Base = Step->getPointerOperand();
    }
    for (auto [Index, Scale] : Indices) {
      const APInt *Shift = nullptr;
      // A disjoint "or" is a sum only on its own path.
      while (Index->getType()->isIntegerTy(Fixed.getBitWidth()) &&
             match(Index, m_AddLike(m_Value(), m_APInt(Shift))) &&
             (!IsRepeated || isa<AddOperator>(Index))) {
        Fixed += *Shift * Scale;
        Index = cast<User>(Index)->getOperand(0);
      }
      Terms.emplace_back(Index, Scale);
    }
  }

  Value *Base;
  APInt Fixed;
  SmallVector<std::pair<Value *, APInt>> Terms;
};

/// Whether both stores go to one cell, whose address A's operands can give
/// after the span. LLVM often spells it differently on each path.
bool isSameCell(StoreInst &A, StoreInst &B, const Span &S) {
  Address X(A.getPointerOperand(), A.getDataLayout(), true);
  Address Y(B.getPointerOperand(), B.getDataLayout(), &A == &B);
  return A.isSameOperationAs(&B) &&
         isSameValue(A.getPointerOperand(), A.getPointerOperand(), S) &&
         X.Fixed == Y.Fixed && isSameValue(X.Base, Y.Base, S) &&
         X.Terms.size() == Y.Terms.size() &&
         all_of(seq(X.Terms.size()), [&](size_t N) {
           return X.Terms[N].second == Y.Terms[N].second &&
                  isSameValue(X.Terms[N].first, Y.Terms[N].first, S);
         });
}

/// If every path ends by storing to one cell, the store needs no predicate.
void mergeLastStores(const Span &S, const Predicates &When) {
  SmallVector<StoreInst *> Stores;
  for (BasicBlock *From : predecessors(S.Join)) {
    auto Last = find_if(reverse(*From),
                        std::mem_fn(&Instruction::mayReadOrWriteMemory));
    auto *Store = Last == From->rend() ? nullptr : dyn_cast<StoreInst>(&*Last);
    if (!Store || !S.Arms.contains(From) || !From->getSingleSuccessor() ||
        When.contains(Store))
      return;
    Stores.push_back(Store);
    if (!isSameCell(*Stores[0], *Store, S))
      return;
  }
  PHINode *Content = PHINode::Create(Stores[0]->getOperand(0)->getType(),
                                     Stores.size(), "", S.Join->begin());
  BasicBlock::iterator At = S.Join->getFirstInsertionPt();
  auto Repeat = [&](auto &Self, Value *V) -> Value * {
    auto *I = dyn_cast<Instruction>(V);
    if (!I || !S.Arms.contains(I->getParent()))
      return V;
    Instruction *Copy = I->clone();
    Copy->dropPoisonGeneratingFlags();
    for (Use &U : Copy->operands())
      U.set(Self(Self, U));
    Copy->insertBefore(At);
    return Copy;
  };
  auto *Merged =
      new StoreInst(Content, Repeat(Repeat, Stores[0]->getPointerOperand()),
                    false, Stores[0]->getAlign(), At);
  Merged->setDebugLoc(Stores[0]->getDebugLoc());
  for (StoreInst *Store : Stores) {
    Content->addIncoming(Store->getValueOperand(), Store->getParent());
    Store->eraseFromParent();
  }
}

/// Flattens the first branch on data that has no loop behind it, if any has.
bool flattenNext(Clone &C, Predicates &When, const Options &Opts) {
  Symbolic Values(C);
  DataBranches Branches = findDataBranches(C, Values, Opts);
  Spans Body(C);
  for (BasicBlock *Block : Body.Blocks) {
    if (Block == Branches.Unheld)
      break;
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch || Branch->isUnconditional() || Branches.around(Block))
      continue;
    std::optional<Span> S = Body.around(Block);
    if (!S || S->Height > 0)
      continue;
    // A division is cheaper as a predicate than as a set, and so is a flag.
    Value *Condition = Branch->getCondition();
    bool IsSet = !C.isInvariant(Condition) && Values.isAffine(Condition, false);
    if (IsSet && !onlyTestsEdges(*S, C, Values))
      continue;
    mergeLastStores(*S, When);
    flatten(*S, When, nullptr, !IsSet);
    return true;
  }
  return false;
}

/// LLVM computes both arms of a ?: that it thinks harmless, and its back end
/// puts a costly one behind the test again; and any, where it must branch. So
/// that arm gets a predicate too.
void predicateArm(SelectInst &Choice, unsigned Arm, Predicates &When) {
  // What serves the arm alone, users first.
  SmallSetVector<Instruction *, 8> Own;
  for (Instruction &I : make_range(std::next(Choice.getReverseIterator()),
                                   Choice.getParent()->rend()))
    if (!I.use_empty() && !I.mayReadOrWriteMemory() &&
        all_of(I.uses(),
               [&](const Use &U) {
                 return &U == &Choice.getOperandUse(Arm) ||
                        Own.contains(cast<Instruction>(U.getUser()));
               }) &&
        isSafeToSpeculativelyExecute(&I) &&
        !is_contained(make_second_range(When), &I))
      Own.insert(&I);
  // Scalar code blends reals only on a comparison of their own type.
  auto *Test = dyn_cast<FCmpInst>(Choice.getCondition());
  bool IsBranch = Choice.getType()->isFloatingPointTy() &&
                  (!Test || Test->getOperand(0)->getType() != Choice.getType());
  if (none_of(Own, [&](Instruction *I) {
        return mayRaise(*I) && (IsBranch || classOf(*I) >= OpClass::Divide ||
                                isa<FPToSIInst, FPToUIInst>(I));
      }))
    return;
  IRBuilder<> B(&Choice);
  Value *Chosen =
      Arm == 1 ? Choice.getCondition() : B.CreateNot(Choice.getCondition());
  for (Instruction *I : reverse(Own)) {
    if (mayRaise(*I))
      When[I] = When.contains(I) ? B.CreateLogicalAnd(Chosen, When[I]) : Chosen;
    I->moveBefore(Choice.getIterator());
  }
}

/// Those that are in no span that stays opaque.
SmallVector<BasicBlock *> blocksOutsideBranches(Clone &C) {
  Symbolic Values(C);
  DataBranches Branches = findDataBranches(C, Values, Options());
  return filter_to_vector(
      make_pointer_range(C.function()),
      [&](BasicBlock *Block) { return !Branches.around(Block); });
}

} // namespace

void predicateArms(ArrayRef<BasicBlock *> Blocks, const Clone &C,
                   Predicates &When) {
  SmallVector<SelectInst *> Choices;
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : *Block)
      if (isa<SelectInst>(I) && !C.isInvariant(&I))
        Choices.push_back(cast<SelectInst>(&I));
  for (SelectInst *Choice : Choices)
    for (unsigned Arm : {1, 2})
      predicateArm(*Choice, Arm, When);
}

bool needsPredicate(const Instruction &I) {
  return I.mayReadOrWriteMemory() || mayRaise(I) ||
         !isSafeToSpeculativelyExecute(&I);
}

void flatten(const Span &D, Predicates &When, BasicBlock *Further,
             bool IsOnData) {
  Instruction *End = D.Head->getTerminator();
  IRBuilder<> Builder(End);
  // Null stands for "always".
  DenseMap<BasicBlock *, Value *> Reached{{D.Head, nullptr}};
  auto Both = [&](Value *A, Value *B) {
    return A && B ? Builder.CreateLogicalAnd(A, B) : A ? A : B;
  };
  DenseMap<std::pair<BasicBlock *, BasicBlock *>, Value *> Edges;
  auto Taken = [&](BasicBlock *From, BasicBlock *To) {
    Value *&Edge = Edges[{From, To}];
    auto *Branch = cast<BranchInst>(From->getTerminator());
    if (!Edge && From->getUniqueSuccessor())
      Edge = Reached[From] ? Reached[From] : Builder.getTrue();
    else if (!Edge)
      Edge =
          Both(Reached[From], Branch->getSuccessor(0) == To
                                  ? Branch->getCondition()
                                  : Builder.CreateNot(Branch->getCondition()));
    return Edge;
  };
  auto Choose = [&](PHINode &Phi) {
    SmallVector<std::pair<BasicBlock *, Value *>> Ways;
    for (auto [From, V] : zip(Phi.blocks(), Phi.incoming_values()))
      if (Reached.contains(From))
        Ways.emplace_back(From, V);
    // The value that most ways bring needs no test.
    auto Share = [&](Value *V) { return count(make_second_range(Ways), V); };
    Value *Usual = nullptr;
    for (Value *V : make_second_range(Ways))
      Usual = Share(V) > Share(Usual) ? V : Usual;
    Value *Chosen = Usual;
    for (auto [From, V] : Ways)
      if (V != Usual)
        Chosen = Builder.CreateSelect(Taken(From, Phi.getParent()), V, Chosen);
    return Chosen;
  };

  auto Entered = [&](BasicBlock *Block) {
    Value *Any = nullptr;
    for (BasicBlock *From : predecessors(Block))
      Any = Any ? Builder.CreateLogicalOr(Any, Taken(From, Block))
                : Taken(From, Block);
    return Any;
  };

  for (BasicBlock *Arm : D.Arms) {
    Value *Here = Entered(Arm);
    for (Instruction &I : make_early_inc_range(*Arm)) {
      if (auto *Phi = dyn_cast<PHINode>(&I)) {
        Phi->replaceAllUsesWith(Choose(*Phi));
        Phi->eraseFromParent();
      } else if (!I.isTerminator()) {
        if (needsPredicate(I))
          When[&I] = Both(Here, When.lookup(&I));
        else
          I.dropUBImplyingAttrsAndMetadata();
        if (IsOnData)
          I.setMetadata(ConditionalMark, MDNode::get(I.getContext(), {}));
        I.moveBefore(End->getIterator());
      }
    }
    Reached[Arm] = Here;
  }
  auto Redirect = [&](BasicBlock *To) {
    for (PHINode &Phi : To->phis()) {
      Value *Chosen = Choose(Phi);
      Phi.removeIncomingValueIf(
          [&](unsigned N) { return Reached.contains(Phi.getIncomingBlock(N)); },
          false);
      Phi.addIncoming(Chosen ? Chosen : PoisonValue::get(Phi.getType()),
                      D.Head);
    }
  };
  Redirect(D.Join);
  if (Further) {
    Redirect(Further);
    Builder.CreateCondBr(Entered(Further), Further, D.Join);
  } else {
    Builder.CreateBr(D.Join);
  }
  End->eraseFromParent();
  for (BasicBlock *Arm : D.Arms)
    Arm->dropAllReferences();
  for (BasicBlock *Arm : D.Arms)
    Arm->eraseFromParent();
}

void flattenBranches(Clone &C, const Options &Opts) {
  Predicates When;
  if (C.MayReshape)
    spellOutEdgeTests(C);
  predicateArms(blocksOutsideBranches(C), C, When);
  while (flattenNext(C, When, Opts))
    C.refresh();
  for (BasicBlock &Block : C.function()) {
    // A load cannot fault if its address is touched in any case.
    DenseSet<std::pair<Value *, Type *>> Touched;
    auto PlaceOf = [](Instruction &I) {
      return std::pair(getLoadStorePointerOperand(&I), getLoadStoreType(&I));
    };
    for (Instruction &I : Block)
      if (isa<LoadInst, StoreInst>(I) && !When.contains(&I))
        Touched.insert(PlaceOf(I));
    for (Instruction &I : Block)
      if (Value *Condition = When.lookup(&I))
        if (!isa<LoadInst>(I) || !Touched.contains(PlaceOf(I)))
          C.When[&I] = Condition;
  }
}

} // namespace facet
