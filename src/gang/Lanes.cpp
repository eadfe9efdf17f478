// The body in vectors. In the last gang, the spare lanes repeat the last
// iteration: they load its cells, and so compute and store just what it does.
// That needs no mask, and no second copy of the body.
//
// A private array holds its lanes side by side, so that byte n of the source's
// is at n times the lanes.

#include "gang/Lanes.h"

#include "detect/Instructions.h"
#include "detect/Operations.h"
#include "emit/Operations.h"
#include "gang/Rehearsal.h"
#include "runtime/Gang.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace facet {
namespace {

class LaneEmitter : Walker {
public:
  LaneEmitter(Frame &F, const Gang &G, ArrayRef<PrivateStorage> Arrays)
      : Walker(F, G, F.P.Root.Registers.lanes()), Arrays(Arrays),
        L(G.Values.L) {
    for (BasicBlock *Block : G.Values.Blocks)
      for (Instruction &I : *Block)
        if (isa<StoreInst>(I) || G.Operations.lookup(&I).SetsErrno)
          need(&I);
    for (Instruction *I : G.Values.Serial)
      need(isa<PHINode>(I) ? nextOf(cast<PHINode>(*I)) : I);
    for (PHINode &Phi : L.getExitBlock()->phis())
      need(Phi.getIncomingValue(0));
  }

  std::vector<Value *> run() {
    for (auto [A, Own] : zip(G.Arrays.values(), Arrays)) {
      LastWriters.push_back(F.variable(B.getInt64(
          G.Values.isMasked(A.Home) ? -1 : static_cast<int64_t>(Lanes) - 1)));
      copyCells(A, Own, nullptr);
    }
    for (Instruction *I : G.Values.Serial)
      Kept[I] = F.variable(
          isa<PHINode>(I)
              ? cast<PHINode>(I)->getIncomingValueForBlock(L.getLoopPreheader())
              : PoisonValue::get(I->getType()));
    SmallVector<AllocaInst *> Results;
    Value *End = B.CreateSub(F.valueOf(Gang::count()), B.getInt64(1));
    Symbol First{Symbol::Var};
    F.repeat(First, B.getInt64(0), End, Lanes, [&] {
      start(F.min(B.CreateSub(End, F.valueOf(First)), B.getInt64(Lanes - 1)));
      walk(F.valueOf(First));
      runSerial();
      for (PHINode &Phi : L.getExitBlock()->phis())
        Results.push_back(F.variable(lastOf(Phi.getIncomingValue(0))));
    });
    for (auto [A, Own, Writer] : zip(G.Arrays.values(), Arrays, LastWriters)) {
      Value *Lane = B.CreateLoad(B.getInt64Ty(), Writer);
      F.ifThen(B.CreateIsNotNeg(Lane), [&] { copyCells(A, Own, Lane); });
    }
    std::vector<Value *> Values;
    for (AllocaInst *Slot : Results) {
      Value *All = B.CreateLoad(Slot->getAllocatedType(), Slot);
      Values.push_back(isWide(All) ? B.CreateExtractElement(All, Lanes - 1)
                                   : All);
    }
    return Values;
  }

private:
  Value *nextOf(PHINode &Phi) const {
    return Phi.getIncomingValueForBlock(L.getLoopLatch());
  }

  Type *vectorOf(Type *T) const { return FixedVectorType::get(T, Lanes); }

  /// Without a lane, gives all lanes the cells that are only read. With one,
  /// gives the array the cells that this lane has written.
  void copyCells(const PrivateArray &A, const PrivateStorage &Own,
                 Value *Lane) {
    if (A.IsLocal)
      return;
    Symbol Var{Symbol::Var};
    auto State = static_cast<uint8_t>(Lane ? gang::Cell::Written
                                           : gang::Cell::ReadFirst);
    auto Copy = [&] {
      Value *Cell = F.valueOf(Var);
      Value *Its =
          B.CreateLoad(B.getInt8Ty(), B.CreatePtrAdd(Own.States, Cell));
      F.ifThen(B.CreateICmpEQ(Its, B.getInt8(State)), [&] {
        Value *Place = B.CreateGEP(
                  A.Cell, B.CreateIntToPtr(F.asWord(Own.First), B.getPtrTy()),
                  Cell),
              *Wide = B.CreateGEP(A.Cell, Own.Wide,
                                  B.CreateMul(Cell, B.getInt64(Lanes)));
        if (Lane)
          B.CreateStore(B.CreateLoad(A.Cell, B.CreateGEP(A.Cell, Wide, Lane)),
                        Place);
        else
          B.CreateAlignedStore(
              B.CreateVectorSplat(Lanes, B.CreateLoad(A.Cell, Place)), Wide,
              Align(1));
      });
    };
    F.ifThen(B.CreateIsNotNull(Own.Cells), [&] {
      F.repeat(Var, B.getInt64(0), B.CreateSub(Own.Cells, B.getInt64(1)), 1,
               Copy);
    });
  }

