#include "emit/Race.h"

#include "emit/Runtime.h"
#include "runtime/Race.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <cmath>

using namespace llvm;

namespace facet {
namespace {

constexpr const char *BarName = "facet.bar";

} // namespace

void markPassed(IRBuilder<> &B, Value *Ticket, bool HasPassed) {
  B.CreateStore(B.getInt8(HasPassed),
                B.CreatePtrAdd(Ticket, B.getInt64(race::PassedAt)));
}

GlobalVariable *addBar(Frame &F) {
  auto *Bar =
      new GlobalVariable(*F.function().getParent(), F.B.getInt32Ty(), false,
                         GlobalValue::PrivateLinkage, F.B.getInt32(0), BarName);
  Bar->setAlignment(Align(4));
  F.Bar = Bar;
  return Bar;
}

bool isBar(const Value &V) {
  return isa<GlobalVariable>(V) && V.getName().starts_with(BarName);
}

Value *clearsBar(Frame &F, Value *IsEnough) {
  const WorkEstimate &Work = F.P.Race.value().Work;
  if (IsEnough == F.B.getFalse())
    return IsEnough;
  LoadInst *Height = F.B.CreateLoad(F.B.getInt32Ty(), F.Bar);
  Height->setAtomic(AtomicOrdering::Unordered);
  return F.B.CreateAnd(
      F.B.CreateICmpSGT(F.countOf(Work),
                        F.B.CreateZExt(Height, F.B.getInt64Ty())),
      IsEnough);
}

RaceEntry askRace(IRBuilder<> &B, Value *Ticket, Value *Extents, unsigned Rank,
                  Value *IsFavoured, double Unbeatable) {
  // Zero has no logarithm, and no call is this fast.
  constexpr double Never = 0x1p-10;
  Type *Bytes = ArrayType::get(B.getInt8Ty(), race::TableBytes);
  auto *Table =
      new GlobalVariable(*B.GetInsertBlock()->getModule(), Bytes, false,
                         GlobalValue::PrivateLinkage,
                         Constant::getNullValue(Bytes), "facet.races");
  Table->setAlignment(Align(8));
  return {Table,
          callRuntime(B, "race.enter", B.getInt32Ty(),
                      {Table, Ticket, Extents, B.getInt32(Rank),
                       B.CreateZExt(IsFavoured, B.getInt32Ty()),
                       ConstantInt::getSigned(
                           B.getInt32Ty(),
                           std::lround(std::log2(std::max(Unbeatable, Never)) *
                                       race::Doubling))})};
}

GlobalVariable *enterRace(Frame &F, Guard &G, Value *IsFavoured) {
  IRBuilder<> &B = F.B;
  const Plan::Contest &Race = F.P.Race.value();
  const std::vector<Poly> &Positions = Race.Work.Positions;
  Type *Word = B.getIntPtrTy(F.function().getDataLayout());
  Value *Extents = F.stackSlot(ArrayType::get(Word, Positions.size()));
  for (auto [N, Position] : enumerate(Positions))
    B.CreateStore(
        F.asWord(F.max(F.extentOf(Race.Work.Main, Position), B.getInt64(1))),
        B.CreateConstGEP1_32(Word, Extents, N));
  RaceEntry Entry = askRace(B, F.C.ticket(), Extents, Positions.size(),
                            IsFavoured, Race.Unbeatable);
  auto Is = [&](race::Choice Which) {
    return B.CreateICmpEQ(Entry.Choice, B.getInt32(static_cast<int>(Which)));
  };
  Value *Count = F.countOf(Race.Work);
  F.ifThen(B.CreateAnd(Is(race::Choice::Lost),
                       B.CreateICmpULT(Count, B.getInt64(Race.ShortInstances))),
           [&] {
             B.CreateStore(B.CreateTrunc(Count, B.getInt32Ty()), F.Bar)
                 ->setAtomic(AtomicOrdering::Unordered);
           });
  G.blame(Race.IsOutsider ? "it was timed before the fast version" : TooSmall);
  G.require(B.CreateNot(Is(race::Choice::Unlikely)));
  G.blame("the two versions were being timed");
  G.require(B.CreateNot(Is(race::Choice::OnTrial)));
  G.blame("timing showed no gain at this size");
  G.require(Is(race::Choice::Fast));
  G.branch();
  return Entry.Table;
}

void startRace(Frame &F) { markPassed(F.B, F.C.ticket(), true); }
void withdrawFromRace(Frame &F) { markPassed(F.B, F.C.ticket(), false); }

Value *addTicket(BasicBlock &Entry, BasicBlock &Exit, const DebugLoc &Place) {
  IRBuilder<> B(&*Entry.getParent()->getEntryBlock().getFirstInsertionPt());
  Value *Ticket =
      B.CreateAlloca(ArrayType::get(B.getInt64Ty(), race::TicketBytes / 8));
  // A path may join a run of nests in the middle, and so reach only its exit.
  auto Clear = [&] {
    B.CreateStore(Constant::getNullValue(B.getPtrTy()), Ticket);
  };
  Clear();
  B.SetInsertPoint(Entry.getTerminator());
  B.SetCurrentDebugLocation(Place);
  Clear();
  B.SetInsertPoint(Exit.getTerminator());
  B.SetCurrentDebugLocation(Place);
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateIsNotNull(B.CreateLoad(B.getPtrTy(), Ticket)), B.GetInsertPoint(),
      false, MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
  B.SetCurrentDebugLocation(Place);
  callRuntime(B, "race.finish", B.getVoidTy(), Ticket);
  Clear();
  return Ticket;
}

} // namespace facet
