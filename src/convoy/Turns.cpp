// Wires convoys into the source's function. Each member becomes
//
//   if (state) { turn:  left = convoy.turn(state); if (!left) goto out; }
//   for (k = resumed ? saved : first; ...; ) { ...; if (--left == 0) break; }
//   out:  if (state && convoy.next(state) == Again) goto the first one's turn;
//
// That cycle has two entries, so LLVM sees no further loop, and hoists nothing
// out of it: without a convoy, the loops run as they did.

#include "convoy/Turns.h"

#include "convoy/Carry.h"
#include "emit/Repeater.h"
#include "emit/Runtime.h"
#include "runtime/Convoy.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace facet {
namespace {

/// What lies in a convoy's cycle must not seem hotter to LLVM than it did.
MDNode *seldom(LLVMContext &Context) {
  return MDBuilder(Context).createUnlikelyBranchWeights();
}

Value *stateNow(AllocaInst &State, IRBuilder<> &B) {
  return B.CreateLoad(B.getPtrTy(), &State);
}

void callSurvey(const Convoy &C, AllocaInst &State, const Options &Opts) {
  llvm::Loop &First = *C.Way.Nests.front();
  Function &Fn = *State.getFunction();
  DebugLoc Place = placeOf(First);
  BasicBlock *Before = SplitBlockPredecessors(
      First.getHeader(), First.getLoopPredecessor(), ".convoy");
  IRBuilder<> B(Before->getTerminator());
  Repeater InCaller(B, [&](Value *V) {
    auto *Formal = dyn_cast<Argument>(V);
    return Formal ? C.Start.Arguments[Formal->getArgNo()] : nullptr;
  });
  Instruction *Large = nullptr, *Small = nullptr;
  SplitBlockAndInsertIfThenElse(InCaller(C.Start.isLarge()), B.GetInsertPoint(),
                                &Large, &Small, seldom(B.getContext()));
  B.SetInsertPoint(Large);
  CallInst *Call = B.CreateCall(C.Start.Code, C.Start.Arguments);
  Call->setMemoryEffects(MemoryEffects::readOnly() |
                         MemoryEffects::inaccessibleMemOnly());
  B.CreateStore(Call, &State);
  placeBeside(Fn, C.Start.Code);
  if (!Opts.Trace)
    return;
  Instruction *Runs = nullptr, *Idles = nullptr;
  SplitBlockAndInsertIfThenElse(B.CreateIsNotNull(Call), B.GetInsertPoint(),
                                &Runs, &Idles);
  addTrace(
      *Runs->getParent(), {Small->getParent(), Idles->getParent()},
      {{TooSmall, Small->getParent()},
       {"the nests that follow would find too little of its data in a cache",
        Idles->getParent()}},
      Place, "convoy");
}

class Wiring {
public:
  explicit Wiring(AllocaInst &State) : State(State), B(State.getContext()) {}

  /// Entry, if there is one, is where its fast versions are tried.
  void addNest(llvm::Loop &L, llvm::Loop *Rows, BasicBlock *Entry) {
    BasicBlock *Header = L.getHeader(), *Latch = L.getLoopLatch(),
               *Exit = exitOfMember(L);
    markFallback(L);
    BasicBlock *Gate =
        SplitBlockPredecessors(Header, L.getLoopPredecessor(), ".gate");
    BasicBlock *Work = SplitBlock(Gate, Gate->getTerminator());
    auto *Out = BasicBlock::Create(B.getContext(), "", Exit->getParent(), Exit);
    BranchInst::Create(Exit, Out)->setDebugLoc(placeOf(L));
    Latch->getTerminator()->replaceSuccessorWith(Exit, Out);
    Exit->replacePhiUsesWith(Latch, Out);
    Instruction *Turn = addMember(Header, *Gate, *Work, *Out);
    if (Entry)
      divert(*Entry, *Turn->getParent());
    if (takesTurns(L))
      makeResumable(L, Rows, *Gate, *Work, *Turn);
  }

