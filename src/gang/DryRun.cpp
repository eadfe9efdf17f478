#include "gang/DryRun.h"

#include "detect/Instructions.h"
#include "emit/Errno.h"
#include "emit/Runtime.h"
#include "gang/Body.h"
#include "gang/Rehearsal.h"
#include "gang/Zones.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/PostDominators.h"

using namespace llvm;

namespace facet {
namespace {

/// Whether the load's own iteration may have stored to its array by then.
bool followsStore(const Gang &G, LoadInst &Load) {
  SmallPtrSet<BasicBlock *, 1> Latch{G.Values.L.getLoopLatch()};
  return !G.Values.isNeverStored(Load) &&
         any_of(G.Accesses, [&](Instruction *I) {
           if (!isa<StoreInst>(I) ||
               G.ownerOf(objectOf(*I)) != G.ownerOf(objectOf(Load)))
             return false;
           BasicBlock *Block = I->getParent();
           if (Block == Load.getParent() && I->comesBefore(&Load))
             return true;
           SmallVector<BasicBlock *> Next(successors(Block));
           return !Latch.contains(Block) && isPotentiallyReachableFromMany(
                                                Next, Load.getParent(), &Latch);
         });
}

/// The blocks whose branches decide whether it runs, and how often.
SmallVector<BasicBlock *> decidersOf(const BasicBlock &Block,
                                     PostDominatorTree &Later) {
  SmallPtrSet<BasicBlock *, 1> Own{const_cast<BasicBlock *>(&Block)};
  ReverseIDFCalculator Frontier(Later);
  Frontier.setDefiningBlocks(Own);
  SmallVector<BasicBlock *> Deciders;
  Frontier.calculate(Deciders);
  return Deciders;
}

class DryRun : LaneBody {
public:
  DryRun(Frame &F, const Gang &G, StretchList Stores)
      : LaneBody(F, G, {}), Stores(Stores), Done(F.newBlock("dry")) {
    Needed.insert_range(G.Dry);
    for (Instruction *I : G.Accesses)
      if (G.Watched.contains(I)) {
        auto [Root, Offset] = rootOf(*I);
        auto &[First, End] =
            Fields.try_emplace({I->getParent(), Root}, Offset, Offset)
                .first->second;
        First = std::min(First, Offset);
        End = std::max(End, Offset + bytesOf(*I));
        if (Value *&Gap = Gaps[G.ownerOf(objectOf(*I))]; !Gap) {
          Type *Pair = ArrayType::get(B.getInt64Ty(), 2);
          Gap = F.stackSlot(Pair);
          B.CreateStore(Constant::getNullValue(Pair), Gap);
        }
      }
  }

  Value *run(Value *ZoneEnds) {
    AllocaInst *HasPassed = F.variable(B.getFalse());
    Symbol Var{Symbol::Var};
    trackingFailures(F, [&] {
      forEachZoneOf(F, ZoneEnds, [&](Value *Start, Value *End) {
        Value *Last = B.CreateSub(End, B.getInt64(1));
        F.repeat(Var, Start, Last, Lanes, [&] {
          Value *First = F.valueOf(Var);
          start(F.min(B.CreateSub(Last, First), B.getInt64(Lanes - 1)));
          walk(First);
        });
      });
      B.CreateStore(B.getTrue(), HasPassed);
      B.CreateBr(Done);
      B.SetInsertPoint(Done);
    });
    return B.CreateLoad(B.getInt1Ty(), HasPassed);
  }

private:
  bool skips(const llvm::Loop &L) const override {
    return none_of(L.blocks(),
                   [&](BasicBlock *Block) { return G.Dry.contains(Block); });
  }

  void runBlock(BasicBlock &Block, Value *Mask) override {
    Points At(F, F.P.Root, Tile, Version::Full);
    SmallPtrSet<Value *, 8> Tested;
    for (Instruction &I : Block) {
      if (G.Watched.contains(&I) && Tested.insert(rootOf(I).first).second)
        requireMisses(At, I, Mask);
      runInstruction(At, I, Mask);
    }
  }

