// Describes the inside of an opaque span, so that its lanes can run together.
//
// An address in it is a part that the loops around decide, and a part that
// moves within:
//
//   for i: for k < depth[i]: p[k][i]     is     (p + 8 * i) + 8 * n * k
//
// The first becomes a nominal operand of the call, and so follows whatever is
// done to the counters. It shows where lanes lie side by side.

#include "lift/Lockstep.h"

#include "canonicalise/Flatten.h"
#include "lift/Expressions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace facet {
namespace {

/// The form of the access's address, if only counters move it. That of a loop
/// without a bound is an atom.
std::optional<Form> orderlyFormOf(Instruction &Access, const Clone &C,
                                  const Span &S, Symbolic &Values) {
  Form F = Values.formOf(getLoadStorePointerOperand(&Access));
  auto IsCounter = [&](Symbol X) {
    if (X.Kind != Symbol::Atom)
      return true;
    auto *Phi = dyn_cast_or_null<PHINode>(Values.atom(X).Source);
    BinaryOperator *Next = nullptr;
    Value *First = nullptr, *Step = nullptr;
    return Phi && S.Arms.contains(Phi->getParent()) &&
           matchSimpleRecurrence(Phi, Next, First, Step) &&
           Next->getOpcode() == Instruction::Add && C.isInvariant(First) &&
           C.isInvariant(Step);
  };
  if (!F.Base || !C.isInvariant(F.Base) ||
      !all_of(F.Value.symbols(), IsCounter))
    return std::nullopt;
  return F;
}

std::vector<Expr> stepsOf(Function &Outlined, Lifter &L) {
  predicateArms(to_vector(make_pointer_range(Outlined)), L.C, L.Table.InLoops);
  DominatorTree Dominators(Outlined);
  LoopInfo Loops(Dominators);
  for (Loop *Inner : Loops)
    formLCSSA(*Inner, Dominators, &Loops, nullptr);
  std::vector<Expr> Steps;
  for (Instruction &I : instructions(Outlined)) {
    if (isa<PHINode>(I) || I.isTerminator())
      continue;
    Expr &E = Steps.emplace_back(
        Expr{.Type = typeOf(isa<StoreInst>(I) ? I.getOperand(0) : &I, L.C)});
    describeOperation(E, I, L.C, L.Table);
    if (isa<LoadInst, StoreInst>(I)) {
      E.Kind = Expr::Cell;
      E.SetsErrno = false;
      E.IsNearby = L.Table.Walks.contains(&I);
    }
    auto *Call = dyn_cast<CallInst>(&I);
    E.IsRare = Call && Call->hasFnAttr(Attribute::Cold);
    E.IsConditional = E.IsRare || !Loops.getLoopFor(I.getParent());
  }
  return Steps;
}

} // namespace

bool suitsLockstep(const Clone &C, const Span &S, Symbolic &Values) {
  unsigned Accesses = 0, Scattered = 0, Work = 0;
  bool HasReals = false;
  for (BasicBlock *Arm : S.Arms)
    for (Instruction &I : *Arm) {
      if (isa<BranchInst>(I))
        continue;
      Type *T = (isa<StoreInst>(I) ? I.getOperand(0) : &I)->getType();
      if (!T->isIntOrPtrTy() && !T->isFloatingPointTy())
        return false;
      if (isa<LoadInst, StoreInst>(I)) {
        ++Accesses;
        Scattered += !orderlyFormOf(I, C, S, Values);
      }
      Work += isa<BinaryOperator, CmpInst, SelectInst, CallInst>(I);
      HasReals |= T->isFloatingPointTy();
    }
  return !Accesses || (HasReals && Work >= 2 * Scattered);
}

void addSteps(Expr &Loop, CallInst &Call, Lifter &L) {
  const LoopCall &Made = L.Calls.at(&Call);
  const Span &S = *Made.Source;
  Symbol Inner = counter(L.C.Loops.getLoopDepth(S.Head));
  unsigned Number = 0;
  for (BasicBlock *Arm : S.Arms)
    for (Instruction &I : *Arm) {
      std::optional<Form> F = isa<LoadInst, StoreInst>(I)
                                  ? orderlyFormOf(I, L.C, S, L.Values)
                                  : std::nullopt;
      if (!F)
        continue;
      Walk &W = L.Table.Walks[Made.Copies.at(&I)] = {Number++,
                                                     F->Value.factorOf(Inner)};
      Poly InAtoms = F->Value.termsWith(Symbol::Atom);
      for (Symbol X : InAtoms.symbols())
        if (X.Kind == Symbol::Atom)
          W.Counters.emplace_back(Made.Copies.at(L.Values.atom(X).Source),
                                  InAtoms.factorOf(X));
      Loop.Operands.push_back(std::make_shared<Expr>(
          Expr{.Kind = Expr::Index,
               .Type = typeOf(F->Base, L.C),
               .Id = L.Table.input(F->Base),
               .Subscripts = {(F->Value - InAtoms).substitute(Inner, 0)},
               .IsNominal = true}));
    }
  if (!L.Steps[&S])
    L.Steps[&S] = std::make_shared<std::vector<Expr>>(
        stepsOf(*Call.getCalledFunction(), L));
  Loop.Steps = L.Steps[&S];
}

} // namespace facet
