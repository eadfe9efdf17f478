// Lists a member's stretches for the runtime: all that it may load or store,
// whatever its branches do.

#include "convoy/Footprint.h"

#include "canonicalise/Evolution.h"
#include "convoy/Route.h"
#include "convoy/Sweeps.h"
#include "detect/Instructions.h"
#include "emit/Errno.h"
#include "emit/Runtime.h"
#include "runtime/Convoy.h"

#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace facet {
namespace {

/// Accesses that are this near each other are one stretch.
constexpr int64_t FurthestNeighbour = 256;
constexpr unsigned MostStretches = 96;
/// LLVM may unroll a loop of fewer rows, if it is left as it is.
constexpr unsigned LeastRows = 24;

/// What an instruction touches: an address, and a length in bytes.
struct Touch {
  Value *Address, *Length;
  convoy::Use Purpose;
};

SmallVector<Touch, 2> touchesOf(Instruction &I) {
  if (Value *Address = getLoadStorePointerOperand(&I))
    return {{Address,
             ConstantInt::get(Type::getInt64Ty(I.getContext()), bytesOf(I)),
             isa<StoreInst>(I) ? convoy::Write : convoy::Read}};
  if (auto *Move = dyn_cast<MemTransferInst>(&I))
    return {{Move->getRawDest(), Move->getLength(), convoy::Write},
            {Move->getRawSource(), Move->getLength(), convoy::Read}};
  if (auto *Fill = dyn_cast<MemSetInst>(&I))
    return {{Fill->getRawDest(), Fill->getLength(), convoy::Write}};
  return {};
}

void note(IRBuilder<> &B, Value *State, const Sweep &Bytes,
          convoy::Use Purpose) {
  callRuntime(B, "convoy.note", B.getVoidTy(),
              {State, Bytes.Low, Bytes.Width, Bytes.Step, Bytes.RowStep,
               B.getInt32(Purpose)});
}

/// For bytes that do not move.
void note(IRBuilder<> &B, Value *State, const Touch &T) {
  Value *Low = B.CreatePtrToInt(B.CreateFreeze(T.Address), B.getInt64Ty());
  note(B, State,
       {Low, B.CreateZExt(T.Length, B.getInt64Ty()), B.getInt64(0),
        B.getInt64(0)},
       T.Purpose);
}

Value *admit(IRBuilder<> &B, Value *State, Value *Trips, Value *Rows) {
  return B.CreateIsNotNull(
      callRuntime(B, "convoy.admit", B.getInt32Ty(), {State, Trips, Rows}));
}

/// Accesses whose addresses differ by small constants.
struct Group {
  Touch First;
  const SCEV *Address;
  int64_t Least = 0, Most = 0;
};

std::vector<Group> groupsOf(const llvm::Loop &L, const llvm::Loop *Rows,
                            ScalarEvolution &Evolution) {
  std::vector<Group> Groups;
  auto Add = [&](const Touch &T) {
    const SCEV *Address = Evolution.getSCEV(T.Address);
    for (Group &G : Groups)
      if (G.First.Purpose == T.Purpose && G.First.Length == T.Length)
        if (auto Gap = Evolution.computeConstantDifference(Address, G.Address);
            Gap && Gap->abs().ule(FurthestNeighbour)) {
          G.Least = std::min(G.Least, Gap->getSExtValue());
          G.Most = std::max(G.Most, Gap->getSExtValue());
          return;
        }
    if (Groups.size() == MostStretches)
      throw Unbounded();
    Groups.push_back({T, Address});
  };
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      for (Touch T : touchesOf(I)) {
        if (Rows && !Rows->contains(Block))
          T.Purpose = convoy::RepeatedRead;
        Add(T);
      }
  return Groups;
}

/// Where data picks the cell, the whole of a variable may be touched.
Sweep sweepOf(const Group &G, Clone &C, ScalarEvolution &Evolution,
              Sweeps &Bounds) {
  IRBuilder<> B(C.preambleEnd());
  try {
    Sweep Own = Bounds.of(G.Address);
    Value *Length = Bounds.greatest(Evolution.getSCEV(G.First.Length));
    Own = Bounds.plus(
        Own, Bounds.span(B.getInt64(G.Least),
                         B.CreateAdd(Length, B.getInt64(G.Most - G.Least))));
    Sweep Plane = Bounds.overRows(Own);
    if (G.First.Purpose != convoy::RepeatedRead)
      Plane.RowStep = Own.RowStep;
    return Plane;
  } catch (const Unbounded &) {
    Value *Base = getUnderlyingObject(G.First.Address);
    Value *Object = C.originalOf(Base);
    uint64_t Size = 0;
    if (!isa_and_present<GlobalVariable, AllocaInst>(Object) ||
        !getObjectSize(Object, Size, C.function().getDataLayout(), nullptr))
      throw;
    return Bounds.span(Bounds.of(Evolution.getSCEV(Base)).Low,
                       B.getInt64(Size));
  }
}

/// Whether the body is one loop, which runs to its end and calls nothing that
/// touches memory unseen.
bool isPlain(const Clone &C) {
  return C.MustBeZero.empty() && hasSingleElement(C.Loops) &&
         all_of(predecessors(C.fail()),
                [&](BasicBlock *From) { return C.inPreamble(From); }) &&
         all_of((*C.Loops.begin())->blocks(), [](BasicBlock *Block) {
           return none_of(*Block,
                          [](Instruction &I) { return screen(I).has_value(); });
         });
}

bool setsErrno(const llvm::Loop &L) {
  return any_of(L.blocks(), [](BasicBlock *Block) {
    return any_of(*Block, [](Instruction &I) {
      return isa<CallInst>(I) &&
             classify(cast<CallInst>(I)) == CallKind::SetsErrno;
    });
  });
}

/// The copy of the source's loop over rows, if their number is fixed.
const llvm::Loop *rowsIn(const llvm::Loop &Outer, ScalarEvolution &Evolution) {
  if (!hasSingleElement(Outer))
    return nullptr;
  const llvm::Loop *Rows = *Outer.begin();
  const SCEV *Count = Evolution.getBackedgeTakenCount(Rows);
  unsigned Most = Evolution.getSmallConstantMaxTripCount(Rows);
  return !isa<SCEVCouldNotCompute>(Count) && Rows->getExitingBlock() &&
                 Evolution.isLoopInvariant(Count, &Outer) &&
                 (Most == 0 || Most >= LeastRows)
             ? Rows
             : nullptr;
}

/// Returns whether the member has joined.
Value *enterNest(Clone &C, bool MayTakeRows, Footprint &Made) {
  IRBuilder<> B(C.preambleEnd());
  LazyEvolution Lazy(C);
  ScalarEvolution &Evolution = Lazy();
  const llvm::Loop &Outer = **C.Loops.begin(),
                   *Rows = MayTakeRows ? rowsIn(Outer, Evolution) : nullptr;
  if (Outer.getExitingBlock() != Outer.getLoopLatch())
    throw Unbounded();
  Made.HasRows = Rows;
  Sweeps Bounds(C, Evolution, Rows);
  for (const Group &G : groupsOf(Outer, Rows, Evolution))
    note(B, C.ticket(), sweepOf(G, C, Evolution, Bounds), G.First.Purpose);
  if (setsErrno(Outer))
    note(B, C.ticket(), {errnoAddress(B), B.getInt64(4), convoy::Write});
  for (const llvm::Loop *L = &Outer;;
       L = *std::ranges::max_element(
           *L, {}, [](llvm::Loop *Inner) { return heightOf(*Inner); })) {
    const SCEV *Count = Evolution.getSymbolicMaxBackedgeTakenCount(L);
    Made.Counts.push_back(Bounds.isFixed(Count) ? Bounds.unsignedOf(Count).Low
                                                : nullptr);
    if (L->isInnermost())
      break;
  }
  Value *Trips = B.CreateAdd(Bounds.LastTrip, B.getInt64(1));
  if (!Bounds.Tests.empty())
    Trips = B.CreateSelect(B.CreateAnd(Bounds.Tests), Trips, B.getInt64(0));
  return admit(B, C.ticket(), Trips,
               B.CreateAdd(Bounds.LastRow, B.getInt64(1)));
}

} // namespace

std::optional<Footprint> footprintOf(Clone &C, bool TakesTurns,
                                     bool MayTakeRows) {
  if (!isPlain(C) || takesTurns(**C.Loops.begin()) != TakesTurns)
    return std::nullopt;
  Footprint Made{.Arguments = C.arguments()};
  Instruction *End = C.preambleEnd();
  try {
    Value *HasJoined = enterNest(C, MayTakeRows, Made);
    IRBuilder<>(End).CreateRet(HasJoined);
  } catch (const Unbounded &) {
    return std::nullopt;
  }
  End->eraseFromParent();
  EliminateUnreachableBlocks(C.function());
  Made.Code.reset(C.release());
  return Made;
}

Value *enterStore(Instruction &Store, Value *State, IRBuilder<> &B) {
  for (const Touch &T : touchesOf(Store))
    note(B, State, T);
  return admit(B, State, B.getInt64(1), B.getInt64(1));
}

} // namespace facet
