#include "detect/Clone.h"

#include "detect/Attributes.h"
#include "detect/Boxes.h"
#include "detect/Inputs.h"
#include "detect/Instructions.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace facet {
namespace {

constexpr const char *SourceMark = "facet.source";

/// The one value that the PHI has whenever the region is entered, else null.
Value *entryValueOf(const PHINode &Phi, const Region &R) {
  Value *Found = nullptr;
  for (auto [From, V] : zip(Phi.blocks(), Phi.incoming_values())) {
    if (R.loopsBackFrom(From))
      continue;
    if (Found && Found != V)
      return nullptr;
    Found = V;
  }
  return Found;
}

/// The region's values that the code after its exit can see.
std::vector<Instruction *> findResults(const Region &R, const Claims &Others) {
  BasicBlock *Exit = R.exit();
  std::vector<Instruction *> Results;
  for (BasicBlock *Block : R.Blocks) {
    // The blocks that the exit reaches without defining the value again.
    std::optional<df_iterator_default_set<BasicBlock *>> Reached;
    auto IsSeenAt = [&](BasicBlock *At) {
      if (At == Block || R.Loops.front()->contains(At))
        return false;
      if (!Reached) {
        Reached.emplace().insert(Block);
        for ([[maybe_unused]] BasicBlock *B : depth_first_ext(Exit, *Reached))
          ;
      }
      return Reached->contains(At);
    };
    auto Sees = [&](const Use &U) {
      auto *User = cast<Instruction>(U.getUser());
      auto *Phi = dyn_cast<PHINode>(User);
      BasicBlock *At = Phi ? Phi->getIncomingBlock(U) : User->getParent();
      return (Phi && At == R.Exiting && Phi->getParent() == Exit) ||
             IsSeenAt(At);
    };
    for (Instruction &I : *Block)
      if (any_of(I.uses(), Sees) ||
          any_of(Others.Arguments.lookup(&I), IsSeenAt))
        Results.push_back(&I);
  }
  return Results;
}

} // namespace

void keepOwnMetadata(Instruction &I) {
  I.dropUnknownNonDebugMetadata({LLVMContext::MD_tbaa,
                                 I.getContext().getMDKindID(SplitMark),
                                 I.getContext().getMDKindID(SourceMark)});
  I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
  I.dropDbgRecords();
}

