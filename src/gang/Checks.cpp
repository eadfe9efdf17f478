// The guard rehearses the first iteration of each zone. All others take the
// same steps, as long as none overwrites what those are computed from, which is
// checked with the rest.
//
// A first pass collects the stretches for runtime/Gang.cpp, and the bounds of
// the private arrays. Loads through a list of indices are then bounded by a
// scan of all iterations, and others that data picks by a dry run. A last pass
// follows the cells of the private arrays that outlive an iteration: each must
// be written before it is read, or never.

#include "gang/Checks.h"

#include "detect/Aliases.h"
#include "detect/Instructions.h"
#include "emit/Runtime.h"
#include "emit/Scratch.h"
#include "gang/DryRun.h"
#include "gang/Scan.h"
#include "gang/Zones.h"
#include "runtime/Gang.h"

using namespace llvm;

namespace facet {
namespace {

/// Of some addresses; Bits has each bit that any of them has.
struct Bounds {
  AllocaInst *First, *End, *Bits;
};

/// A stretch as the runtime takes it, with its address for iteration 0.
struct Noted {
  Value *At, *Bytes, *Step;
  unsigned Kind;
};

class Checker {
public:
  Checker(Frame &F, Guard &Checks, const Gang &G)
      : F(F), B(F.B), Checks(Checks), G(G), Lanes(F.P.Root.Registers.lanes()) {}

  void requireApart() {
    Rehearsal Pass(F, G, [](const Stretch &S) { return !S.IsScanned; }, true);
    startList(Pass);
    for (const auto &[Object, A] : G.Arrays) {
      Touched[Object] = newBounds();
      if (A.IsPicked)
        extend(Touched[Object], B.getInt64(0), bytesOfLocal(Object));
    }
    HasEnded = F.variable(B.getTrue());
    Logged = G.Serial.Entries.empty() ? nullptr : F.variable(B.getInt64(0));
    if (G.Values.Cuts.empty())
      rehearse(Pass, B.getInt64(0));
    else
      rehearseZones(Pass);
    Value *AreAligned = B.getTrue();
    for (const auto &[Object, A] : G.Arrays) {
      const Bounds &Own = Touched[Object];
      if (!A.IsLocal)
        noteAll(Own, Object, true);
      Result.Arrays.push_back(
          {load(Own.First),
           B.CreateUDiv(lengthOf(Own), B.getInt64(bytesOf(A)))});
      // Cells that straddle others would not stay together.
      AreAligned = B.CreateAnd(
          B.CreateIsNull(B.CreateAnd(load(Own.Bits), bytesOf(A) - 1)),
          AreAligned);
    }
    AllocaInst *IsSound = F.variable(B.CreateAnd(areApart(), AreAligned));
    if (!G.Scanned.empty())
      F.ifThen(B.CreateAnd(load(HasEnded), load(IsSound)), [&] {
        scanAll();
        B.CreateStore(areApart(), IsSound);
      });
    if (!G.Watched.empty())
      F.ifThen(B.CreateAnd(load(HasEnded), load(IsSound)), [&] {
        B.CreateStore(runDry(F, G, {Stretches, load(ListEnd)}, Result.ZoneEnds),
                      IsSound);
      });
    deallocate(F, Stretches);
    Checks.blame("it would take an early exit, a subscript would wrap, or its "
                 "inner loops are too long");
    Checks.require(load(HasEnded));
    Checks.blame("its iterations may share cells that it writes");
    Checks.require(load(IsSound));
    requireSteps();
    Checks.branch();
  }

