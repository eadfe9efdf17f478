// Readies a canonical clone for running as a gang, and sorts its accesses.

#include "gang/Gang.h"

#include "canonicalise/Flatten.h"
#include "detect/Aliases.h"
#include "detect/Instructions.h"
#include "detect/Operations.h"
#include "detect/Span.h"
#include "detect/Uses.h"
#include "gang/DryRun.h"
#include "gang/LoopForms.h"
#include "gang/Zones.h"
#include "lift/Expressions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace facet {
namespace {

/// Each takes over a kilobyte of code.
constexpr unsigned MostCalls = 100;

llvm::Loop &onlyLoopOf(Clone &C) {
  if (C.Loops.getTopLevelLoops().size() != 1)
    throw Refusal{Why::IrregularControl};
  llvm::Loop &L = **C.Loops.begin();
  if (L.getLoopPreheader() != C.body() || C.body()->size() > 1 ||
      any_of(L.getLoopsInPreorder(), std::mem_fn(&llvm::Loop::hasNoExitBlocks)))
    throw Refusal{Why::IrregularControl};
  return L;
}

/// Assumes each comparison on its own, as far as the test can be taken apart.
void assume(IRBuilder<> &B, Value *Test, bool Outcome, unsigned Depth = 0) {
  using namespace PatternMatch;
  Value *X = nullptr, *Y = nullptr;
  if (Depth < MaxAnalysisRecursionDepth &&
      (Outcome ? match(Test, m_LogicalAnd(m_Value(X), m_Value(Y)))
               : match(Test, m_LogicalOr(m_Value(X), m_Value(Y))))) {
    assume(B, X, Outcome, Depth + 1);
    assume(B, Y, Outcome, Depth + 1);
  } else if (auto *Compare = dyn_cast<ICmpInst>(Test); Compare && !Outcome) {
    B.CreateAssumption(B.CreateICmp(Compare->getInversePredicate(),
                                    Compare->getOperand(0),
                                    Compare->getOperand(1)));
  } else {
    B.CreateAssumption(Outcome ? Test : B.CreateNot(Test));
  }
}

/// Turns each side exit into an assumption, which the guard tries.
void assumeSideExits(Clone &C) {
  for (BasicBlock *Block : onlyLoopOf(C).blocks())
    for (auto [Side, To] : enumerate(successors(Block)))
      if (auto *Branch = cast<BranchInst>(Block->getTerminator());
          isSideExit(C, To)) {
        IRBuilder<> B(Branch);
        assume(B, Branch->getCondition(), Side == 1);
        B.CreateBr(Branch->getSuccessor(1 - Side));
        To->removePredecessor(Block);
        Branch->eraseFromParent();
        break;
      }
  C.refresh();
}

/// Computes the loop's iterations in the preamble.
Value *countIterations(Clone &C, llvm::Loop &L) {
  LoopForms Of(C);
  ScalarEvolution &Forms = Of.Forms;
  const SCEV *Repeats = Forms.getBackedgeTakenCount(&L);
  SCEVExpander Expander(Forms, "count");
  if (L.getExitingBlock() != L.getLoopLatch() ||
      isa<SCEVCouldNotCompute>(Repeats) ||
      Forms.getTypeSizeInBits(Repeats->getType()) > 64 ||
      !Expander.isSafeToExpandAt(Repeats, C.preambleEnd()))
    throw Refusal{Why::UnknownTripCount};
  IRBuilder<> B(C.preambleEnd());
  return B.CreateAdd(
      B.CreateZExt(Expander.expandCodeFor(Repeats, nullptr, C.preambleEnd()),
                   B.getInt64Ty()),
      B.getInt64(1));
}

llvm::Loop &prepare(Clone &C, SideTable &Table) {
  if (!C.MustBeZero.empty())
    throw Refusal{Why::UnknownBase};
  // The source lets these share stack slots, which a new order cannot.
  for (AllocaInst *Variable : C.Scoped)
    if (Value *Passed = C.copyOf(Variable);
        isa_and_present<Argument>(Passed) && !Passed->use_empty())
      throw Refusal{Why::IrregularLocal};
  for (BasicBlock *Block : onlyLoopOf(C).blocks())
    ConstantFoldTerminator(Block);
  C.refresh();
  assumeSideExits(C);
  llvm::Loop &L = onlyLoopOf(C);
  Table.Parameters.push_back(countIterations(C, L));
  predicateArms(L.getBlocks(), C, C.When);
  return L;
}

/// A store to one place in all iterations makes its object private.
void findArrays(Gang &G) {
  for (Instruction *I : G.Accesses) {
    if (G.Serial.has(I))
      continue;
    Value *Object = objectOf(*I);
    bool IsLocal = isa_and_present<AllocaInst>(Object),
         IsUniform = G.addressOf(*I).Kind == LaneShape::Uniform;
    if (!Object || (isa<StoreInst>(I) && IsUniform && !G.C.isInvariant(Object)))
      throw refusalAt(*I, Why::UnknownBase);
    if (!IsLocal && !(IsUniform && isa<StoreInst>(I)))
      continue;
    if (!IsLocal && !G.Values.Cuts.empty())
      throw refusalAt(*I, Why::NoGain, "a chain");
    auto [It, IsNew] =
        G.Arrays.try_emplace(Object, getLoadStoreType(I), IsLocal);
    It->second.IsPicked |= !IsUniform;
    if ((IsNew && IsLocal && isSeenElsewhere(*Object)) ||
        (!IsUniform && (!bytesOfLocal(Object) ||
                        getLoadStoreAlignment(I).value() < bytesOf(*I))))
      throw refusalAt(*I, Why::IrregularLocal);
  }
}

/// A local array has no cells until the gang runs.
void refuseEarlyLoads(const Clone &C) {
  for (LoadInst *Load : loadsOfPreamble(C))
    if (any_of(basesOf(Load->getOperand(0)), [&](const Value *Object) {
          return is_contained(C.Locals.keys(), Object);
        }))
      throw refusalAt(*Load, Why::IrregularLocal);
}

/// Whether the guard can compute the value for any one iteration, once it knows
/// that the arrays which the body only reads are left alone.
bool canScan(const Gang &G, const Value *Root) {
  SmallSetVector<const Value *, 16> All;
  All.insert(Root);
  for (unsigned N = 0; N < All.size(); ++N) {
    if (!G.Values.varies(All[N]))
      continue;
    const auto &I = *cast<Instruction>(All[N]);
    if (!I.getType()->isIntOrPtrTy())
      return false;
    if (isa<LoadInst>(I)
            ? G.Values.varies(I.getOperand(0)) ||
                  G.Values.isMasked(I.getParent()) || G.isStoredTo(objectOf(I))
            : mayRaise(I) || !isSafeToSpeculativelyExecute(&I))
      return false;
    All.insert_range(I.operand_values());
  }
  return true;
}

void placeAccess(Gang &G, Instruction &I) {
  LaneShape Address = G.addressOf(I);
  auto *Load = dyn_cast<LoadInst>(&I);
  auto *It = G.Arrays.find(objectOf(I));
  if (It != G.Arrays.end() &&
      (It->second.IsLocal || (Address.Kind == LaneShape::Uniform &&
                              !(Load && G.Values.isNeverStored(*Load))))) {
    PrivateArray &A = It->second;
    if (bytesOf(I) == I.getDataLayout().getTypeStoreSize(A.Cell)) {
      G.Private[&I] = It->first;
      A.Home = A.Home ? G.C.Dominators.findNearestCommonDominator(A.Home,
                                                                  I.getParent())
                      : I.getParent();
    } else if (A.IsLocal || !Load) {
      throw refusalAt(I, Why::IrregularLocal);
    }
  } else if (!Load) {
    if (Address.Step.isZero())
      throw refusalAt(I, Why::NoGain, "a store to a cell that data picks");
  } else if (Address.Kind == LaneShape::Varying &&
             !G.Values.isNeverStored(*Load)) {
    if (G.isStoredTo(objectOf(I)))
      throw refusalAt(I, Why::NoGain, "a load from a cell that data picks");
    (canScan(G, Load->getPointerOperand()) ? G.Scanned : G.Watched).insert(&I);
  }
}

/// A subscript may wrap round at an edge, or be a sum of one for each
/// direction, times a factor that is 1 for the chosen direction and else 0.
bool isNearby(Gang &G, LoadInst &Load) {
  Value *Base = Load.getPointerOperand();
  while (isa<GetElementPtrInst>(Base) &&
         cast<User>(Base)->getNumOperands() == 2 &&
         G.Values.of(Base).Kind != LaneShape::Uniform)
    Base = cast<User>(Base)->getOperand(0);
  if (G.Values.of(Base).Kind != LaneShape::Uniform ||
      G.Private.contains(&Load) || G.isContiguous(Load))
    return false;
  int64_t Bytes = bytesOf(Load);
  Poly Step = G.Values.usually(Load.getPointerOperand()).Step;
  return Step == Poly(Bytes) ||
         (Step.terms().size() > 1 &&
          all_of(Step.terms(), [&](const auto &Term) {
            return Term.first.size() == 1 && Term.second == Bytes;
          }));
}

/// The guard scans an array of the tail, unless the language keeps it apart
/// from all others.
void placeTail(Gang &G) {
  SmallVector<Instruction *> All(G.Accesses.begin(), G.Accesses.end());
  append_range(All, loadsOfPreamble(G.C));
  DenseSet<Owner> Unsure;
  for (Instruction *I : G.Accesses)
    if (Owner Own = G.ownerOf(objectOf(*I));
        G.Serial.has(I) && !Unsure.contains(Own) &&
        any_of(All, [&](Instruction *Other) {
          Value *Object = objectOf(*Other);
          return (isa<StoreInst>(I) || isa<StoreInst>(Other)) &&
                 !isa_and_present<AllocaInst>(Object) &&
                 !(G.Serial.has(Other) && G.ownerOf(Object) == Own) &&
                 !G.Values.areApart(*I, *Other);
        }))
      Unsure.insert(Own);
  for (Instruction *I : G.Accesses) {
    if (!G.Serial.has(I) || !Unsure.contains(G.ownerOf(objectOf(*I))))
      continue;
    if (!G.C.isInvariant(objectOf(*I)) ||
        !canScan(G, getLoadStorePointerOperand(I)))
      throw refusalAt(*I, Why::NoGain, "a cell that data picks");
    G.Scanned.insert(I);
  }
  // A scan that reads subscripts must not go further than the source does.
  if (G.C.MayHaveStaleLoads && !Unsure.empty())
    for (Instruction *I : G.Accesses)
      if (G.Scanned.contains(I) && G.addressOf(*I).Kind == LaneShape::Varying)
        throw refusalAt(*I, Why::NoGain, "a cell that data picks");
}

/// It spares each load of a whole vector its mask, and adds to the code.
bool gainsFromFullCopy(const Gang &G) {
  constexpr unsigned MostOperations = 800, MostForEachVector = 12;
  size_t Size = G.Accesses.size() + G.Operations.size();
  auto Vectors = count_if(G.Accesses, [&](const Instruction *I) {
    return G.isContiguous(*I) && !G.Serial.has(I);
  });
  return Size <=
             std::min<size_t>(MostOperations, MostForEachVector * Vectors) &&
         none_of(G.Operations.values(), [](const Expr &E) {
           return E.Class == OpClass::Call && !E.IsRare;
         });
}

/// A local array's stand-in may have no size, and ends as a null pointer.
void allowAnyOffset(Value &Local) {
  auto IsAddress = [](User *U) { return U->getType()->isPointerTy(); };
  for (Value *V : computedFrom(Local, IsAddress))
    if (auto *Address = dyn_cast<GetElementPtrInst>(V))
      Address->dropPoisonGeneratingFlags();
}

} // namespace

