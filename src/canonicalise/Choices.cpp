// An access whose address a condition chooses becomes one for each case:
//
//   x = q[p ? i - 1 : i]   =>   x = p ? (q[i - 1] when p) : (q[i] when not p)
//
// Each has exact subscripts, and vectors need no gather. An affine condition
// becomes a branch instead, and so splits the domain. So does a condition on
// data in a gang, which keeps its branches.

#include "canonicalise/Passes.h"
#include "symbolic/Branches.h"

#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

constexpr unsigned MostConditions = 3, MostParts = 40, MostSplits = 64;

bool isAddressArithmetic(const Value *V, const Clone &C) {
  return !C.isInvariant(V) && !V->getType()->isIntegerTy(1) &&
         V->getType()->isIntOrPtrTy() &&
         isa<GetElementPtrInst, CastInst, BinaryOperator, SelectInst,
             MinMaxIntrinsic, FreezeInst>(V);
}

Value *withoutNot(Value *V) {
  Value *Inner = nullptr;
  return match(V, m_Not(m_Value(Inner))) ? Inner : V;
}

/// The conditions that the address depends on, where the model cannot follow.
SmallSetVector<Value *, 4> conditionsOf(Value *Address, const Clone &C,
                                        Symbolic &Values) {
  SmallSetVector<Value *, 16> Parts;
  SmallSetVector<Value *, 4> Conditions;
  Parts.insert(Address);
  for (unsigned N = 0; N < Parts.size() && N < MostParts; ++N) {
    if (!isAddressArithmetic(Parts[N], C) || Values.isKnown(Parts[N]))
      continue;
    for (Value *Operand : cast<User>(Parts[N])->operand_values())
      if (Operand->getType()->isIntegerTy(1))
        Conditions.insert(withoutNot(Operand));
      else
        Parts.insert(Operand);
  }
  return Conditions;
}

/// Whether the value follows from the counters alone, but for the conditions
/// that are added to the list.
bool isCounted(Value *Root, const Clone &C,
               SmallSetVector<Value *, 4> *OnData) {
  SmallSetVector<Value *, 16> Parts;
  Parts.insert(Root);
  for (unsigned N = 0; N < Parts.size(); ++N) {
    Value *V = Parts[N];
    if (C.isInvariant(V) ||
        (isa<PHINode>(V) &&
         C.Loops.isLoopHeader(cast<PHINode>(V)->getParent())))
      continue;
    if (OnData && V->getType()->isIntegerTy(1)) {
      if (!isCounted(V, C, nullptr))
        OnData->insert(withoutNot(V));
    } else if (N < 2 * MostParts &&
               (isAddressArithmetic(V, C) ||
                (V->getType()->isIntegerTy(1) &&
                 isa<ICmpInst, BinaryOperator, SelectInst>(V)))) {
      Parts.insert_range(cast<User>(V)->operand_values());
    } else {
      return false;
    }
  }
  return true;
}

class Splitter {
public:
  explicit Splitter(Clone &C) : C(C) {}

  /// Splits accesses up to the first that changes the control flow.
  bool splitSome() {
    // Each split erases an instruction, whose form must go with it.
    std::optional<Symbolic> Fresh(C);
    DataBranches Branches = findDataBranches(C, *Fresh, Options());
    SmallVector<Instruction *> Work;
    for (Instruction &I : instructions(C.function()))
      if (isa<LoadInst, StoreInst>(I) && !C.isInvariant(&I) &&
          !Branches.around(I.getParent()))
        Work.push_back(&I);
    while (!Work.empty() && Splits < MostSplits) {
      Symbolic &Values = *Fresh;
      Instruction &Access = *Work.pop_back_val();
      Value *Address = getLoadStorePointerOperand(&Access);
      SmallSetVector<Value *, 4> Conditions = conditionsOf(Address, C, Values);
      if (Conditions.empty() || Conditions.size() > MostConditions ||
          !becomesKnown(Address, Conditions.getArrayRef(), Access, Values))
        continue;
      ++Splits;
      if (Values.isAffine(Conditions[0], false) &&
          !C.isInvariant(Conditions[0])) {
        splitByBranch(Access, Conditions[0]);
        return true;
      }
      if (Loop *L = C.Loops.getLoopFor(Access.getParent());
          L && L->isInnermost() && !L->isLoopInvariant(Conditions[0]))
        C.Gathering.insert(L->getHeader());
      append_range(Work, splitByPredicate(Access, Conditions[0]));
      Fresh.emplace(C);
    }
    return false;
  }