  void allocateArrays(uint64_t Limit) {
    if (G.Arrays.empty() && !Logged)
      return;
    Checks.blame(
        "it needs more scratch memory than --facet-scratch-limit allows");
    Value *Total = B.getInt64(0);
    auto Take = [&](Value *Cells, uint64_t Each) {
      Checks.require(B.CreateICmpULE(Cells, B.getInt64(Limit)));
      Value *Bytes =
          B.CreateAnd(B.CreateAdd(B.CreateMul(Cells, B.getInt64(Each)),
                                  B.getInt64(CacheLine - 1)),
                      -int64_t(CacheLine));
      return std::exchange(Total, B.CreateAdd(Total, Bytes));
    };
    for (auto [A, Own] : zip(G.Arrays.values(), Result.Arrays)) {
      Own.Wide = Take(Own.Cells, bytesOf(A) * Lanes);
      Own.States = A.IsLocal ? nullptr : Take(Own.Cells, 1);
    }
    Value *Log = Logged ? Take(load(Logged), Lanes) : nullptr;
    Checks.require(B.CreateICmpULE(
        Total, B.getInt64(std::min<uint64_t>(Limit, INT32_MAX))));
    Checks.branch();
    Result.Block = allocate(F, Checks, Total);
    Result.Log = Log ? B.CreatePtrAdd(Result.Block, Log) : nullptr;
    for (PrivateStorage &Own : Result.Arrays) {
      Own.Wide = B.CreatePtrAdd(Result.Block, Own.Wide);
      if (Own.States) {
        Own.States = B.CreatePtrAdd(Result.Block, Own.States);
        clear(Own.States, Own.Cells);
      }
    }
  }

  void followCells() {
    if (all_of(G.Arrays.values(), std::mem_fn(&PrivateArray::IsLocal)))
      return;
    AllocaInst *IsSound = F.variable(B.getInt32(1));
    Rehearsal(F, G, [&](const Stretch &S) {
      return S.IsPrivate && !G.Arrays.lookup(S.Object).IsLocal;
    }).run(B.getInt64(0), [&](const Stretch &S, BasicBlock &Block, Value *At) {
      const auto *It = G.Arrays.find(S.Object);
      const PrivateStorage &Own = Result.Arrays[It - G.Arrays.begin()];
      uint64_t Unit = bytesOf(It->second);
      gang::Touch How = S.IsStore
                            ? G.Values.agreeBetween(It->second.Home, &Block)
                                  ? gang::Touch::Write
                                  : gang::Touch::MaskedWrite
                        : G.Values.isMasked(&Block) ? gang::Touch::MaskedRead
                                                    : gang::Touch::Read;
      Value *Cell = B.CreateUDiv(B.CreateSub(At, Own.First), B.getInt64(Unit));
      Value *IsFine = callRuntime(B, "gang.touch", B.getInt32Ty(),
                                  {B.CreatePtrAdd(Own.States, Cell),
                                   F.asWord(B.getInt64(S.Bytes / Unit)),
                                   B.getInt32(static_cast<int>(How))});
      B.CreateStore(B.CreateAnd(load(IsSound), IsFine), IsSound);
    });
    Value *HasPassed = B.CreateIsNotNull(load(IsSound));
    F.ifThen(B.CreateNot(HasPassed), [&] { deallocate(F, Result.Block); });
    Checks.blame("an iteration may read what another has left in a work array");
    Checks.require(HasPassed);
    Checks.branch();
  }

  GangStorage Result;

private:
  /// The stretches of inner loops have fixed places at the head of the list.
  /// The others follow as they come.
  void startList(const Rehearsal &Pass) {
    unsigned Fixed = 0, Others = G.Arrays.size() + G.Scanned.size();
    for (const auto &[Block, All] : Pass.stretches())
      for (const Stretch &S : All)
        if (!S.IsPrivate && isRepeated(*Block))
          ++Fixed;
        else if (!S.IsPrivate)
          Others += isByZone(S, *Block) ? MostZones : 1;
    auto BytesOf = [](uint64_t Count) { return Count * gang::StretchBytes; };
    Stretches = allocate(
        F, Checks,
        B.getInt64(BytesOf(Fixed + Others) + gang::roomAfter(Fixed + Others)));
    clear(Stretches, B.getInt64(BytesOf(Fixed)));
    ListEnd = F.variable(B.CreatePtrAdd(Stretches, B.getInt64(BytesOf(Fixed))));
  }

