// A factorisation gives up at a bad pivot, so no later step may start before
// that test. But the exit is hardly ever taken. It becomes an alarm, which
// orders nothing:
//
//   if (d <= 0) return error;   =>   alarm(d <= 0)
//
// Legal because the fast version then works on a draft of its arrays, which it
// drops if an alarm goes off; see emit/Draft.cpp. The first alarm in the
// source's order depends only on work that the source does too.

#include "canonicalise/Passes.h"
#include "detect/Instructions.h"
#include "detect/Operations.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// Whether it ends, and does not trap, on whatever follows from a bad pivot.
bool takesAnyOperands(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return classOf(I) < OpClass::IntegerDivide || elementaryOf(I) ||
         (Call && isa<IntrinsicInst>(Call) && Call->doesNotAccessMemory());
}

class Alarms {
public:
  explicit Alarms(Clone &C) : C(C) {}

  /// Makes an alarm of each test of reals that suffices to leave, and returns
  /// what is left of the condition.
  Value *strip(Value *Condition, bool LeavesIf, BranchInst &Exit) {
    IRBuilder<> B(&Exit);
    Value *X = nullptr, *Y = nullptr;
    if (!testsReals(Condition))
      return Condition;
    if (match(Condition, m_Freeze(m_Value(X))))
      return strip(X, LeavesIf, Exit);
    if (LeavesIf ? match(Condition, m_LogicalOr(m_Value(X), m_Value(Y)))
                 : match(Condition, m_LogicalAnd(m_Value(X), m_Value(Y)))) {
      X = strip(X, LeavesIf, Exit);
      Y = strip(Y, LeavesIf, Exit);
      return X == B.getInt1(!LeavesIf)   ? Y
             : Y == B.getInt1(!LeavesIf) ? X
             : LeavesIf                  ? B.CreateLogicalOr(X, Y)
                                         : B.CreateLogicalAnd(X, Y);
    }
    FunctionCallee Alarm = C.function().getParent()->getOrInsertFunction(
        AlarmName, B.getInt8Ty(), B.getInt1Ty());
    B.CreateCall(Alarm, LeavesIf ? Condition : B.CreateNot(Condition))
        ->setDoesNotThrow();
    C.FirstAlarm =
        C.FirstAlarm.value_or(refusalAt(Exit, Why::UnknownTripCount));
    return B.getInt1(!LeavesIf);
  }

private:
  bool testsReals(Value *Condition) const {
    Value *X = nullptr, *Y = nullptr;
    if (C.isInvariant(Condition))
      return false;
    if (match(Condition, m_CombineOr(m_Freeze(m_Value(X)), m_Not(m_Value(X)))))
      return testsReals(X);
    if (match(Condition, m_LogicalOp(m_Value(X), m_Value(Y))))
      return testsReals(X) || testsReals(Y);
    return isa<FCmpInst>(Condition) ||
           match(Condition, m_Intrinsic<Intrinsic::is_fpclass>());
  }

  Clone &C;
};

} // namespace

void turnExitsIntoAlarms(Clone &C, const Options &Opts) {
  if (Opts.ScratchLimit == 0 || !Opts.AllowNonaffine || C.depth() < 2 ||
      C.Loops.getTopLevelLoops().size() != 1)
    return;
  Loop &Nest = **C.Loops.begin();
  for (BasicBlock *Block : Nest.blocks())
    if (!all_of(*Block, takesAnyOperands))
      return;
  SmallVector<BasicBlock *> Exiting;
  Nest.getExitingBlocks(Exiting);
  for (BasicBlock *Block : Exiting) {
    auto *Exit = cast<BranchInst>(Block->getTerminator());
    Exit->setCondition(Alarms(C).strip(
        Exit->getCondition(), !Nest.contains(Exit->getSuccessor(0)), *Exit));
  }
  if (!C.FirstAlarm)
    return;
  for (BasicBlock *Block : Exiting)
    ConstantFoldTerminator(Block);
  C.refresh();
}

} // namespace facet