  /// Splits one load whose address data chooses among a few rows.
  bool splitOnData() {
    for (Instruction &I : instructions(C.function()))
      if (SmallSetVector<Value *, 4> Conditions;
          isa<LoadInst>(I) && Splits < MostSplits &&
          !isa<AllocaInst>(getUnderlyingObject(I.getOperand(0))) &&
          isCounted(I.getOperand(0), C, &Conditions) && !Conditions.empty() &&
          Conditions.size() <= MostConditions) {
        ++Splits;
        splitByBranch(I, Conditions[0]);
        return true;
      }
    return false;
  }

private:
  /// What V is if the condition has this value, computed before At.
  Value *given(Value *V, Value *Condition, bool Truth, Instruction &At) {
    DenseMap<Value *, Value *> Done;
    auto Compute = [&](auto &Self, Value *X) -> Value * {
      if (withoutNot(X) == Condition)
        return ConstantInt::getBool(X->getType(), Truth == (X == Condition));
      if (Value *Known = Done.lookup(X))
        return Known;
      if (!isAddressArithmetic(X, C) || Done.size() > MostParts)
        return X;
      Done[X] = X;
      auto *I = cast<Instruction>(X);
      SmallVector<Value *> Operands;
      for (Value *Operand : I->operand_values())
        Operands.push_back(Self(Self, Operand));
      if (equal(Operands, I->operand_values()))
        return X;
      if (Value *Same =
              simplifyInstructionWithOperands(I, Operands, I->getDataLayout()))
        return Done[X] = Same;
      Instruction *Copy = I->clone();
      for (auto [N, Operand] : enumerate(Operands))
        Copy->setOperand(N, Operand);
      Copy->insertBefore(At.getIterator());
      if (Value *Runs = C.When.lookup(I))
        C.When[Copy] = Runs;
      return Done[X] = Copy;
    };
    return Compute(Compute, V);
  }

  bool becomesKnown(Value *Address, ArrayRef<Value *> Conditions,
                    Instruction &At, Symbolic &Values) {
    if (Conditions.empty())
      return Values.isKnown(Address);
    return all_of(ArrayRef({true, false}), [&](bool Truth) {
      return becomesKnown(given(Address, Conditions[0], Truth, At),
                          Conditions.drop_front(), At, Values);
    });
  }

  Instruction *copy(Instruction &Access, Value *Condition, bool Truth,
                    Instruction &At) {
    Instruction *Copy = Access.clone();
    Copy->setOperand(
        isa<StoreInst>(Access),
        given(getLoadStorePointerOperand(&Access), Condition, Truth, At));
    Copy->insertBefore(At.getIterator());
    if (Value *Runs = C.When.lookup(&Access))
      C.When[Copy] = Runs;
    return Copy;
  }

  void replace(Instruction &Access, Value *Result) {
    if (Result)
      Access.replaceAllUsesWith(Result);
    C.When.erase(&Access);
    Access.eraseFromParent();
  }

  SmallVector<Instruction *, 2> splitByPredicate(Instruction &Access,
                                                 Value *Condition) {
    IRBuilder<> B(&Access);
    Value *&Opposite = Opposites[{Condition, Access.getParent()}];
    if (!Opposite) {
      auto *Test = dyn_cast<Instruction>(Condition);
      BasicBlock *Block = Access.getParent();
      Opposite = IRBuilder<>(Block, Test && Test->getParent() == Block
                                        ? *Test->getInsertionPointAfterDef()
                                        : Block->getFirstInsertionPt())
                     .CreateNot(Condition);
    }
    SmallVector<Instruction *, 2> Cases;
    for (Value *Side : {Condition, Opposite}) {
      Value *Before = C.When.lookup(&Access);
      Value *Runs = Before ? B.CreateLogicalAnd(Before, Side) : Side;
      Cases.push_back(copy(Access, Condition, Side == Condition, Access));
      C.When[Cases.back()] = Runs;
    }
    replace(Access, isa<LoadInst>(Access)
                        ? B.CreateSelect(Condition, Cases[0], Cases[1])
                        : nullptr);
    return Cases;
  }

  void splitByBranch(Instruction &Access, Value *Condition) {
    Instruction *Ends[2];
    SplitBlockAndInsertIfThenElse(Condition, Access.getIterator(), &Ends[0],
                                  &Ends[1]);
    PHINode *Result =
        isa<LoadInst>(Access)
            ? PHINode::Create(Access.getType(), 2, "", Access.getIterator())
            : nullptr;
    for (Instruction *End : Ends) {
      Instruction *Case = copy(Access, Condition, End == Ends[0], *End);
      if (Result)
        Result->addIncoming(Case, End->getParent());
    }
    replace(Access, Result);
    Opposites.clear();
    C.refresh();
  }

  Clone &C;
  DenseMap<std::pair<Value *, BasicBlock *>, Value *> Opposites;
  unsigned Splits = 0;
};

} // namespace

void branchOnChosenAddresses(Clone &C) {
  for (Splitter Loads(C); Loads.splitOnData();)
    ;
}

void splitChosenAddresses(Clone &C) {
  for (Splitter Accesses(C); Accesses.splitSome();)
    ;
}

} // namespace facet
