// To the emitter's guard, races and calls of libm, a gang is a plan like any
// other: one statement, whose value is one operation, in one tile.

#include "gang/Gang.h"

#include "emit/Errno.h"
#include "emit/Finish.h"
#include "emit/Libm.h"
#include "emit/Race.h"
#include "emit/Runtime.h"
#include "emit/Scratch.h"
#include "gang/Lanes.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace facet {
namespace {

/// Turns most calls away at once if the last few have all failed. Returns the
/// count of those, which a success clears.
GlobalVariable *limitFailures(Frame &F, Guard &Checks) {
  auto *Failures = new GlobalVariable(
      *F.function().getParent(), F.B.getInt32Ty(), false,
      GlobalValue::PrivateLinkage, F.B.getInt32(0), "facet.failures");
  Failures->setAlignment(Align(4));
  Checks.blame("the checks of the last calls have all failed");
  Checks.require(F.B.CreateIsNotNull(
      callRuntime(F.B, "gang.due", F.B.getInt32Ty(), Failures)));
  Checks.branch();
  return Failures;
}

} // namespace

Plan planGang(const Gang &G, const GangEstimate &Cost, const Options &Opts,
              isl::ctx Isl) {
  auto Steps = std::make_shared<std::vector<Expr>>();
  for (BasicBlock *Block : G.Values.Blocks)
    for (Instruction &I : *Block)
      if (auto It = G.Operations.find(&I); It != G.Operations.end())
        Steps->push_back(It->second);
  Expr Body{.Kind = Expr::Op,
            .Class = OpClass::Loop,
            .SetsErrno = any_of(*Steps, std::mem_fn(&Expr::SetsErrno)),
            .Steps = Steps};
  Part All{0, isl::set(Isl, "[p0] -> { " + statementName(0) +
                                "[i0] : 0 <= i0 < p0 }")};
  Plan P{.M = {.Statements = {{.Domain = All.Domain,
                               .Order = {0, 0},
                               .Target = std::make_shared<Expr>(),
                               .Value = std::make_shared<Expr>(Body)}},
               .Context = All.Domain.params()},
         .Root = {.Kind = Node::Tile, .Parts = {All}},
         .IsGang = true,
         .Cycles = 1,
         .SourceCycles = Cost.gainWhenLong()};
  Poly First = Symbol{Symbol::Var};
  P.Root.Registers = {
      .Lanes = RegisterTile::Spread{{{0, counter(0)}}, First, Cost.Lanes},
      .VectorLength = Cost.Lanes,
      .Body = {{.Counters = {First + Poly(Symbol{Symbol::Lane})}}}};
  if (Opts.ProcessUnprofitable)
    return P;
  P.Thresholds = {{{All, {counter(0)}, Cost.leastCount()}}};
  // The inner loops may be far shorter than was guessed, so no time is good
  // enough to win unopposed.
  if (Cost.MayRace)
    P.Race = {.Work = {All, {counter(0)}, Cost.leastRacedCount()},
              .Unbeatable = 1};
  return P;
}

FastVersion emitGang(const Gang &G, const Plan &P, const Machine &Hw,
                     const Options &Opts, const DebugLoc &Place) {
  Clone &C = G.C;
  nameForLevel(C, Hw);
  BasicBlock *Start =
      BasicBlock::Create(C.function().getContext(), "guard", &C.function());
  Frame F(C, P, G.Table, Hw, Start);
  IRBuilder<> &B = F.B;
  FastVersion Result;
  Guard Checks(F, C.fail(), Opts.Trace ? &Result.Detours : nullptr);
  admitCall(F, Checks, Result);
  Checks.blame(TooSmall);
  Checks.require(B.CreateICmpSGT(F.valueOf(Gang::count()), B.getInt64(0)));
  if (P.M.Statements[0].setsErrno())
    F.Errno = errnoAddress(F.B);
  identifyLibm(F, Checks);
  GlobalVariable *Failures =
      Result.State.emplace_back(limitFailures(F, Checks));
  GangStorage Storage = checkGang(F, Checks, G, Opts.ScratchLimit);
  B.CreateStore(B.getInt32(0), Failures)->setAtomic(AtomicOrdering::Monotonic);
  if (P.Race)
    startRace(F);
  std::vector<Value *> Last;
  trackingFailures(F, [&] { Last = runGangs(F, G, Storage); });
  if (Storage.Block)
    deallocate(F, Storage.Block);

  BasicBlock *Done = G.Values.L.getExitBlock();
  for (auto [Phi, V] : zip(Done->phis(), Last))
    Phi.addIncoming(V, B.GetInsertBlock());
  B.CreateBr(Done);
  // Local arrays have served only to tell offsets from.
  for (Instruction &I : C.function().getEntryBlock())
    if (G.Arrays.contains(&I) && isa<AllocaInst>(I))
      I.replaceAllUsesWith(Constant::getNullValue(I.getType()));
  finishVersion(F, C, *Start, {}, Place, Result);
  return Result;
}

} // namespace facet
