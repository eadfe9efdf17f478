// Wires a fast version in front of its region:
//
//   if (large enough && fast(arguments, &results)) goto exit; else original
//
// Of several versions, it calls the one for the highest level that the CPU has.

#include "emit/Install.h"

#include "detect/Steering.h"
#include "emit/FrameSize.h"
#include "emit/Race.h"
#include "emit/Repeater.h"
#include "emit/Runtime.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace facet {
namespace {

constexpr const char *FallbackMark = "facet.fallback";

Value *isLargeForAny(const Replacement &R, ArrayRef<Value *> Arguments,
                     IRBuilder<> &B) {
  Repeater InCaller(B, [&](Value *V) {
    auto *Formal = dyn_cast<Argument>(V);
    return Formal ? Arguments[Formal->getArgNo()] : nullptr;
  });
  Value *Any = nullptr;
  for (const Variant &V : R.Variants) {
    Value *IsLarge = V.Fast.IsLarge ? InCaller(V.Fast.IsLarge) : nullptr;
    if (!IsLarge)
      return B.getTrue();
    Any = Any ? B.CreateOr(Any, IsLarge) : IsLarge;
  }
  // It may be poison at sizes that the preamble turns away.
  return isa<Constant>(Any) ? Any : B.CreateFreeze(Any);
}

/// The caller skips the call only below the bars of all versions, and most of
/// those never run.
void shareBar(Replacement &R) {
  GlobalVariable *Shared = nullptr;
  for (Variant &V : R.Variants)
    erase_if(V.Fast.State, [&](GlobalVariable *Own) {
      if (!isBar(*Own))
        return false;
      Shared = Shared ? Shared : Own;
      if (Own != Shared) {
        Own->replaceAllUsesWith(Shared);
        Own->eraseFromParent();
      }
      return Own != Shared;
    });
}

void dropLifetime(AllocaInst &Local) {
  for (User *U : make_early_inc_range(Local.users()))
    if (cast<Instruction>(U)->isLifetimeStartOrEnd())
      cast<Instruction>(U)->eraseFromParent();
}

/// For each result of the original, the same one from the fast versions. There
/// are several if one region lies inside another.
using TwinTable = MapVector<Instruction *, SmallVector<Instruction *, 1>>;

void addCall(Replacement &R, BasicBlock *Exit, const Options &Opts,
             TwinTable &Twins) {
  BasicBlock *Entry = R.Entry;
  Function &Fn = *Entry->getParent();
  BasicBlock *Header = R.Original.entry();
  std::vector<Value *> Arguments;
  for (const Clone::Argument &A : R.copy().arguments())
    Arguments.push_back(
        A.IsEntryValue
            ? cast<PHINode>(A.Original)->getIncomingValueForBlock(Entry)
            : A.Original);
  IRBuilder<> B(&*Fn.getEntryBlock().getFirstInsertionPt());
  for (Instruction *Result : R.copy().results())
    Arguments.push_back(B.CreateAlloca(Result->getType()));

  DebugLoc Place = R.Place;
  if (DISubprogram *Scope = Fn.getSubprogram(); Scope && !Place)
    Place = DILocation::get(Fn.getContext(), 0, 0, Scope);
  bool IsRaced =
      any_of(R.Variants, [](const Variant &V) { return V.Fast.IsRaced; });
  Arguments.push_back(IsRaced ? addTicket(*Entry, *Exit, Place)
                              : Constant::getNullValue(B.getPtrTy()));

  BasicBlock *Slow =
      Entry->splitBasicBlock(Entry->getTerminator(), "facet.original");
  auto *Try = BasicBlock::Create(Fn.getContext(), "facet.try", &Fn, Header);
  auto *Done = BasicBlock::Create(Fn.getContext(), "facet.done", &Fn, Header);
  Entry->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Entry);
  B.SetCurrentDebugLocation(Place);
  std::vector<Detour> Detours;
  // What a guess turns away goes on to the general version, if there is one.
  for (const Variant &V : R.Variants)
    if (none_of(R.Variants, [&](const Variant &General) {
          int Own = boldnessOf(guessOf(General.Copy->Case));
          return General.Level == V.Level && Own <= 0 &&
                 Own < boldnessOf(guessOf(V.Copy->Case)) &&
                 flagsOf(General.Copy->Case) == flagsOf(V.Copy->Case);
        }))
      append_range(Detours, V.Fast.Detours);
  auto SlowBecause = [&](const char *Cause) {
    if (!Opts.Trace)
      return Slow;
    auto *Block = BasicBlock::Create(Fn.getContext(), "facet.why", &Fn, Slow);
    BranchInst::Create(Slow, Block);
    Detours.push_back({Cause, Block});
    return Block;
  };
  B.CreateCondBr(isLargeForAny(R, Arguments, B), Try, SlowBecause(TooSmall));
  B.SetInsertPoint(Try);
  Value *Level = R.Variants.front().Level
                     ? callRuntime(B, "cpu.level", B.getInt32Ty())
                     : nullptr;
  auto NewBlock = [&](const char *Name) {
    return BasicBlock::Create(Fn.getContext(), Name, &Fn, Done);
  };
  for (ArrayRef<Variant> Left = R.Variants; !Left.empty();) {
    // The versions of one level are for different cases, and each tests its
    // own.
    ArrayRef<Variant> Cases = Left.take_while(
        [&](const Variant &V) { return V.Level == Left.front().Level; });
    Left = Left.drop_front(Cases.size());
    BasicBlock *Older = nullptr;
    if (Cases.front().Level) {
      BasicBlock *Own = NewBlock("facet.try");
      Older = NewBlock("facet.older");
      B.CreateCondBr(B.CreateICmpUGE(Level, B.getInt32(Cases.front().Level)),
                     Own, Older);
      B.SetInsertPoint(Own);
    }
    for (const Variant &V : Cases) {
      BasicBlock *Next = &V == &Cases.back() ? Slow : NewBlock("facet.try");
      B.CreateCondBr(B.CreateCall(&V.Copy->function(), Arguments), Done, Next);
      B.SetInsertPoint(Next);
    }
    if (Older)
      B.SetInsertPoint(Older);
  }
  if (R.Variants.back().Level)
    B.CreateBr(SlowBecause("it gains only on a CPU with AVX2"));
  B.SetInsertPoint(Done);
  for (auto [Result, Slot] :
       zip(R.copy().results(),
           drop_begin(Arguments, R.copy().arguments().size())))
    Twins[Result].push_back(B.CreateLoad(Result->getType(), Slot));
  B.CreateBr(Exit);
  if (Opts.Trace)
    addTrace(*Done, Slow, Detours, R.Place);
}