  void start(Value *Last) {
    LastLane = Last;
    Value *Numbers = B.CreateStepVector(vectorOf(B.getInt32Ty())),
          *Limit =
              B.CreateVectorSplat(Lanes, B.CreateTrunc(Last, B.getInt32Ty()));
    IsOwn = B.CreateICmpSLE(Numbers, Limit);
    Distances = B.CreateSelect(IsOwn, Numbers, Limit);
    for (Instruction *I : G.Accesses)
      if (Poly Step = G.addressOf(*I).Step; !Step.isZero())
        if (auto [It, IsNew] = Offsets.try_emplace(Step); IsNew)
          for (unsigned N : seq(Lanes))
            It->second.push_back(
                B.CreateMul(F.valueOf(Step),
                            N ? F.min(Last, B.getInt64(N)) : B.getInt64(0)));
  }

  Value *wideOf(Value *V) override {
    LaneShape Shape = G.Values.of(V);
    if (Shape.Kind != LaneShape::Linear)
      return valueOf(V);
    bool IsPointer = V->getType()->isPointerTy();
    Type *T = IsPointer ? B.getInt64Ty() : V->getType();
    auto Splat = [&](Value *X) {
      return B.CreateVectorSplat(Lanes, B.CreateTrunc(X, T));
    };
    Value *Moves = B.CreateMul(B.CreateZExtOrTrunc(Distances, vectorOf(T)),
                               Splat(F.valueOf(Shape.Step)));
    return IsPointer ? B.CreatePtrAdd(valueOf(V), Moves)
                     : B.CreateAdd(Splat(valueOf(V)), Moves);
  }

  Value *lastOf(Value *V) {
    AllocaInst *Slot = Kept.lookup(V);
    if (!Slot)
      return wideOf(V);
    Slot = Seen.lookup_or(V, Slot);
    return B.CreateLoad(V->getType(), Slot);
  }

  Value *operate(Points &At, Instruction &I, function_ref<Value *(Value *)> Get,
                 Value *Mask) {
    const Expr &Op = G.Operations.at(&I);
    std::vector<Value *> Operands;
    for (Value *V : operandsOf(I))
      Operands.push_back(Get(V));
    // The block runs only if some lane does.
    if (Value *Chosen = G.C.When.lookup(&I))
      Mask = At.both(Mask, Get(Chosen));
    else if (none_of(Operands, isWide) && !Op.SetsErrno)
      Mask = nullptr;
    if (!Mask && mayLeaveBranch(I))
      if (auto Real = find_if(Operands, isVariableReal); Real != Operands.end())
        *Real = pinned(At, *Real);
    return emitOperation(At, Op, 0, {}, Operands, Mask);
  }

  static bool isVariableReal(const Value *V) {
    return V->getType()->isFPOrFPVectorTy() && !isa<Constant>(V);
  }

  /// Whether LLVM could make it run, and raise a flag, where the source does
  /// not.
  bool mayLeaveBranch(const Instruction &I) const {
    auto IsHeld = [&](const Value *V) {
      const auto *Before = dyn_cast<Instruction>(V);
      return Before && Before->getParent() == I.getParent() &&
             mayRaise(*Before);
    };
    return mayRaise(I) && none_of(I.operand_values(), IsHeld) &&
           !G.C.Dominators.dominates(I.getParent(), L.getLoopLatch());
  }

  /// What each iteration hands to the next is computed lane by lane.
  void runSerial() {
    if (Kept.empty())
      return;
    DenseMap<Value *, Value *> Inputs;
    for (Instruction *I : G.Values.Serial) {
      if (isa<PHINode>(I))
        Seen[I] = F.variable(PoisonValue::get(I->getType()));
      for (Value *V : I->operand_values())
        if (!Kept.contains(V))
          Inputs.try_emplace(V, wideOf(V));
      if (Value *Chosen = G.C.When.lookup(I); Chosen && !Kept.contains(Chosen))
        Inputs.try_emplace(Chosen, wideOf(Chosen));
    }
    Symbol Lane{Symbol::Var, 1};
    F.repeat(Lane, B.getInt64(0), LastLane, 1, [&] {
      Points At(F, F.P.Root, Tile, Version::Full);
      auto Get = [&](Value *V) {
        Value *All = Inputs.lookup(V);
        return !All          ? lastOf(V)
               : isWide(All) ? B.CreateExtractElement(All, F.valueOf(Lane))
                             : All;
      };
      for (Instruction *I : G.Values.Serial)
        if (isa<PHINode>(I))
          B.CreateStore(B.CreateLoad(I->getType(), Kept[I]), Seen[I]);
      for (BasicBlock *Block : G.Values.Blocks)
        for (Instruction &I : *Block)
          if (Kept.contains(&I) && !isa<PHINode>(I))
            B.CreateStore(operate(At, I, Get, nullptr), Kept[&I]);
      for (Instruction *I : G.Values.Serial)
        if (auto *Phi = dyn_cast<PHINode>(I))
          B.CreateStore(Get(nextOf(*Phi)), Kept[I]);
    });
  }