  /// Mostly all lanes lie in the same gap between stores as the last did.
  void requireMisses(Points &At, Instruction &Load, Value *Mask) {
    constexpr unsigned Odds = 1000;
    Value *Root = rootOf(Load).first, *Gap = Gaps.at(G.ownerOf(objectOf(Load)));
    auto [First, End] = Fields.at({Load.getParent(), Root});
    Value *Places = numberOf(B, At.widen(wideOf(Root)), nullptr);
    auto Edge = [&](unsigned N, int64_t Offset) {
      Value *Own = B.CreateLoad(B.getInt64Ty(),
                                B.CreateConstGEP1_32(B.getInt64Ty(), Gap, N));
      return B.CreateVectorSplat(Lanes, B.CreateSub(Own, B.getInt64(Offset)));
    };
    auto Active = [&](Value *All, int64_t Otherwise) {
      return Mask ? B.CreateSelect(
                        Mask, All,
                        ConstantInt::getSigned(All->getType(), Otherwise))
                  : All;
    };
    Value *IsBelow = B.CreateICmpSLT(Places, Edge(0, First)),
          *IsOutside =
              B.CreateOr(IsBelow, B.CreateICmpSGT(Places, Edge(1, End)));
    F.seldom(B.CreateOrReduce(Active(IsOutside, 0)), Odds, [&] {
      Value *Least = B.CreateIntMinReduce(Active(Places, INT64_MAX), true),
            *Most = B.CreateIntMaxReduce(Active(Places, INT64_MIN), true);
      Value *Misses = callRuntime(B, "gang.gap", B.getInt32Ty(),
                                  {Stores.First, Stores.End,
                                   B.CreateAdd(Least, B.getInt64(First)),
                                   B.CreateAdd(Most, B.getInt64(End)), Gap});
      BasicBlock *Next = F.newBlock();
      B.CreateCondBr(B.CreateIsNull(Misses), Done, Next);
      B.SetInsertPoint(Next);
    });
  }

  StretchList Stores;
  BasicBlock *Done;
  /// The bytes that each block loads round each address.
  DenseMap<std::pair<BasicBlock *, Value *>, std::pair<int64_t, int64_t>>
      Fields;
  /// For each array: the bounds of the gap in which it was last found.
  DenseMap<Owner, Value *> Gaps;
};

} // namespace

SmallPtrSet<const Value *, 8> findDryRun(const Gang &G) {
  if (G.Watched.empty())
    return {};
  // A block stands for whether it runs.
  SmallSetVector<const Value *, 32> All;
  const llvm::Loop &L = G.Values.L;
  auto AddTestOf = [&](const BasicBlock *Block) {
    All.insert(Block);
    All.insert(testOf(*Block->getTerminator(), G.Values));
  };
  Instruction *First = nullptr;
  for (Instruction *I : reverse(G.Accesses))
    if (G.Watched.contains(I)) {
      All.insert(rootOf(*(First = I)).first);
      All.insert(I->getParent());
    }
  PostDominatorTree Later(G.C.function());
  SmallPtrSet<const Value *, 8> Found;
  for (unsigned N = 0; N < All.size(); ++N) {
    if (const auto *Block = dyn_cast_or_null<BasicBlock>(All[N]);
        Block && L.contains(Block)) {
      Found.insert(Block);
      for (const BasicBlock *Decider : decidersOf(*Block, Later))
        if (L.contains(Decider))
          AddTestOf(Decider);
    }
    const auto *I = dyn_cast_or_null<Instruction>(All[N]);
    if (!I || !L.contains(I))
      continue;
    Found.insert(I);
    const auto *Phi = dyn_cast<PHINode>(I);
    if (Phi && Phi->getParent() == L.getHeader()) {
      if (G.Values.varies(Phi))
        throw refusalAt(*First, Why::NoGain, "a chain");
      continue;
    }
    All.insert(I->getParent());
    All.insert_range(I->operand_values());
    All.insert(G.C.When.lookup(I));
    if (Phi)
      for_each(Phi->blocks(), AddTestOf);
  }
  for (Instruction *I : G.Accesses)
    if (Found.contains(I) &&
        (G.Private.contains(I) || followsStore(G, cast<LoadInst>(*I))))
      throw refusalAt(*First, Why::NoGain,
                      "a load from a cell that data picks");
  return Found;
}

Value *runDry(Frame &F, const Gang &G, StretchList Stores, Value *ZoneEnds) {
  return DryRun(F, G, Stores).run(ZoneEnds);
}

} // namespace facet