/// A new block on the edge, which has no PHIs of its own.
BasicBlock *splitExit(const Region &R) {
  Instruction *Branch = R.Exiting->getTerminator();
  BasicBlock *Next = Branch->getSuccessor(R.ExitSuccessor);
  auto *Exit = BasicBlock::Create(Next->getContext(), "facet.exit",
                                  Next->getParent(), Next);
  BranchInst::Create(Next, Exit)->setDebugLoc(Branch->getDebugLoc());
  Branch->setSuccessor(R.ExitSuccessor, Exit);
  Next->replacePhiUsesWith(R.Exiting, Exit);
  return Exit;
}

} // namespace

void placeBeside(Function &Source, ArrayRef<Function *> Generated) {
  for (Function *Fn : Generated) {
    Fn->setComdat(Source.getComdat());
    Fn->setSection(Source.getSection());
  }
  if (Source.hasComdat()) {
    Source.removeFnAttr(Attribute::AlwaysInline);
    Source.addFnAttr(Attribute::NoInline);
  }
}

void markFallback(llvm::Loop &L) {
  addStringMetadataToLoop(&L, FallbackMark, 1);
}

bool isFallback(const llvm::Loop &L) {
  return findOptionMDForLoop(&L, FallbackMark) != nullptr;
}

void install(Function &Fn, MutableArrayRef<Replacement> All,
             const Options &Opts) {
  std::vector<BasicBlock *> Exits;
  for (Replacement &R : All) {
    for (llvm::Loop *L : R.Original.Loops)
      markFallback(*L);
    for (llvm::Loop *L : R.Original.Loops)
      settleForcing(*L);
    shareBar(R);
    Exits.push_back(splitExit(R.Original));
  }
  TwinTable Twins;
  for (auto [R, Exit] : zip(All, Exits)) {
    BasicBlock *Header = R.Original.entry();
    SetVector<BasicBlock *> Outside;
    for (BasicBlock *Before : predecessors(Header))
      if (!R.Original.Loops.front()->contains(Before))
        Outside.insert(Before);
    R.Entry = SplitBlockPredecessors(Header, Outside.getArrayRef(), ".facet");
    addCall(R, Exit, Opts, Twins);
  }
  // Only now, as one region's results may be another's arguments.
  for (auto &[Original, Copies] : Twins) {
    SSAUpdater Updater;
    Updater.Initialize(Original->getType(), Original->getName());
    Updater.AddAvailableValue(Original->getParent(), Original);
    for (Instruction *Fast : Copies)
      Updater.AddAvailableValue(Fast->getParent(), Fast);
    for (Use *U : to_vector(make_pointer_range(Original->uses()))) {
      auto *User = cast<Instruction>(U->getUser());
      if (isa<PHINode>(User) || User->getParent() != Original->getParent())
        Updater.RewriteUse(*U);
    }
  }

  // What LLVM has inferred about the function still holds for all that its
  // callers can see, so their code stays as it is.
  for (Replacement &R : All)
    for (const Variant &V : R.Variants) {
      placeBeside(Fn, V.Fast.Functions);
      for (GlobalVariable *State : V.Fast.State)
        State->setComdat(Fn.getComdat());
      for (AllocaInst *Local : V.Fast.Unscoped)
        dropLifetime(*Local);
    }
  // A call needs a few words of stack, for which the user cannot have allowed.
  if (std::optional<uint64_t> Limit = frameLimitOf(Fn)) {
    constexpr uint64_t SavedRegisters = 16, WordsEach = 2;
    for (Replacement &R : All)
      *Limit +=
          8 * (SavedRegisters + WordsEach * R.copy().function().arg_size());
    setFrameLimit(Fn, *Limit);
  }
}

} // namespace facet