Clone::Clone(const Region &R, FunctionAnalysisManager &Analyses,
             Purposes Purpose, const Claims &Others, bool MayReshape)
    : Purpose(Purpose), MayReshape(MayReshape), IsGang(R.IsGang),
      IsBoxed(R.Loops.size() == 1 && R.Loops[0]->getParentLoop() &&
              isBoxing(*R.Loops[0]->getParentLoop())),
      Exit(R.exit()), Analyses(Analyses), Source(R.entry()->getParent()),
      GlobalsBefore(Source->getParent()->global_size()),
      Results(Purpose == ToOptimise ? findResults(R, Others)
                                    : std::vector<Instruction *>()) {
  if (DebugLoc Place = R.Loops.empty() ? DebugLoc() : placeOf(*R.Loops[0]))
    Scope = Place->getScope()->getSubprogram();
  LLVMContext &Context = Source->getContext();
  auto IsMarker = [&](Instruction &I) {
    auto *Call = dyn_cast<CallInst>(&I);
    return Call && classify(*Call) == CallKind::Marker;
  };
  auto IsInnerEdge = [&](BasicBlock *From, BasicBlock *To) {
    return R.Blocks.contains(From) && R.Blocks.contains(To) &&
           (To != R.entry() || R.loopsBackFrom(From)) && !R.endsOn(From, To);
  };

  Inputs Outside(R, Others, MayReshape, Analyses);
  DenseMap<PHINode *, Value *> EntryValues;
  for (PHINode &Phi : R.entry()->phis()) {
    Value *V = entryValueOf(Phi, R);
    auto *I = dyn_cast_or_null<Instruction>(V);
    if (!V || (I && R.Blocks.contains(I->getParent()))) {
      Arguments.push_back({&Phi, true});
    } else {
      EntryValues[&Phi] = V;
      Outside.add(V);
    }
  }
  for (BasicBlock *Block : R.Blocks)
    for (Instruction &I : *Block)
      for (Use &U : I.operands()) {
        auto *Phi = dyn_cast<PHINode>(&I);
        if (Phi ? IsInnerEdge(Phi->getIncomingBlock(U), Block) : !IsMarker(I))
          Outside.add(U);
      }
  Outside.relate(to_vector(EntryValues.values()));
  for (Value *V : Outside.Passed)
    Arguments.push_back({V});
  // Passes replace the other arguments with what they should be equal to, so
  // these checks get their own.
  size_t FirstToCheck = Arguments.size();
  for (auto [Load, How] : Outside.Loaded)
    if (How == Lasting::Likely)
      Arguments.insert(Arguments.end(), {{Load->getPointerOperand()}, {Load}});

  std::vector<Type *> Types;
  Types.reserve(Arguments.size() + Results.size() + 1);
  for (const Argument &A : Arguments)
    Types.push_back(A.Original->getType());
  Types.insert(Types.end(), Results.size() + 1,
               PointerType::getUnqual(Context));
  Fn = Function::Create(
      FunctionType::get(Type::getInt1Ty(Context), Types, false),
      GlobalValue::InternalLinkage, Source->getName() + ".facet",
      Source->getParent());
  inheritAttributes(*Source, *Fn);

  DenseMap<PHINode *, Value *> PassedEntryValues;
  ArrayRef<Argument> Used = ArrayRef(Arguments).take_front(FirstToCheck);
  for (auto [A, Formal] : zip_first(Used, Fn->args()))
    if (A.IsEntryValue)
      PassedEntryValues[cast<PHINode>(A.Original)] = &Formal;
    else
      Copies[A.Original] = &Formal;
  auto CopyOf = [&](Value *V) { return Copies.contains(V) ? copyOf(V) : V; };
  auto Copy = [&](Instruction &I, BasicBlock *Into) {
    Instruction *New = I.clone();
    New->insertInto(Into, Into->end());
    keepOwnMetadata(*New);
    Copies[&I] = New;
  };

  Last = BasicBlock::Create(Context, "preamble", Fn);
  Preamble.insert(Last);
  for (Instruction *I : Outside.Copied) {
    IRBuilder<> B(Last);
    if (isa<PHINode>(I))
      Copies[I] = Outside.Derived.at(I).emit(B, CopyOf);
    else
      Copy(*I, Last);
    Repeated.emplace_back(I, copyOf(I));
  }
  BasicBlock *Body = BasicBlock::Create(Context, "body", Fn);
  for (BasicBlock *Block : R.Blocks) {
    BasicBlock *New = BasicBlock::Create(Context, "", Fn);
    Copies[Block] = New;
    for (Instruction &I : *Block)
      if (!IsMarker(I))
        Copy(I, New);
      else if (auto *Local = I.isLifetimeStartOrEnd()
                                 ? dyn_cast<AllocaInst>(I.getOperand(0))
                                 : nullptr)
        Scoped.insert(Local);
  }
  BasicBlock *Done = BasicBlock::Create(Context, "done", Fn);
  addFail();

  for (BasicBlock *Block : R.Blocks) {
    for (PHINode &Phi : Block->phis())
      cast<PHINode>(Copies[&Phi])
          ->removeIncomingValueIf(
              [&](unsigned N) {
                return !IsInnerEdge(Phi.getIncomingBlock(N), Block);
              },
              false);
    auto *Branch = cast<Instruction>(Copies[Block->getTerminator()]);
    for (auto [N, Next] : enumerate(successors(Block)))
      if (!IsInnerEdge(Block, Next))
        Branch->setSuccessor(N, R.endsOn(Block, Next) ? Done : fail());
  }
  for (BasicBlock &Block : *Fn)
    for (Instruction &I : Block) {
      for (Use &U : I.operands())
        U.set(CopyOf(U));
      if (auto *Phi = dyn_cast<PHINode>(&I))
        for (unsigned N = 0; N < Phi->getNumIncomingValues(); ++N)
          Phi->setIncomingBlock(
              N, cast<BasicBlock>(Copies[Phi->getIncomingBlock(N)]));
    }
  for (PHINode &Phi : R.entry()->phis())
    cast<PHINode>(Copies[&Phi])
        ->addIncoming(EntryValues.contains(&Phi) ? CopyOf(EntryValues[&Phi])
                                                 : PassedEntryValues[&Phi],
                      Body);

  for (Loop *Outer : R.Loops)
    for (Loop *L : Outer->getLoopsInPreorder())
      if (L->isInnermost() && R.Blocks.contains(L->getLoopLatch())) {
        cast<Instruction>(Copies[L->getLoopLatch()->getTerminator()])
            ->setMetadata(
                SourceMark,
                MDNode::get(Context, ConstantAsMetadata::get(ConstantInt::get(
                                         Type::getInt32Ty(Context),
                                         InnermostHeaders.size()))));
        InnermostHeaders.push_back(L->getHeader());
      }

  BranchInst::Create(Body, Last);
  BranchInst::Create(cast<BasicBlock>(Copies[R.entry()]), Body);
  IRBuilder<> Builder(Done);
  for (auto [N, Result] : enumerate(Results))
    Builder.CreateStore(Copies[Result], Fn->getArg(Arguments.size() + N));
  Builder.CreateRet(Builder.getTrue());

  for (auto [A, Formal] : zip_first(Used, Fn->args()))
    if (!A.IsEntryValue && copyOf(A.Original) != &Formal)
      require(
          IRBuilder<>(preambleEnd()).CreateICmpEQ(&Formal, copyOf(A.Original)),
          true);
  for (size_t N = FirstToCheck; N < Arguments.size(); N += 2) {
    Builder.SetInsertPoint(preambleEnd());
    Value *Before = Fn->getArg(N + 1),
          *Now = Builder.CreateAlignedLoad(Before->getType(), Fn->getArg(N),
                                           Align(1));
    require(Builder.CreateICmpEQ(Now, Before), true);
  }
  for (LoadInst *Load : Outside.Loaded.keys())
    Preloaded[copyOf(Load)] = CopyOf(Load->getPointerOperand());
}