  /// Notes the stretches of the zone that starts at this iteration.
  void rehearse(Rehearsal &Pass, Value *First) {
    uint64_t Taken = 0;
    auto Visit = [&](const Stretch &S, BasicBlock &Block, Value *At) {
      if (S.IsPrivate)
        return extend(Touched[S.Object], At, S.Bytes);
      Value *Step = F.valueOf(G.Values.of(S.Root).Step);
      Noted Own{B.CreateSub(At, B.CreateMul(Step, First)), B.getInt64(S.Bytes),
                Step, kindOf(S.Object, S.IsStore)};
      if (isRepeated(Block))
        note(Taken++, Own);
      else if (isByZone(S, Block))
        append(Own, First, Pass.length());
      else
        F.ifThen(B.CreateIsNull(First), [&] { append(Own); });
    };
    B.CreateStore(Pass.run(First, Visit), HasEnded);
    if (Logged)
      B.CreateStore(F.max(load(Logged), Pass.logged()), Logged);
  }

  void rehearseZones(Rehearsal &Pass) {
    Result.ZoneEnds = F.stackSlot(ArrayType::get(B.getInt64Ty(), MostZones));
    forEachZone(F, [&](Value *Number, Value *First) {
      rehearse(Pass, First);
      Value *End = B.CreateAdd(First, Pass.length()),
            *All = F.valueOf(Gang::count());
      B.CreateStore(End, B.CreateGEP(B.getInt64Ty(), Result.ZoneEnds, Number));
      Value *HasRoom =
          B.CreateOr(B.CreateICmpULT(Number, B.getInt64(MostZones - 1)),
                     B.CreateICmpEQ(End, All));
      B.CreateStore(B.CreateAnd(load(HasEnded), HasRoom), HasEnded);
      return B.CreateSelect(load(HasEnded), End, All);
    });
  }

  bool isByZone(const Stretch &S, const BasicBlock &Block) const {
    return G.Values.ByZone.contains(&Block) || G.Values.ByZone.contains(S.Root);
  }

  bool isRepeated(const BasicBlock &Block) const {
    return G.C.Loops.getLoopDepth(&Block) > 1;
  }

  Value *load(AllocaInst *Slot) {
    return B.CreateLoad(Slot->getAllocatedType(), Slot);
  }

  uint64_t bytesOf(const PrivateArray &A) const {
    return F.function().getDataLayout().getTypeStoreSize(A.Cell);
  }

  /// By whole cache lines. A program may count its calls of memset.
  void clear(Value *Start, Value *Bytes) {
    Symbol Line{Symbol::Var};
    F.ifThen(B.CreateIsNotNull(Bytes), [&] {
      F.repeat(Line, B.getInt64(0), B.CreateSub(Bytes, B.getInt64(1)),
               CacheLine, [&] {
                 B.CreateStore(Constant::getNullValue(FixedVectorType::get(
                                   B.getInt8Ty(), CacheLine)),
                               B.CreatePtrAdd(Start, F.valueOf(Line)));
               });
    });
  }

  Bounds newBounds() {
    return {F.variable(B.getInt64(INT64_MAX)),
            F.variable(B.getInt64(INT64_MIN)), F.variable(B.getInt64(0))};
  }

  void extend(const Bounds &Own, Value *At, uint64_t Bytes) {
    B.CreateStore(F.min(load(Own.First), At), Own.First);
    B.CreateStore(F.max(load(Own.End), B.CreateAdd(At, B.getInt64(Bytes))),
                  Own.End);
    B.CreateStore(B.CreateOr(load(Own.Bits), At), Own.Bits);
  }

  Value *lengthOf(const Bounds &Own) {
    return B.CreateSub(F.max(load(Own.End), load(Own.First)), load(Own.First));
  }

  unsigned kindOf(Value *Object, bool IsStore) {
    auto [Known, IsNew] = Objects.try_emplace(G.ownerOf(Object));
    if (IsNew)
      Known->second = G.mayBeOutput(Object) ? gang::AnyOutput
                                            : gang::AnyOutput + Objects.size();
    return 2 * Known->second + IsStore;
  }

  void note(uint64_t Place, const Noted &S) {
    callRuntime(
        B, "gang.note", B.getVoidTy(),
        {B.CreatePtrAdd(Stretches, B.getInt64(Place * gang::StretchBytes)),
         F.asWord(S.At), F.asWord(S.Bytes), F.asWord(S.Step),
         B.getInt32(S.Kind)});
  }

