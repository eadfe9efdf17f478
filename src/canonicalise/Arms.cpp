// Both arms of a branch on data often store to one cell. One store of a choice
// needs no mask, and can stay in a register:
//
//   if (a[i] == b[j]) d[i][j] = x; else d[i][j] = y
//     =>   d[i][j] = a[i] == b[j] ? x : y
//
// Legal if only loads of the second arm lie between the two.

#include "canonicalise/Passes.h"
#include "symbolic/Symbolic.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

bool areOpposites(Value *A, Value *B) {
  return match(A, m_Not(m_Specific(B))) || match(B, m_Not(m_Specific(A)));
}

/// If they are the predicates of one branch's arms, that of the branch: null
/// for always.
std::optional<Value *> branchOf(Value *One, Value *Other) {
  Value *Outer = nullptr, *A = nullptr, *B = nullptr;
  if (areOpposites(One, Other))
    return nullptr;
  if (match(One, m_LogicalAnd(m_Value(Outer), m_Value(A))) &&
      match(Other, m_LogicalAnd(m_Specific(Outer), m_Value(B))) &&
      areOpposites(A, B))
    return Outer;
  return std::nullopt;
}

bool implies(Value *Test, Value *Outer) {
  Value *Around = nullptr;
  return Test == Outer ||
         (Test && match(Test, m_LogicalAnd(m_Value(Around), m_Value())) &&
          implies(Around, Outer));
}

/// The last access that its own arm does not make, if that is a store.
StoreInst *storeBefore(StoreInst &Second, const Clone &C) {
  for (Instruction *I = Second.getPrevNode(); I; I = I->getPrevNode())
    if (I->mayReadOrWriteMemory() &&
        !(isa<LoadInst>(I) &&
          implies(C.When.lookup(I), C.When.lookup(&Second))))
      return dyn_cast<StoreInst>(I);
  return nullptr;
}

bool haveOneCell(StoreInst &First, StoreInst &Second, Clone &C) {
  Symbolic Values(C);
  Form A = Values.formOf(First.getPointerOperand()),
       B = Values.formOf(Second.getPointerOperand());
  return A.Base && A.Base == B.Base && A.Value == B.Value &&
         !Values.hasData(A.Value) && std::ranges::includes(B.Needs, A.Needs);
}

bool merge(StoreInst &Second, Clone &C) {
  Value *Test = C.When.lookup(&Second);
  StoreInst *First = Test ? storeBefore(Second, C) : nullptr;
  if (!First || !C.When.lookup(First) || !First->isSameOperationAs(&Second))
    return false;
  std::optional<Value *> Outer = branchOf(C.When.lookup(First), Test);
  if (!Outer || !haveOneCell(*First, Second, C))
    return false;
  Second.setOperand(
      0, IRBuilder<>(&Second).CreateSelect(Test, Second.getValueOperand(),
                                           First->getValueOperand()));
  Second.setAAMetadata(Second.getAAMetadata().merge(First->getAAMetadata()));
  if (*Outer) {
    C.When[&Second] = *Outer;
  } else {
    C.When.erase(&Second);
    Second.setMetadata(ConditionalMark, nullptr);
  }
  C.When.erase(First);
  First->eraseFromParent();
  return true;
}

} // namespace

void mergeArms(Clone &C) {
  for (BasicBlock &Block : C.function())
    for (Instruction &I : Block)
      while (isa<StoreInst>(I) && merge(cast<StoreInst>(I), C))
        ;
}

} // namespace facet