void Clone::addFail() {
  IRBuilder<> B(BasicBlock::Create(Fn->getContext(), "fail", Fn));
  Fail = B.CreateRet(B.getFalse())->getParent();
}

Clone::~Clone() {
  Analyses.clear(*Fn, Fn->getName());
  if (IsReleased || !Fn->use_empty())
    return;
  // All that the module has gained since is the function and what it needed.
  Module &M = *Fn->getParent();
  SmallVector<GlobalObject *> Added;
  for (Function &F : make_range(Fn->getIterator(), M.end())) {
    F.dropAllReferences();
    Added.push_back(&F);
  }
  append_range(Added,
               make_pointer_range(drop_begin(M.globals(), GlobalsBefore)));
  for (GlobalObject *Object : Added)
    Object->eraseFromParent();
}

bool Clone::isInvariant(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  return !I || inPreamble(I->getParent());
}

void Clone::require(Value *Condition, bool Expected) {
  BasicBlock *Checking = Last;
  Last = Checking->splitBasicBlock(preambleEnd(), "preamble");
  Preamble.insert(Last);
  Checking->getTerminator()->eraseFromParent();
  IRBuilder<> Builder(Checking);
  Builder.CreateCondBr(Builder.CreateFreeze(Condition),
                       Expected ? Last : fail(), Expected ? fail() : Last);
}

bool Clone::isResultSlot(const Value *V) const {
  const auto *Formal = dyn_cast<llvm::Argument>(V);
  return Formal && Formal->getArgNo() >= Arguments.size();
}

Value *Clone::originalOf(Value *V) const {
  if (isa<Constant>(V))
    return V;
  for (auto &[Original, Copy] : Repeated)
    if (Copy == V)
      return Original;
  auto *Formal = dyn_cast<llvm::Argument>(V);
  if (!Formal || isResultSlot(V) || Arguments[Formal->getArgNo()].IsEntryValue)
    return nullptr;
  return Arguments[Formal->getArgNo()].Original;
}

const BasicBlock *Clone::sourceOf(const Loop &L) const {
  MDNode *Mark =
      L.isInnermost() && L.getLoopLatch()
          ? L.getLoopLatch()->getTerminator()->getMetadata(SourceMark)
          : nullptr;
  return Mark ? InnermostHeaders[mdconst::extract<ConstantInt>(
                                     Mark->getOperand(0))
                                     ->getZExtValue()]
              : nullptr;
}

Value *Clone::entryOf(Value *Pointer) const {
  if (auto *Load = dyn_cast<LoadInst>(Pointer))
    return Load->getPointerOperand();
  return Preloaded.lookup(Pointer);
}

Value *Clone::harmlessAddress(bool ForReal) const {
  Module &M = *Fn->getParent();
  Type *Line =
      FixedVectorType::get(Type::getInt8Ty(M.getContext()), HarmlessBytes);
  StringRef Name = ForReal ? "facet.ones" : "facet.zeros";
  return M.getOrInsertGlobal(Name, Line, [&] {
    auto *Bytes = new GlobalVariable(
        M, Line, true, GlobalValue::PrivateLinkage,
        ConstantInt::getSigned(Line, ForReal ? -1 : 0), Name);
    Bytes->setAlignment(Align(HarmlessBytes));
    return Bytes;
  });
}

unsigned Clone::depth() const {
  unsigned Levels = 0;
  for (const Loop *L : Loops)
    Levels = std::max(Levels, heightOf(*L));
  return Levels;
}

void Clone::refresh() {
  // Fail stays, even if nothing branches to it yet.
  if (!Fail)
    addFail();
  df_iterator_default_set<BasicBlock *> Reached;
  for ([[maybe_unused]] BasicBlock *B : depth_first_ext(Fn, Reached))
    ;
  SmallVector<BasicBlock *> Dead;
  for (BasicBlock &Block : *Fn)
    if (&Block != Fail && !Reached.contains(&Block))
      Dead.push_back(&Block);
  DeleteDeadBlocks(Dead);
  for (BasicBlock &Block : make_early_inc_range(*Fn))
    if (Purpose == ToOptimise && &Block != Fail && !inPreamble(&Block) &&
        &Block != body())
      MergeBlockIntoPredecessor(&Block);

  Dominators.recalculate(*Fn);
  Loops.releaseMemory();
  Loops.analyze(Dominators);
  ReversePostOrderTraversal<Function *> Order(Fn);
  if (containsIrreducibleCFG<const BasicBlock *>(Order, Loops))
    throw Refusal{Why::IrregularControl};
  for (Loop *L : std::vector<Loop *>(Loops.begin(), Loops.end()))
    simplifyLoop(L, &Dominators, &Loops, nullptr, nullptr, nullptr, false);
  for (Loop *L : Loops)
    formLCSSARecursively(*L, Dominators, &Loops, nullptr);
  assert(!verifyFunction(*Fn, &errs()));
}

} // namespace facet