  void addStore(Instruction &Store) {
    BasicBlock *Gate = Store.getParent();
    BasicBlock *Work = SplitBlock(Gate, &Store);
    addMember(&Store, *Gate, *Work, *SplitBlock(Work, Store.getNextNode()));
  }

  bool has(Value *Member) const { return Members.contains(Member); }

  void leadBack(Value *Member, Value *First, unsigned Number) {
    Members[Member].Next->addCase(B.getInt32(convoy::Again + Number),
                                  Members[First].Turn);
  }

private:
  BasicBlock *newBlock(BasicBlock &Near) {
    return BasicBlock::Create(B.getContext(), "", Near.getParent(), &Near);
  }

  /// The rest of the block runs only without a convoy. Returns that rest.
  BasicBlock *divert(BasicBlock &From, BasicBlock &To, Instruction *Rest = {}) {
    BasicBlock *Otherwise =
        SplitBlock(&From, Rest ? Rest : From.getTerminator());
    Instruction *Old = From.getTerminator();
    B.SetInsertPoint(Old);
    B.CreateCondBr(B.CreateIsNotNull(stateNow(State, B)), &To, Otherwise,
                   seldom(B.getContext()));
    Old->eraseFromParent();
    return Otherwise;
  }

  CallInst *ask(StringRef Name, Type *Answer) {
    CallInst *Call = callRuntime(B, Name, Answer, stateNow(State, B));
    Call->setOnlyAccessesInaccessibleMemory();
    return Call;
  }

  /// Gate leads only to Work, which leads to Out. Returns the member's turn.
  Instruction *addMember(Value *Key, BasicBlock &Gate, BasicBlock &Work,
                         BasicBlock &Out) {
    BasicBlock *Waits = newBlock(Work), *Asks = newBlock(Out),
               *Ends = newBlock(Out);
    divert(Gate, *Waits);
    B.SetInsertPoint(Waits);
    Instruction *Turn = ask("convoy.turn", B.getInt64Ty());
    B.CreateCondBr(B.CreateIsNull(Turn), &Out, &Work);
    BasicBlock *Onward = divert(Out, *Asks, &Out.front());
    B.SetInsertPoint(Asks);
    SwitchInst *Next =
        B.CreateSwitch(ask("convoy.next", B.getInt32Ty()), Onward);
    Next->addCase(B.getInt32(convoy::Finished), Ends);
    B.SetInsertPoint(Ends);
    B.CreateStore(Constant::getNullValue(B.getPtrTy()), &State);
    B.CreateBr(Onward);
    Members[Key] = {Waits, Next};
    return Turn;
  }

  /// Ends the loop after so many iterations, unless it ends before.
  void limit(llvm::Loop &L, Value *Count) {
    auto *Left = PHINode::Create(B.getInt64Ty(), 2, "", L.getHeader()->begin());
    auto *Back = cast<BranchInst>(L.getLoopLatch()->getTerminator());
    B.SetInsertPoint(Back);
    Value *Fewer = B.CreateSub(Left, B.getInt64(1));
    for (BasicBlock *From : predecessors(L.getHeader()))
      Left->addIncoming(From == Back->getParent() ? Fewer : Count, From);
    Back->setCondition(
        Back->getSuccessor(0) == L.getHeader()
            ? B.CreateAnd(Back->getCondition(), B.CreateIsNotNull(Fewer))
            : B.CreateOr(Back->getCondition(), B.CreateIsNull(Fewer)));
  }

