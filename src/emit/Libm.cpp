// Vectors compute exp, log, pow, sin and cos with the bits that libm would
// give. Each lane is one of three kinds:
//
//   most         the formulas of emit/Elementary.cpp settle it
//   near a tie   it calls libm, which cannot fail there
//   others       it calls libm, and may set errno or raise a flag
//
// All lanes are of the last kind unless the library is the one whose errors are
// known, and rounding is to nearest. If the calls are the main work, the
// original then runs instead. They are also until the inexact flag is up, as
// the formulas raise it.

#include "emit/Libm.h"

#include "cost/Calls.h"
#include "emit/Elementary.h"
#include "emit/Formula.h"
#include "emit/Runtime.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace facet {
namespace {

/// How seldom a batch has a lane of the last kind.
constexpr unsigned OtherOdds = 1000;
/// A body with more calls than this hardly notices one more for each.
constexpr unsigned MostInlined = 2;

bool isWorthInlining(const Points &At) {
  unsigned Calls = 0;
  for (const RegisterTile::Member &M : At.Tile.Registers.Body)
    forEachNode({M.Value}, [&](const ExprRef &E) {
      Calls += E->Function.has_value();
      if (E->Steps)
        Calls += count_if(*E->Steps, [](const Expr &S) { return S.Function; });
    });
  return At.Kind == Version::Full && Calls <= MostInlined;
}

/// Whether each call's lanes come straight after those of the one before.
bool areInOneRow(ArrayRef<CallAt> Calls) {
  Point Next = Calls[0].P;
  return all_of(Calls, [&](const CallAt &C) {
    return C.P == std::exchange(Next, {Next.Copy, Next.Vector + 1, Next.Shift});
  });
}

/// The calls share one long vector, so that their chains overlap.
void emitBatch(Points &At, const Expr &Op, unsigned Member,
               ArrayRef<CallAt> Calls, std::vector<Value *> &Results) {
  Frame &F = At.F;
  IRBuilder<> &B = F.B;
  // A value that is never used may be poison, and must not decide a branch.
  auto Join = [&](auto Get) {
    return B.CreateFreeze(joined(B, map_to_vector(Calls, [&](const CallAt &C) {
                                   return At.widen(Get(C));
                                 })));
  };
  SmallVector<Value *> Operands;
  for (unsigned N = 0; N < Calls[0].Operands.size(); ++N)
    Operands.push_back(Join([&](const CallAt &C) { return C.Operands[N]; }));
  Value *Active =
      Join([&](const CallAt &C) { return C.Mask ? C.Mask : B.getTrue(); });
  AllocaInst *Mode = F.Variables.emplace_back(F.stackSlot(B.getInt1Ty()));
  At.Before.CreateStore(F.IsUsualMode, Mode);
  Value *IsUsual = F.isUsualModeByNow(B.CreateLoad(B.getInt1Ty(), Mode));
  B.CreateStore(IsUsual, Mode);
  Formulated Most =
      callFormula(F, Op, Operands, B.CreateAnd(F.IsLibmKnown, IsUsual), Active,
                  isWorthInlining(At));

  auto PartOf = [&](Value *All, size_t N) {
    return B.CreateShuffleVector(
        All, createSequentialMask(N * At.Length, At.Length, 0));
  };
  AllocaInst *Values = F.variable(Most.Results);
  Value *Others = B.CreateXor(Active, Most.IsSettled);
  F.seldom(B.CreateOrReduce(Others), OtherOdds, [&] {
    SmallVector<Value *> Made;
    if (areInOneRow(Calls)) {
      for (auto [All, Own] :
           zip_first(Operands, F.Table.Operations[Op.Id]->operand_values()))
        All = isa<Constant>(Own) ? Own : All;
      Made.push_back(
          callEachLane(At, Op, Member, Calls[0].P, Operands, Others));
    } else {
      for (auto [N, C] : enumerate(Calls))
        Made.push_back(
            callEachLane(At, Op, Member, C.P, C.Operands, PartOf(Others, N)));
    }
    B.CreateStore(B.CreateSelect(Others, joined(B, Made), Most.Results),
                  Values);
  });
  for (size_t N = 0; N < Calls.size(); ++N)
    Results.push_back(PartOf(B.CreateLoad(Most.Results->getType(), Values), N));
}

} // namespace

void identifyLibm(Frame &F, Guard &G) {
  bool IsMainWork = F.P.IsGang;
  std::map<std::string, FunctionType *> Used;
  auto Note = [&](const Expr &E) {
    if (E.Function)
      Used[nameOf(*E.Function) + std::string(E.Type.Bits == 32, 'f')] =
          cast<CallInst>(F.Table.Operations[E.Id])->getFunctionType();
  };
  for (const Statement &S : F.P.M.Statements)
    forEachNode({S.Target, S.Value}, [&](const ExprRef &E) {
      IsMainWork |= E->Function && S.depth() == F.P.M.depth();
      Note(*E);
      if (E->Steps)
        for_each(*E->Steps, Note);
    });
  if (Used.empty())
    return;
  IRBuilder<> &B = F.B;
  AllocaInst *Known = F.variable(B.getFalse());
  F.IsUsualMode = F.isUsualMode();
  F.ifThen(F.isUsualMode(false), [&] {
    Value *All = B.getTrue();
    for (const auto &[Name, Signature] : Used) {
      Value *Linked = F.function()
                          .getParent()
                          ->getOrInsertFunction(Name, Signature)
                          .getCallee();
      // Without PIE, a local address would be that of a stub.
      cast<Function>(Linked)->setDSOLocal(false);
      All = B.CreateAnd(B.CreateIsNotNull(callRuntime(B, "libm." + Name,
                                                      B.getInt32Ty(), Linked)),
                        All);
    }
    B.CreateStore(All, Known);
  });
  F.IsLibmKnown = B.CreateLoad(B.getInt1Ty(), Known);
  if (IsMainWork && !F.P.Thresholds.empty()) {
    G.blame("libm is not glibc's, or is not rounding to nearest");
    G.require(F.IsLibmKnown);
    G.branch();
  }
}

std::vector<Value *> emitInVectors(Points &At, const Expr &Op, unsigned Member,
                                   ArrayRef<CallAt> Calls) {
  std::vector<Value *> Results;
  while (!Calls.empty()) {
    size_t Count = vectorsInBatch(Calls.size(), At.Length, At.F.Hw);
    emitBatch(At, Op, Member, Calls.take_front(Count), Results);
    Calls = Calls.drop_front(Count);
  }
  return Results;
}

} // namespace facet
