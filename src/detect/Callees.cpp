#include "detect/Callees.h"

#include "detect/Instructions.h"
#include "detect/Language.h"
#include "detect/Maths.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostTargets = 64;
/// In a function and all that it calls.
constexpr int MostInlinedInstructions = 400, MostInGang = 6000;

/// The functions that a pointer may name, if it is chosen among some or loaded
/// from a constant table. Otherwise none.
SmallVector<const Function *> targetsOf(const Value *Pointer) {
  SmallSetVector<const Value *, 8> Seen;
  SmallVector<const Function *> Targets;
  Seen.insert(Pointer);
  for (unsigned N = 0; N < Seen.size(); ++N) {
    const Value *V = Seen[N];
    const auto *Load = dyn_cast<LoadInst>(V);
    const auto *Table = dyn_cast_or_null<GlobalVariable>(
        Load ? getUnderlyingObject(Load->getPointerOperand()) : nullptr);
    if (Seen.size() > MostTargets)
      return {};
    if (const auto *Fn = dyn_cast<Function>(V))
      Targets.push_back(Fn);
    else if (Table && Table->isConstant() && Table->hasDefinitiveInitializer())
      Seen.insert(Table->getInitializer());
    else if (const auto *Choice = dyn_cast<SelectInst>(V))
      Seen.insert_range(drop_begin(Choice->operand_values()));
    else if (isa<PHINode, ConstantAggregate>(V))
      Seen.insert_range(cast<User>(V)->operand_values());
    else if (!isa<ConstantData, GlobalVariable>(V))
      return {};
  }
  return Targets;
}

/// Whether no other library can put a different function in its place.
bool isFinal(const Function &Fn) {
  // flang marks no function as local, even in a program.
  const Module &M = *Fn.getParent();
  bool IsForProgram = M.getPICLevel() == PICLevel::NotPIC ||
                      M.getPIELevel() != PIELevel::Default;
  return !Fn.isDeclarationForLinker() && !Fn.isInterposable() &&
         (Fn.isDSOLocal() || IsForProgram || Fn.hasLinkOnceODRLinkage() ||
          Fn.hasWeakODRLinkage());
}

bool isCompiledAlike(const Function &A, const Function &B) {
  return AttributeFuncs::areInlineCompatible(A, B) &&
         all_of(
             ArrayRef<StringRef>({"target-cpu", "target-features",
                                  "denormal-fp-math", "denormal-fp-math-f32"}),
             [&](StringRef Name) {
               return A.getFnAttribute(Name) == B.getFnAttribute(Name);
             });
}

/// IsTaken tells what a callee may hold, beside what a nest can.
bool isInlinable(const Instruction &I, int &Room,
                 function_ref<bool(const Instruction &)> IsTaken) {
  const auto *Call = dyn_cast<CallInst>(&I);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee || !isFinal(*Callee) || Callee->isVarArg() ||
      Callee->hasOptNone() ||
      Callee->hasFnAttribute("instrument-function-entry-inlined") ||
      Callee->hasFnAttribute("fentry-call") || Call->isStrictFP() ||
      Call->hasOperandBundles() || Call->hasByValArgument() ||
      !isCompiledAlike(*Callee, *I.getFunction()))
    return false;
  // Each block takes room, unless it leads to an error.
  if (Callee->size() > unsigned(std::max(Room, 0))) {
    Room = -1;
    return false;
  }
  SmallSetVector<BasicBlock *, 8> Blocks = returningBlocks(*Callee);
  auto Fits = [&](const Instruction &Inner) {
    if (--Room < 0)
      return false;
    // The parts of a message have variables of their own.
    if (isa<AllocaInst>(Inner) && none_of(Inner.users(), [&](const User *U) {
          return Blocks.contains(
              const_cast<BasicBlock *>(cast<Instruction>(U)->getParent()));
        }))
      return true;
    if (!isa<ReturnInst>(Inner) && screen(Inner))
      return IsTaken(Inner);
    // A pure function need not be copied in. But it will be if it can, so it
    // takes room too, and one that calls itself never fits.
    return !isa<CallInst>(Inner) || IsTaken(Inner) || Room >= 0;
  };
  return Blocks.contains(&Callee->getEntryBlock()) &&
         all_of(Blocks,
                [&](BasicBlock *Block) { return all_of(*Block, Fits); });
}