Gang::Gang(Clone &C)
    : C(C), Values(shapesOf(C, prepare(C, Table), Table)), Serial(C, Values) {
  for (BasicBlock *Block : Values.Blocks)
    for (Instruction &I : *Block) {
      if (std::optional<Refusal> Fault = screen(I))
        throw *Fault;
      if (isa<AssumeInst>(I)) {
        if (auto *Test = dyn_cast<ICmpInst>(I.getOperand(0));
            Test ? any_of(Test->operand_values(),
                          [&](Value *V) {
                            return Values.varies(V) ||
                                   (Values.varies(Test) &&
                                    V->getType()->isPointerTy());
                          })
                 : Values.varies(I.getOperand(0)))
          throw refusalAt(I, Why::IrregularControl);
      } else if (isa<LoadInst, StoreInst>(I)) {
        Accesses.push_back(&I);
      } else if (!isa<PHINode>(I) && !I.isTerminator()) {
        Expr &E = Operations[&I] = {.Type = typeOf(&I, C)};
        describeOperation(E, I, C, Table);
        auto *Call = dyn_cast<CallInst>(&I);
        E.IsRare = Call && Call->hasFnAttr(Attribute::Cold);
      }
    }
  if (count_if(Operations.values(), [](const Expr &E) {
        return E.Class == OpClass::Call && !E.IsRare;
      }) > MostCalls)
    throw Refusal{Why::TooLarge,
                  "more than " + std::to_string(MostCalls) + " calls"};
  findArrays(*this);
  refuseEarlyLoads(C);
  for (Instruction *I : Accesses)
    if (!Serial.has(I))
      placeAccess(*this, *I);
  placeTail(*this);
  Dry = findDryRun(*this);
  Bundles = findBundles(*this);
  HasFullCopy = gainsFromFullCopy(*this);
  for (Instruction *I : Accesses)
    if (auto *Load = dyn_cast<LoadInst>(I); Load && isNearby(*this, *Load))
      Nearby.insert(I);
  for (PrivateArray &A : make_second_range(Arrays))
    while (C.Loops.getLoopFor(A.Home) != &Values.L)
      A.Home = C.Loops.getLoopFor(A.Home)->getLoopPreheader();
  for (const auto &[Object, A] : Arrays)
    if (A.IsLocal)
      allowAnyOffset(*Object);
}

