// Which loops are worth the stages' time: every nest, and those single loops
// that LLVM is known to do badly.

#include "detect/Candidates.h"

#include "detect/Digits.h"
#include "detect/Exactness.h"
#include "detect/Instructions.h"
#include "detect/Operations.h"
#include "detect/Region.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace facet {
namespace {

/// Whether it loads more fields of a record than LLVM's vectors can take apart,
/// so that they gather each one.
bool loadsLongRecords(const Loop &L) {
  constexpr unsigned MostInterleaved = 8;
  DenseMap<const Value *, unsigned> Fields;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (const auto *Load = dyn_cast<LoadInst>(&I))
        if (const Value *Record =
                Load->getPointerOperand()->stripInBoundsConstantOffsets();
            !L.isLoopInvariant(Record) && isa<GEPOperator>(Record) &&
            ++Fields[Record] > MostInterleaved)
          return true;
  return false;
}

/// Whether the PHI carries a real whose steps keep their order, or the state of
/// a generator of random numbers.
bool isChain(const PHINode &Phi, const Loop &L) {
  return any_of(Phi.users(), [&](const User *U) {
    const auto *Step = cast<Instruction>(U);
    return L.contains(Step) &&
           (Phi.getType()->isFloatingPointTy()
                ? isa<FPMathOperator>(Step) && !Step->hasAllowReassoc()
                : is_contained({Instruction::Mul, Instruction::Xor},
                               Step->getOpcode()) &&
                      none_of(Phi.users(), [&](const User *X) {
                        return isa<AddOperator>(X) &&
                               is_contained(Phi.incoming_values(), X);
                      }));
  });
}

/// Whether it stores to a bin or a cell of a grid that a real picks.
bool scattersByReal(const Instruction &I) {
  const auto *Address =
      isa<StoreInst>(I) ? dyn_cast<GEPOperator>(I.getOperand(1)) : nullptr;
  return Address && any_of(Address->indices(), [](const Value *Index) {
           while (isa<SExtInst, ZExtInst, MinMaxIntrinsic>(Index))
             Index = cast<User>(Index)->getOperand(0);
           return isa<FPToSIInst, FPToUIInst>(Index);
         });
}

/// Counts Wanted down by the operations on reals, and Room by all instructions.
void countArithmetic(const BasicBlock &Block, int &Wanted, int &Room) {
  constexpr int Costly = 4;
  for (const Instruction &I : Block) {
    if (Wanted <= 0 || --Room < 0)
      return;
    const auto *Call = dyn_cast<CallInst>(&I);
    if (const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
        Callee && !Callee->isDeclaration())
      for (const BasicBlock &Inner : *Callee)
        countArithmetic(Inner, Wanted, Room);
    else if (I.getType()->isFloatingPointTy() &&
             isa<BinaryOperator, CallInst>(I))
      Wanted -= classOf(I) == OpClass::Divide || elementaryOf(I) ? Costly : 1;
  }
}

/// Whether it is computed from the loop's counters and from cells that are the
/// same in each iteration.
bool isFreeOfData(const Value *Test, const Loop &L, bool MayCount = true,
                  unsigned Depth = 0) {
  const auto *I = dyn_cast<Instruction>(Test);
  if (!I || !L.contains(I))
    return true;
  if (isa<PHINode>(I))
    return MayCount && I->getParent() == L.getHeader() &&
           I->getType()->isIntegerTy();
  return Depth < MaxAnalysisRecursionDepth && !isa<CallInst>(I) &&
         all_of(
             I->operand_values(),
             [&](const Value *V) {
               return isFreeOfData(V, L, MayCount && !isa<LoadInst>(I),
                                   Depth + 1);
             });
}

bool hasArithmetic(const Loop &L, int Wanted) {
  int Room = MostInRegion;
  for (const BasicBlock *Block : L.blocks())
    countArithmetic(*Block, Wanted, Room);
  return Wanted <= 0;
}

} // namespace

