#include "emit/Gates.h"

#include "detect/Operations.h"
#include "emit/Iteration.h"
#include "emit/Repeater.h"
#include "emit/Runtime.h"

#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <cmath>

using namespace llvm;

namespace facet {
namespace {

constexpr int64_t Samples = 48;
/// What a tile loses where a gate is shut, in units of the work that it would
/// do there: with selects, or with a branch that is then mispredicted.
constexpr double SelectsCost = 0.3, BranchCost = 7;
/// The instances of work that repay asking the kernel about one page.
constexpr int64_t InstancesPerPage = 2048, PageBytes = 4096;

/// Coordinate D of sample N, as a fraction of 2^32. Steps by the roots of
/// primes spread the samples evenly, and follow no pattern of the data.
Value *fractionOf(IRBuilder<> &B, Value *N, unsigned D) {
  constexpr double Primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
  auto Step =
      uint64_t(std::ldexp(std::sqrt(Primes[D % std::size(Primes)]), 32));
  return B.CreateAnd(B.CreateMul(N, B.getInt64(Step)), UINT32_MAX);
}

bool branchesOnGates(const Node &N, const SideTable &Table) {
  return any_of(N.Registers.Body,
                [&](const RegisterTile::Member &M) {
                  return sharedGateOf(N.Registers, M, Table) != nullptr;
                }) ||
         any_of(N.Children, [&](const Node &Child) {
           return branchesOnGates(Child, Table);
         });
}

void requireOpen(Frame &F, Guard &G, const Visit &Gate, double Share) {
  IRBuilder<> &B = F.B;
  unsigned Depth = Gate.Domain.tuple_dim();
  isl::set Points = simplified(Gate.Domain.apply(
      toMap(countersUsedBy(Gate.Value, Depth), Gate.Domain.space())));
  std::vector<Limits> Box;
  Box.reserve(Depth);
  for (unsigned D = 0; D < Depth; ++D)
    Box.push_back(limitsOf(F, Points, counter(D)));
  // Each sample adds what it is above or below the share.
  constexpr int64_t Whole = 256;
  AllocaInst *Balance = F.variable(B.getInt64(0));
  Symbol Sample{Symbol::Var, unsigned(2 * F.P.M.Scans.size())};
  F.repeat(Sample, B.getInt64(1), B.getInt64(Samples), 1, [&] {
    std::vector<Poly> Point;
    for (auto [D, Side] : enumerate(Box)) {
      Value *Length =
          B.CreateAdd(B.CreateSub(Side.Most, Side.Least), B.getInt64(1));
      Value *Offset = B.CreateLShr(
          B.CreateMul(fractionOf(B, F.valueOf(Sample), D), Length), 32);
      Point.push_back(F.name(B.CreateAdd(Side.Least, Offset)));
    }
    F.ifThen(F.holds(atPoint(Points, Point), F.P.M.Context), [&] {
      Value *IsOpen = B.CreateIsNotNull(F.valueOf(evaluate(F, Gate, Point)[0]));
      Value *Weight = B.CreateSelect(IsOpen, B.getInt64(Whole * (1 - Share)),
                                     B.getInt64(int64_t(-Whole * Share)));
      B.CreateStore(B.CreateAdd(B.CreateLoad(B.getInt64Ty(), Balance), Weight),
                    Balance);
    });
  });
  G.require(B.CreateIsNotNeg(B.CreateLoad(B.getInt64Ty(), Balance)));
}

} // namespace

void requireReadable(Frame &F, Guard &G, const Limits &Bytes) {
  IRBuilder<> &B = F.B;
  if (!F.P.Thresholds.empty()) {
    G.blame(TooSmall);
    Value *Pages = B.CreateUDiv(B.CreateSub(Bytes.Most, Bytes.Least),
                                B.getInt64(PageBytes));
    G.require(
        B.CreateICmpULE(Pages, B.CreateUDiv(F.countOf(F.P.Thresholds[0].Work),
                                            B.getInt64(InstancesPerPage))));
  }
  G.branch();
  G.blame("it would read memory that is not there, in iterations that the "
          "source skips");
  G.require(callRuntime(B, "pages.readable", B.getInt1Ty(),
                        {F.asWord(Bytes.Least), F.asWord(Bytes.Most)}));
  G.branch();
}

void emitProbes(Frame &F) {
  Function *Probe = F.function().getParent()->getFunction(ProbeName);
  if (!Probe)
    return;
  auto IsNeeded = [](User *U) { return isa<Constant>(U->getOperand(2)); };
  // An iteration of a gang is long.
  int64_t Least =
      F.P.IsGang ? InstancesPerPage / 8
                 : InstancesPerPage *
                       std::max<int64_t>(count_if(Probe->users(), IsNeeded), 1);
  Value *IsEnough = F.P.Thresholds.empty()
                        ? F.B.getTrue()
                        : F.B.CreateICmpSGE(F.countOf(F.P.Thresholds[0].Work),
                                            F.B.getInt64(Least));
  DominatorTree Dominators(F.function());
  std::vector<std::pair<CallInst *, Value *>> Calls;
  for (User *U : Probe->users()) {
    auto *Call = cast<CallInst>(U);
    IRBuilder<> B(Call);
    Value *Asks = Repeater(B, [&](Value *V) -> Value * {
      auto *I = dyn_cast<Instruction>(V);
      return I && F.C.isInvariant(I) && Dominators.dominates(I, Call) ? V
                                                                      : nullptr;
    })(IsEnough);
    // A small call must not wait for the kernel.
    if (!Asks && IsNeeded(Call))
      throw Refusal{Why::UnknownTripCount};
    Calls.emplace_back(Call, Asks ? B.CreateFreeze(Asks) : B.getFalse());
  }
  Type *Word = F.B.getIntPtrTy(Probe->getDataLayout());
  for (auto [Call, Asks] : Calls) {
    IRBuilder<> B(Call);
    BasicBlock *Before = Call->getParent();
    Value *IsKnown = Call->getArgOperand(2);
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateAnd(Asks, B.CreateNot(IsKnown)), Call->getIterator(), false,
        MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
    Value *First = B.CreatePtrToInt(Call->getArgOperand(0), Word),
          *Last =
              B.CreateAdd(First, B.CreateTrunc(Call->getArgOperand(1), Word));
    PHINode *IsReadable =
        PHINode::Create(B.getInt1Ty(), 2, "", Call->getIterator());
    IsReadable->addIncoming(IsKnown, Before);
    IsReadable->addIncoming(
        callRuntime(B, "pages.readable", B.getInt1Ty(), {First, Last}),
        B.GetInsertBlock());
    Call->replaceAllUsesWith(IsReadable);
    Call->eraseFromParent();
  }
  Probe->eraseFromParent();
}

void requireOpenGates(Frame &F, Guard &G) {
  if (F.P.Thresholds.empty() || F.Table.Gates.empty())
    return;
  // At this share, 1 + Loss * (1 - Share) is the source's Gain * Share.
  double Loss = branchesOnGates(F.P.Root, F.Table) ? BranchCost : SelectsCost;
  double Share = (1 + Loss) / (F.P.SourceCycles / F.P.Cycles + Loss);
  for (const Visit &Gate : F.Table.Gates) {
    G.blame("the data lets the source skip much of the work");
    requireOpen(F, G, Gate, std::min(Share, 1.0));
    G.branch();
  }
}

} // namespace facet
