#include "emit/Finish.h"

#include "emit/Barriers.h"
#include "emit/Formula.h"
#include "emit/FrameSize.h"
#include "emit/Gates.h"
#include "emit/HalfVectors.h"
#include "emit/Levels.h"
#include "emit/Memory.h"
#include "emit/Race.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace facet {
namespace {

/// To a debugger or a profiler, the source's function is inlined into this one.
void describeForDebugger(Function &Fast, const Function &Source,
                         const DebugLoc &Place) {
  DISubprogram *Original = Source.getSubprogram();
  if (!Original) {
    for (Instruction &I : instructions(Fast))
      I.setDebugLoc({});
    return;
  }
  LLVMContext &Context = Fast.getContext();
  unsigned Line = Place ? Place.getLine() : Original->getLine();
  DIBuilder Builder(*Fast.getParent(), false, Original->getUnit());
  DISubprogram *Own = Builder.createFunction(
      Original->getUnit(), Fast.getName(), Fast.getName(), Original->getFile(),
      Line, Builder.createSubroutineType(Builder.getOrCreateTypeArray({})),
      Line, DINode::FlagArtificial,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized |
          DISubprogram::SPFlagLocalToUnit);
  Fast.setSubprogram(Own);
  Builder.finalizeSubprogram(Own);
  DILocation *Call = DILocation::getDistinct(Context, Line, 0, Own);
  DenseMap<const MDNode *, MDNode *> Cache;
  for (Instruction &I : instructions(Fast)) {
    DebugLoc At = I.getDebugLoc() ? I.getDebugLoc() : Place;
    I.setDebugLoc(At ? DILocation::get(
                           Context, At.getLine(), At.getCol(), At.getScope(),
                           DebugLoc::appendInlinedAt(At, Call, Context, Cache))
                     : Call);
  }
}

/// What LLVM has found out about the file's static variables stays in use for
/// the functions around, and says that no computed pointer reaches those whose
/// address was never taken. In here one may, so none is named in plain sight.
void hideStatics(Function &Fn) {
  SetVector<Constant *> Statics;
  for (Instruction &I : instructions(Fn))
    for (SmallVector<Value *> Work(I.operand_values()); !Work.empty();) {
      Value *V = Work.pop_back_val();
      if (auto *Formula = dyn_cast<ConstantExpr>(V))
        append_range(Work, Formula->operand_values());
      else if (auto *Global = dyn_cast<GlobalVariable>(V);
               Global && Global->hasLocalLinkage() && !Global->isConstant() &&
               !Global->isThreadLocal() && !isBar(*Global))
        Statics.insert(Global);
    }
  convertUsersOfConstantsToInstructions(Statics.getArrayRef(), &Fn);
  for (Constant *Global : Statics) {
    IRBuilder<> B(&Fn.getEntryBlock(), Fn.getEntryBlock().begin());
    Value *Hidden = opaqueCopyOf(B, Global);
    Global->replaceUsesWithIf(Hidden, [&](Use &U) {
      auto *User = dyn_cast<Instruction>(U.getUser());
      return User && User != Hidden && User->getFunction() == &Fn;
    });
  }
}

void markFast(Function &Fn, const Machine &Hw) {
  Fn.addFnAttr(FastMark);
  Fn.addFnAttr("min-legal-vector-width", std::to_string(Hw.VectorBits));
  Fn.addFnAttr("prefer-vector-width", std::to_string(Hw.VectorBits));
}

} // namespace

void nameForLevel(Clone &C, const Machine &Hw) {
  if (Hw.Level)
    C.function().setName(C.original().getName() + ".facet.v" + Twine(Hw.Level));
}

void admitCall(Frame &F, Guard &G, FastVersion &Result) {
  const Plan &P = F.P;
  if (P.Race)
    Result.State.push_back(addBar(F));
  auto [IsLarge, IsFavoured] = emitSizeTest(F, G);
  Result.IsLarge = IsLarge;
  Result.IsRaced = P.Race.has_value();
  if (P.Race)
    Result.State.push_back(enterRace(F, G, IsFavoured));
}

void finishVersion(Frame &F, Clone &C, BasicBlock &Start,
                   ArrayRef<TeamCode> Teams, const DebugLoc &Place,
                   FastVersion &Result) {
  Function &Fn = C.function();
  const Machine &Hw = F.Hw;
  if (F.UngatedHistory)
    Result.State.push_back(F.UngatedHistory);
  F.B.SetInsertPoint(Start.getTerminator());
  emitProbes(F);
  // The old body has served as the pattern for the operations.
  C.preambleEnd()->setSuccessor(0, &Start);
  EliminateUnreachableBlocks(Fn);
  DominatorTree Dominators(Fn);
  PromoteMemToReg(F.Variables, Dominators);
  Fn.addFnAttr("facet-done");
  markFast(Fn, Hw);
  std::vector<Function *> Parts = C.Outlined;
  for (Function *Formula : make_second_range(F.Formulas)) {
    markFast(*Formula, Hw);
    Parts.push_back(Formula);
  }
  hideStatics(Fn);
  describeForDebugger(Fn, C.original(), Place);
  for (Function *Part : Parts) {
    Part->addFnAttr("facet-done");
    hideStatics(*Part);
    describeForDebugger(*Part, C.original(), Place);
  }
  std::string Fault;
  raw_string_ostream Faults(Fault);
  if (verifyFunction(Fn, &Faults))
    throw Refusal{Why::Bug, Fault.substr(0, Fault.find('\n'))};

  SmallVector<Function *> Functions{&Fn};
  for (const TeamCode &Team : Teams)
    if (!Team.Blocks.empty())
      Functions.push_back(outline(Team));
  inlineFormulas(F);
  for (Function *Each : Functions) {
    C.analyses().clear(*Each, Each->getName());
    EarlyCSEPass().run(*Each, C.analyses());
    C.analyses().clear(*Each, Each->getName());
  }
  for (Function &Each : make_range(Fn.getIterator(), Fn.getParent()->end()))
    if (!Each.isDeclaration())
      Result.Functions.push_back(&Each);
  for (Function *Each : Result.Functions) {
    fillHalfVectors(*Each);
    raiseToLevel(*Each, Hw);
  }
  if (std::optional<uint64_t> Limit = frameLimitOf(C.original()))
    requireFramesWithin(Functions, *Limit);
}

} // namespace facet