  void runBlock(BasicBlock &Block, Value *Mask) override {
    for (auto [A, Writer] : zip(G.Arrays.values(), LastWriters))
      if (A.Home == &Block && G.Values.isMasked(&Block))
        B.CreateStore(lastLaneIn(Mask), Writer);
    Points At(F, F.P.Root, Tile, Version::Full);
    for (Instruction &I : Block) {
      if (!Needed.contains(&I) || isa<PHINode>(I) || Kept.contains(&I))
        continue;
      B.SetCurrentDebugLocation(I.getDebugLoc());
      if (G.Values.of(&I).Kind == LaneShape::Linear) {
        runLinear(I);
      } else if (isa<StoreInst>(I)) {
        store(At, I, At.widen(wideOf(I.getOperand(0))), Mask);
      } else {
        Value *Result =
            isa<LoadInst>(I)
                ? load(At, I, Mask)
                : operate(At, I, [&](Value *V) { return wideOf(V); }, Mask);
        Values[&I] = Result;
      }
    }
  }

  Value *lastLaneIn(Value *Mask) {
    if (!Mask)
      return B.getInt64(Lanes - 1);
    Value *Bits =
        B.CreateZExt(B.CreateBitCast(Mask, B.getIntNTy(Lanes)), B.getInt64Ty());
    return B.CreateSub(B.getInt64(63), B.CreateBinaryIntrinsic(
                                           Intrinsic::ctlz, Bits, B.getTrue()));
  }

  /// The access's address as one that others share, and a constant.
  std::pair<Value *, int64_t> rootOf(Instruction &Access) const {
    int64_t Offset = 0;
    Value *Root = GetPointerBaseWithConstantOffset(
        getLoadStorePointerOperand(&Access), Offset, Access.getDataLayout());
    return {valueOf(Root), Offset};
  }

  const PrivateStorage &storageOf(Value *Object) const {
    return Arrays[G.Arrays.find(Object) - G.Arrays.begin()];
  }

  /// Whether the lanes choose their own cells of a local array.
  bool isPicked(Instruction &Access) const {
    return G.Private.contains(&Access) &&
           G.addressOf(Access).Kind != LaneShape::Uniform;
  }

  /// The addresses of those cells.
  Value *pickedAddresses(Points &At, Instruction &Access) {
    Value *Object = G.Private.lookup(&Access);
    const PrivateStorage &Own = storageOf(Object);
    Type *Narrow = vectorOf(B.getInt32Ty());
    Value *Places = numberOf(
        B, At.widen(wideOf(getLoadStorePointerOperand(&Access))), Object);
    Value *Distances =
        B.CreateTrunc(B.CreateSub(Places, At.widen(Own.First)), Narrow);
    return B.CreatePtrAdd(
        Own.Wide,
        B.CreateAdd(B.CreateMul(Distances, ConstantInt::get(Narrow, Lanes)),
                    B.CreateMul(B.CreateStepVector(Narrow),
                                ConstantInt::get(Narrow, bytesOf(Access)))));
  }

  Value *privateAddress(Instruction &Access, Value *Object) {
    const PrivateStorage &Own = storageOf(Object);
    auto [Root, Offset] = rootOf(Access);
    Value *Distance = B.CreateSub(numberOf(B, Root, Object), Own.First);
    return B.CreatePtrAdd(
        B.CreatePtrAdd(Own.Wide, B.CreateMul(Distance, B.getInt64(Lanes))),
        B.getInt64(Offset * Lanes));
  }

  Align alignmentOf(Instruction &Private) const {
    return Align(std::min(bytesOf(Private) * Lanes, CacheLine));
  }

  /// That of lane N, or Otherwise if the lane is outside the mask.
  Value *addressIn(Points &At, Instruction &Access, unsigned N, Value *Mask,
                   Value *Otherwise) {
    Value *Address = nullptr;
    if (Poly Step = G.addressOf(Access).Step; !Step.isZero()) {
      auto [Root, Offset] = rootOf(Access);
      Address = B.CreatePtrAdd(B.CreatePtrAdd(Root, Offsets.at(Step)[N]),
                               B.getInt64(Offset));
    } else {
      Address = At.lane(valueOf(getLoadStorePointerOperand(&Access)), N);
    }
    return Mask ? B.CreateSelect(At.lane(Mask, N), Address, Otherwise)
                : Address;
  }