bool isSmall(const Instruction &I, int &Room) {
  if (!isInlinable(I, Room, [&](const Instruction &Inner) {
        return isCheckedRemainder(Inner) || isSmall(Inner, Room);
      }))
    return false;
  // A nest gets a fast version of its own.
  DominatorTree Dominators(*cast<CallInst>(I).getCalledFunction());
  return all_of(LoopInfo(Dominators), std::mem_fn(&Loop::isInnermost));
}

bool suitsGang(const Instruction &I, int &Room, unsigned Depth,
               const TargetLibraryInfo &Libraries) {
  constexpr unsigned MostDepth = 8;
  if (Depth == MostDepth && isa<CallInst>(I) && !isa<IntrinsicInst>(I))
    Room = -1;
  return Depth < MostDepth &&
         isInlinable(
             I, Room,
             [&](const Instruction &Inner) {
               return managesLocal(Inner, Libraries) ||
                      checkedFillOf(Inner, Libraries) ||
                      isCheckedRemainder(Inner) ||
                      suitsGang(Inner, Room, Depth + 1, Libraries);
             });
}

} // namespace

std::optional<MemoryEffects> effectsOf(const CallInst &Call) {
  if (isLibraryMaths(Call))
    return Call.getMemoryEffects() &
           MemoryEffects::errnoMemOnly(ModRefInfo::Mod);
  if (Call.getCalledFunction())
    return Call.doesNotThrow() && Call.willReturn()
               ? std::optional(Call.getMemoryEffects())
               : std::nullopt;
  std::optional<MemoryEffects> All;
  for (const Function *Target : targetsOf(Call.getCalledOperand())) {
    if (!Target->doesNotThrow() || !Target->willReturn())
      return std::nullopt;
    All = All.value_or(MemoryEffects::none()) | Target->getMemoryEffects();
  }
  return All;
}

SmallSetVector<BasicBlock *, 8> returningBlocks(Function &Fn) {
  SmallSetVector<BasicBlock *, 8> Blocks;
  for (BasicBlock &Block : Fn)
    if (isa<ReturnInst>(Block.getTerminator()))
      Blocks.insert(&Block);
  for (unsigned N = 0; N < Blocks.size(); ++N)
    Blocks.insert_range(predecessors(Blocks[N]));
  return Blocks;
}

bool isInlinable(const Instruction &I) {
  int Room = MostInlinedInstructions;
  return isSmall(I, Room);
}

bool isInlinableInGang(const Instruction &I,
                       const TargetLibraryInfo &Libraries) {
  int Room = MostInGang;
  return suitsGang(I, Room, 0, Libraries);
}

std::optional<Intrinsic::ID> checkedFillOf(const Instruction &I,
                                           const TargetLibraryInfo &Libraries) {
  switch (libraryFunctionOf(I, Libraries)) {
  case LibFunc_memset_chk:
    return Intrinsic::memset;
  case LibFunc_memcpy_chk:
    return Intrinsic::memcpy;
  case LibFunc_memmove_chk:
    return Intrinsic::memmove;
  default:
    return std::nullopt;
  }
}

LibFunc libraryFunctionOf(const Instruction &I,
                          const TargetLibraryInfo &Libraries) {
  const auto *Call = dyn_cast<CallInst>(&I);
  LibFunc Known = NotLibFunc;
  return Call && Libraries.getLibFunc(*Call, Known) &&
                 Call->getCalledFunction()->isDeclaration()
             ? Known
             : NotLibFunc;
}

bool managesLocal(const Instruction &I, const TargetLibraryInfo &Libraries) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return is_contained({Intrinsic::stacksave, Intrinsic::stackrestore},
                        Call->getIntrinsicID());
  return isa<AllocaInst>(I) ||
         (is_contained({LibFunc_malloc, LibFunc_calloc, LibFunc_free},
                       libraryFunctionOf(I, Libraries)) &&
          languageOf(*I.getModule()) == Language::Fortran);
}

} // namespace facet