  /// It is of so many iterations from the first.
  void append(const Noted &S, Value *First, Value *Count) {
    auto Short = [&](Value *V) { return B.CreateTrunc(V, B.getInt32Ty()); };
    B.CreateStore(
        callRuntime(B, "gang.append", B.getPtrTy(),
                    {load(ListEnd), F.asWord(S.At), F.asWord(S.Bytes),
                     F.asWord(S.Step), B.getInt32(S.Kind), Short(First),
                     Short(B.CreateSub(Count, B.getInt64(1)))}),
        ListEnd);
  }

  void append(const Noted &S) {
    append(S, B.getInt64(0), F.valueOf(Gang::count()));
  }

  /// As one stretch, which all iterations touch.
  void noteAll(const Bounds &Own, Value *Object, bool IsStore) {
    Value *Length = lengthOf(Own);
    F.ifThen(B.CreateIsNotNull(Length), [&] {
      append({load(Own.First), Length, B.getInt64(0), kindOf(Object, IsStore)});
    });
  }

  /// A dry run goes ahead of all stores, as if all iterations were one gang.
  Value *areApart() {
    return B.CreateIsNotNull(
        callRuntime(B, "gang.apart", B.getInt32Ty(),
                    {Stretches, load(ListEnd), F.valueOf(Gang::count()),
                     B.getInt32(G.Watched.empty() ? Lanes : INT32_MAX)}));
  }

  /// Rows from tables count as one object.
  void scanAll() {
    auto KeyOf = [&](Value *Object) {
      return G.C.isInvariant(Object) ? Object : nullptr;
    };
    MapVector<Value *, Bounds> Of;
    for (Instruction *I : G.Accesses)
      if (G.Scanned.contains(I) && !Of.contains(KeyOf(objectOf(*I))))
        Of[KeyOf(objectOf(*I))] = newBounds();
    scanStretches(F, G, [&](const Stretch &S, BasicBlock &, Value *At) {
      extend(Of[KeyOf(S.Object)], At, S.Bytes);
    });
    for (const auto &[Object, Own] : Of)
      noteAll(Own, Object, Object && G.isStoredTo(Object));
  }

  /// A store that should move must do so. An array that the language keeps
  /// apart from others, and that no rehearsal has seen, may still be one of
  /// them.
  void requireSteps() {
    std::set<Poly> Steps;
    SmallSetVector<Value *, 8> All, Stored, Unseen;
    for (Instruction *I : G.Accesses) {
      Value *Object = objectOf(*I);
      if (isa<StoreInst>(I)) {
        Stored.insert(Object);
        if (!G.Private.contains(I) && !G.Serial.has(I))
          Steps.insert(G.addressOf(*I).Step);
      }
      if (G.C.isInvariant(Object) && !isa<AllocaInst>(Object)) {
        All.insert(Object);
        if (G.addressOf(*I).Kind == LaneShape::Varying || G.Serial.owns(Object))
          Unseen.insert(Object);
      }
    }
    for (const Poly &Step : Steps)
      Checks.require(B.CreateIsNotNull(F.asWord(F.valueOf(Step))));
    for (Value *One : Unseen)
      for (Value *Other : All)
        if (One != Other && (Stored.contains(One) || Stored.contains(Other)))
          Checks.require(B.CreateFreeze(B.CreateICmpNE(One, Other)));
  }

  Frame &F;
  IRBuilder<> &B;
  Guard &Checks;
  const Gang &G;
  unsigned Lanes;
  /// The runtime's list, and its end so far.
  Value *Stretches = nullptr;
  AllocaInst *ListEnd = nullptr;
  DenseMap<Owner, unsigned> Objects;
  /// The cells of each private array.
  MapVector<Value *, Bounds> Touched;
  /// Whether the rehearsals have come to their end.
  AllocaInst *HasEnded = nullptr;
  /// The bytes of the log for each lane; null without a tail.
  AllocaInst *Logged = nullptr;
};

} // namespace

GangStorage checkGang(Frame &F, Guard &Checks, const Gang &G,
                      uint64_t ScratchLimit) {
  Checker All(F, Checks, G);
  All.requireApart();
  All.allocateArrays(ScratchLimit);
  All.followCells();
  return All.Result;
}

} // namespace facet
