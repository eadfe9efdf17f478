// The loop over the gangs, and what outlives each of them.

#include "gang/Lanes.h"

#include "emit/Operations.h"
#include "gang/Body.h"
#include "gang/Replay.h"
#include "gang/Zones.h"
#include "runtime/Gang.h"

using namespace llvm;

namespace facet {
namespace {

class LaneEmitter : LaneBody {
public:
  LaneEmitter(Frame &F, const Gang &G, const GangStorage &Storage)
      : LaneBody(F, G, Storage.Arrays), L(G.Values.L),
        ZoneEnds(Storage.ZoneEnds), Serial(F, G, Storage.Log) {
    for (BasicBlock *Block : G.Values.Blocks)
      for (Instruction &I : *Block)
        if (!G.Serial.has(&I) &&
            (isa<StoreInst>(I) || G.Operations.lookup(&I).SetsErrno))
          need(&I);
        else if (Value *Test = testOf(I, G.Values))
          need(Test);
    for (const Tail::Entry &E : G.Serial.Entries.values())
      for (Value *V : E.Inputs)
        need(V);
    for (PHINode &Phi : L.getExitBlock()->phis())
      Latest[Phi.getIncomingValue(0)] = nullptr;
    if (ZoneEnds)
      for (PHINode *Phi : G.Values.Kept) {
        Kept[Phi] =
            F.variable(Phi->getIncomingValueForBlock(L.getLoopPreheader()));
        Latest[nextOf(*Phi)] = nullptr;
      }
    for (Value *V : Latest.keys())
      if (!G.Serial.has(V))
        need(V);
  }

  std::vector<Value *> run() {
    for (auto [A, Own] : zip(G.Arrays.values(), Arrays)) {
      LastWriters.push_back(F.variable(B.getInt64(
          G.Values.isMasked(A.Home) ? -1 : static_cast<int64_t>(Lanes) - 1)));
      copyCells(A, Own, nullptr);
    }
    forEachZoneOf(F, ZoneEnds,
                  [&](Value *First, Value *End) { runZone(First, End); });
    for (auto [A, Own, Writer] : zip(G.Arrays.values(), Arrays, LastWriters)) {
      Value *Lane = B.CreateLoad(B.getInt64Ty(), Writer);
      F.ifThen(B.CreateIsNotNeg(Lane), [&] { copyCells(A, Own, Lane); });
    }
    std::vector<Value *> Values;
    for (PHINode &Phi : L.getExitBlock()->phis())
      Values.push_back(lastIn(Latest[Phi.getIncomingValue(0)]));
    return Values;
  }

private:
  void runZone(Value *Start, Value *End) {
    Value *Last = B.CreateSub(End, B.getInt64(1));
    auto RunRest = [&](Value *First) {
      runGang(First, F.min(B.CreateSub(Last, First), B.getInt64(Lanes - 1)));
    };
    Symbol Var{Symbol::Var};
    if (!G.HasFullCopy) {
      F.repeat(Var, Start, Last, Lanes, [&] { RunRest(F.valueOf(Var)); });
    } else {
      Value *Rest = B.CreateSub(
          End, B.CreateURem(B.CreateSub(End, Start), B.getInt64(Lanes)));
      F.ifThen(B.CreateICmpNE(Rest, Start), [&] {
        F.repeat(Var, Start, B.CreateSub(Rest, B.getInt64(Lanes)), Lanes,
                 [&] { runGang(F.valueOf(Var), B.getInt64(Lanes - 1)); });
      });
      F.ifThen(B.CreateICmpNE(Rest, End),
               [&] { F.runAt(Var, Rest, [&] { RunRest(Rest); }); });
    }
    for (auto [Phi, Slot] : Kept)
      B.CreateStore(lastIn(Latest[nextOf(*Phi)]), Slot);
  }

  void runGang(Value *First, Value *LastLane) {
    start(LastLane);
    for (auto [Phi, Slot] : Kept)
      Values[Phi] = lastIn(Slot);
    walk(First);
    Serial.run(LastLane, [&](Instruction &I, Replay::Getter Get) {
      Points At(F, F.P.Root, Tile, Version::Full);
      return operate(At, I, Get, nullptr);
    });
    for (auto &[V, Slot] : Latest)
      if (Slot)
        B.CreateStore(lastOf(V), Slot);
      else
        Slot = F.variable(lastOf(V));
  }

  Value *nextOf(const PHINode &Phi) const {
    return Phi.getIncomingValueForBlock(L.getLoopLatch());
  }

  Value *lastIn(AllocaInst *Slot) {
    Value *All = B.CreateLoad(Slot->getAllocatedType(), Slot);
    return isWide(All) ? B.CreateExtractElement(All, Lanes - 1) : All;
  }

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

  Value *lastOf(Value *V) {
    return G.Serial.has(V) ? Serial.latest(V) : wideOf(V);
  }

  void runBlock(BasicBlock &Block, Value *Mask) override {
    for (auto [A, Writer] : zip(G.Arrays.values(), LastWriters))
      if (A.Home == &Block && G.Values.isMasked(&Block))
        B.CreateStore(lastLaneIn(Mask), Writer);
    Points At(F, F.P.Root, Tile, Version::Full);
    for (Instruction &I : Block)
      runInstruction(At, I, Mask);
    Serial.note(Block, Mask, [&](Value *V) { return At.widen(wideOf(V)); });
  }

  Value *lastLaneIn(Value *Mask) {
    if (!Mask)
      return B.getInt64(Lanes - 1);
    Value *Bits =
        B.CreateZExt(B.CreateBitCast(Mask, B.getIntNTy(Lanes)), B.getInt64Ty());
    return B.CreateSub(B.getInt64(63), B.CreateBinaryIntrinsic(
                                           Intrinsic::ctlz, Bits, B.getTrue()));
  }

  llvm::Loop &L;
  Value *ZoneEnds;
  Replay Serial;
  /// What the zones so far have left in each PHI that is only kept.
  MapVector<PHINode *, AllocaInst *> Kept;
  /// The values that outlive a zone, as of the latest gang.
  MapVector<Value *, AllocaInst *> Latest;
  /// For each private array, the lane of the latest iteration that used it.
  std::vector<AllocaInst *> LastWriters;
};

} // namespace

std::vector<Value *> runGangs(Frame &F, const Gang &G,
                              const GangStorage &Storage) {
  return LaneEmitter(F, G, Storage).run();
}

} // namespace facet