  /// A loop goes on from the values that its latch last handed to its header.
  /// While rows are left, the one round them repeats its iteration.
  void makeResumable(llvm::Loop &L, llvm::Loop *Rows, BasicBlock &Gate,
                     BasicBlock &Work, Instruction &Turn) {
    BasicBlock *Waits = Turn.getParent();
    auto Choose = [&](Value *InConvoy, Value *Alone) {
      auto *Phi = PHINode::Create(Alone->getType(), 2, "", Work.begin());
      Phi->addIncoming(InConvoy, Waits);
      Phi->addIncoming(Alone, Gate.getTerminator()->getSuccessor(1));
      return Phi;
    };
    B.SetInsertPoint(Waits->getTerminator());
    auto Has = [&](convoy::TurnBits Bit) {
      return B.CreateIsNotNull(B.CreateAnd(&Turn, Bit));
    };
    Value *Count = B.CreateLShr(&Turn, convoy::CountShift),
          *All = B.getInt64(INT64_MAX), *Resumes = Has(convoy::Resumes),
          *Repeats = Rows ? Has(convoy::ResumesRows) : nullptr;
    for (PHINode &Phi : L.getHeader()->phis()) {
      Value *First = Phi.getIncomingValueForBlock(&Work);
      Value *Own = B.CreateSelect(
          Resumes, Phi.getIncomingValueForBlock(L.getLoopLatch()), First);
      Phi.setIncomingValueForBlock(
          &Work,
          Choose(Rows ? B.CreateSelect(Repeats, &Phi, Own) : Own, First));
    }
    if (!Rows)
      return limit(L, Choose(Count, All));
    Value *CountsRows = Has(convoy::CountsRows);
    Value *Trips =
              Choose(B.CreateSelect(CountsRows, B.getInt64(1), Count), All),
          *OfRows = Choose(B.CreateSelect(CountsRows, Count, All), All),
          *Continues = Choose(Repeats, B.getFalse());
    BasicBlock *Before = Rows->getLoopPredecessor();
    B.SetInsertPoint(Before->getTerminator());
    for (PHINode &Phi : Rows->getHeader()->phis())
      Phi.setIncomingValueForBlock(
          Before, B.CreateSelect(
                      Continues,
                      Choose(Phi.getIncomingValueForBlock(Rows->getLoopLatch()),
                             PoisonValue::get(Phi.getType())),
                      Phi.getIncomingValueForBlock(Before)));
    limit(L, Trips);
    limit(*Rows, OfRows);
  }

  struct Wired {
    BasicBlock *Turn;
    SwitchInst *Next;
  };

  AllocaInst &State;
  IRBuilder<> B;
  /// By the header or the store.
  DenseMap<Value *, Wired> Members;
};

} // namespace

AllocaInst *callSurveys(ArrayRef<Convoy> All, const Options &Opts) {
  Function &Fn = *All.front().Way.Stops.front()->getParent();
  IRBuilder<> B(&*Fn.getEntryBlock().getFirstInsertionPt());
  AllocaInst *State = B.CreateAlloca(B.getPtrTy());
  B.CreateStore(Constant::getNullValue(B.getPtrTy()), State);
  for (const Convoy &C : All)
    callSurvey(C, *State, Opts);
  return State;
}

void addTurns(ArrayRef<Convoy> All, AllocaInst &State,
              ArrayRef<Replacement> Installed) {
  Wiring Wires(State);
  for (auto [Number, C] : enumerate(All)) {
    Value *First = C.Way.Nests.front()->getHeader();
    for (llvm::Loop *L : C.Way.Nests) {
      const auto *Own = find_if(Installed, [&](const Replacement &R) {
        return R.Original.Loops.front() == L;
      });
      if (!Wires.has(L->getHeader()))
        Wires.addNest(*L, C.Rows.lookup(L),
                      Own == Installed.end() ? nullptr : Own->Entry);
      Wires.leadBack(L->getHeader(), First, Number);
    }
    for (Instruction *Store : C.Way.Stores) {
      if (!Wires.has(Store))
        Wires.addStore(*Store);
      Wires.leadBack(Store, First, Number);
    }
  }
  carryValues(*State.getFunction());
}

} // namespace facet