bool Gang::isStoredTo(const Value *Object) const {
  return any_of(Accesses, [&](const Instruction *I) {
    return isa<StoreInst>(I) && ownerOf(objectOf(*I)) == ownerOf(Object);
  });
}

/// So it may if each load still runs where the source has it, and gives no
/// address. Bundles move accesses within a block.
bool Gang::mayBeOutput(const Value *Object) const {
  auto IsInPlace = [&](Instruction *Load) {
    return Load->getType()->isFloatingPointTy() && !Dry.contains(Load) &&
           !Load->hasMetadata(MergedMark) &&
           none_of(Accesses, [&](Instruction *Store) {
             return isa<StoreInst>(Store) && !Private.contains(Store) &&
                    ((Store->getParent() == Load->getParent() &&
                      Store->comesBefore(Load)) ||
                     Store->hasMetadata(MergedMark) ||
                     Values.areApart(*Load, *Store));
           });
  };
  // A move between two arrays has become a copy.
  return Object && C.OwnArrays.empty() && C.isInvariant(Object) &&
         all_of(Accesses, [&](Instruction *I) {
           return objectOf(*I) != Object || (isa<LoadInst>(I) && IsInPlace(I));
         });
}

const Bundle *Gang::bundleOf(const Instruction &Access, unsigned Lanes) const {
  auto It = Bundles.find(&Access);
  return It != Bundles.end() && It->second.Members.size() <= Lanes ? &It->second
                                                                   : nullptr;
}

bool Gang::isContiguous(const Instruction &Access) const {
  return addressOf(Access).Step == Poly(bytesOf(Access));
}

} // namespace facet