bool isCandidate(const Loop &L) {
  if (!L.isInnermost())
    return true;
  if (isRegrouped(L))
    return false;
  if (isCollapsed(L) || (loadsLongRecords(L) && isHeavy(L)))
    return true;
  // LLVM leaves a loop scalar for the sake of errno, of a chain or of a
  // scatter.
  bool IsScalar = any_of(L.getHeader()->phis(),
                         [&](const PHINode &Phi) { return isChain(Phi, L); }) ||
                  any_of(L.blocks(), [](const BasicBlock *Block) {
                    return any_of(*Block, scattersByReal);
                  });
  auto IsCostly = [&](const Instruction &I) {
    return elementaryOf(I) || (classOf(I) == OpClass::Divide &&
                               (IsScalar || I.mayWriteToMemory()));
  };
  // So many operations take twice as long as the chain that they feed.
  constexpr int LongBody = 16;
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return any_of(*Block, IsCostly) ||
           (IsScalar && count_if(*Block, IsaPred<FPMathOperator>) >= LongBody);
  });
}

bool isHeavy(const Loop &L) { return hasArithmetic(L, 24); }

bool isSteered(const Loop &L) {
  auto IsInner = [&](const BasicBlock *Block) {
    return any_of(L, [&](const Loop *Inner) { return Inner->contains(Block); });
  };
  auto OpensLoop = [&](const BasicBlock *Arm) {
    return any_of(successors(Arm), IsInner);
  };
  auto Accesses = [&](const BasicBlock *Arm) {
    return L.contains(Arm) && Arm->getSinglePredecessor() && !OpensLoop(Arm) &&
           any_of(*Arm, IsaPred<LoadInst, StoreInst>);
  };
  auto Steers = [&](const BasicBlock *Block) {
    const Instruction *End = Block->getTerminator();
    return isa<BranchInst, SwitchInst>(End) && End->getNumSuccessors() > 1 &&
           !L.isLoopExiting(Block) && !IsInner(Block) &&
           any_of(successors(Block), Accesses) &&
           isFreeOfData(End->getOperand(0), L);
  };
  return heightOf(L) <= 2 && any_of(L.blocks(), Steers) && hasArithmetic(L, 8);
}

bool looksUp(const Loop &L) {
  constexpr unsigned MostParts = 200;
  SmallSetVector<const Value *, 32> Parts;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block)
      if (isa<LoadInst>(I))
        Parts.insert(I.getOperand(0));
  auto IsSearch = [&](const BasicBlock *From) {
    const auto *Branch = dyn_cast<BranchInst>(From->getTerminator());
    return Branch && Branch->isConditional() &&
           isa<FCmpInst>(Branch->getCondition());
  };
  for (unsigned N = 0; N < Parts.size() && N < MostParts; ++N) {
    const auto *I = dyn_cast<Instruction>(Parts[N]);
    if (!I || !L.contains(I))
      continue;
    if (isa<FPToSIInst, FPToUIInst, FCmpInst>(I) ||
        (isa<PHINode>(I) && any_of(cast<PHINode>(I)->blocks(), IsSearch)))
      return !L.isInnermost() || hasArithmetic(L, 6);
    Parts.insert_range(I->operand_values());
  }
  return false;
}

bool hasInnerChain(const Loop &L) {
  return any_of(drop_begin(L.getLoopsInPreorder()), [](const Loop *Inner) {
    return any_of(Inner->getHeader()->phis(), [&](const PHINode &Phi) {
      return Phi.getType()->isFloatingPointTy() && isChain(Phi, *Inner);
    });
  });
}

bool reducesWindow(const Loop &L) {
  constexpr unsigned MostParts = 100;
  if (L.getLoopDepth() < 3 || heightOf(L) > 2)
    return false;
  SmallSetVector<const Value *, 32> Parts;
  for (const BasicBlock *Block : L.blocks())
    for (const Instruction &I : *Block) {
      if (I.mayWriteToMemory() || classOf(I) >= OpClass::Divide)
        return false;
      if (const Value *Address = getLoadStorePointerOperand(&I))
        Parts.insert(Address);
    }
  SmallPtrSet<const Loop *, 4> Moving;
  for (unsigned N = 0; N < Parts.size() && N < MostParts; ++N)
    if (const auto *I = dyn_cast<Instruction>(Parts[N])) {
      Parts.insert_range(I->operand_values());
      for (const Loop *Around = &L; (Around = Around->getParentLoop());)
        if (isa<PHINode>(I) && I->getParent() == Around->getHeader())
          Moving.insert(Around);
    }
  return Moving.size() > 1;
}

} // namespace facet