  bool isOneVector(Instruction &Access) const {
    return G.isContiguous(Access) && F.Hw.canMask(bytesOf(Access));
  }

  Value *load(Points &At, Instruction &I, Value *Mask) {
    Type *T = I.getType();
    if (isPicked(I))
      return B.CreateMaskedGather(vectorOf(T), pickedAddresses(At, I),
                                  Align(bytesOf(I)), Mask,
                                  Constant::getNullValue(vectorOf(T)));
    if (Value *Object = G.Private.lookup(&I)) {
      Value *All = B.CreateAlignedLoad(vectorOf(T), privateAddress(I, Object),
                                       alignmentOf(I));
      if (!Mask || !T->isFloatingPointTy())
        return All;
      // The other lanes may hold what scratch memory did, a signalling NaN too.
      All = fenced(At, At.select(Mask, All, ConstantFP::getQNaN(T)));
      At.NaNOutside.insert({All, Mask});
      return All;
    }
    Value *Address = valueOf(I.getOperand(0));
    if (G.addressOf(I).Step.isZero() && !isWide(Address))
      return B.CreateAlignedLoad(T, Address, Align(1));
    Value *Harmless = Mask ? G.C.harmlessAddress() : nullptr;
    auto InLane = [&](unsigned N) {
      return B.CreateAlignedLoad(T, addressIn(At, I, N, Mask, Harmless),
                                 Align(1));
    };
    if (isOneVector(I))
      return B.CreateMaskedLoad(vectorOf(T), Address, Align(1),
                                Mask ? B.CreateAnd(Mask, IsOwn) : IsOwn,
                                B.CreateVectorSplat(Lanes, InLane(Lanes - 1)));
    Value *All = PoisonValue::get(vectorOf(T));
    for (unsigned N : seq(Lanes))
      All = B.CreateInsertElement(All, InLane(N), N);
    return All;
  }

  void store(Points &At, Instruction &I, Value *Content, Value *Mask) {
    if (isPicked(I)) {
      B.CreateMaskedScatter(Content, pickedAddresses(At, I), Align(bytesOf(I)),
                            Mask);
      return;
    }
    if (Value *Object = G.Private.lookup(&I)) {
      Value *Place = privateAddress(I, Object);
      if (Mask)
        Content = B.CreateSelect(
            Mask, Content,
            B.CreateAlignedLoad(Content->getType(), Place, alignmentOf(I)));
      B.CreateAlignedStore(Content, Place, alignmentOf(I));
      return;
    }
    if (!isOneVector(I)) {
      if (Mask && !Nowhere)
        Nowhere = F.stackSlot(B.getInt64Ty());
      for (unsigned N : seq(Lanes))
        B.CreateAlignedStore(B.CreateExtractElement(Content, N),
                             addressIn(At, I, N, Mask, Nowhere), Align(1));
      return;
    }
    Value *Address = valueOf(I.getOperand(1)),
          *Own = Mask ? B.CreateAnd(Mask, IsOwn) : IsOwn;
    F.ifThen(
        F.Hw.hasCheapMasks() ? static_cast<Value *>(B.getFalse())
                             : B.CreateAndReduce(Own),
        [&] { B.CreateAlignedStore(Content, Address, Align(1)); },
        [&] { B.CreateMaskedStore(Content, Address, Align(1), Own); });
  }

  ArrayRef<PrivateStorage> Arrays;
  llvm::Loop &L;
  TileShape Tile{.Active = {Condition()}};
  /// For each private array, the lane of the latest iteration that used it.
  std::vector<AllocaInst *> LastWriters;
  /// The serial values; for a PHI, the one that the next iteration will see,
  /// and the one that the latest has seen.
  DenseMap<const Value *, AllocaInst *> Kept, Seen;
  /// In the current gang: the last lane with an iteration of its own, those up
  /// to it, and how many iterations each is ahead of the first.
  Value *LastLane = nullptr, *IsOwn = nullptr, *Distances = nullptr;
  /// Those distances, times each step of an address.
  std::map<Poly, SmallVector<Value *>> Offsets;
  /// Where the lanes outside a mask store.
  Value *Nowhere = nullptr;
};

} // namespace

std::vector<Value *> runGangs(Frame &F, const Gang &G,
                              ArrayRef<PrivateStorage> Arrays) {
  return LaneEmitter(F, G, Arrays).run();
}

} // namespace facet
