// Bounds a value of a nest, for any one iteration of its outermost loop.
//
//   for k, for j < m, for i < n:  k * p + j * r + i
//     =>   from 0 to (m - 1) * r + n - 1, moving by p
//
// The bounds are congruent to the values modulo their types' ranges. Where an
// extension or a comparison needs more, a test shows that nothing wraps. A loop
// that never runs may have any count, as its values need no bounds.

#include "convoy/Sweeps.h"

#include "convoy/Route.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {

Sweeps::Sweeps(Clone &C, ScalarEvolution &Evolution, const Loop *Rows)
    : C(C), Evolution(Evolution), Outer(**C.Loops.begin()), Rows(Rows),
      B(C.function().getContext(),
        InstSimplifyFolder(C.function().getDataLayout())),
      Expander(Evolution, "", false), Zero(B.getInt64(0)) {
  B.SetInsertPoint(C.preambleEnd());
  auto LastOf = [&](const Loop *L) {
    const SCEV *Count = Evolution.getBackedgeTakenCount(L);
    if (!isFixed(Count))
      throw Unbounded();
    return unsignedOf(Count).Low;
  };
  LastTrip = LastRow = Zero;
  if (takesTurns(Outer))
    LastTrip = LastOf(&Outer);
  if (Rows)
    LastRow = LastOf(Rows);
}

Sweep Sweeps::of(const SCEV *S) {
  constexpr unsigned MostTerms = 2000;
  if (auto It = Known.find(S); It != Known.end())
    return It->second;
  if (isa<SCEVCouldNotCompute>(S) || ++Terms > MostTerms ||
      Evolution.getTypeSizeInBits(S->getType()) > 64)
    throw Unbounded();
  Sweep Result = compute(S);
  return Known[S] = Result;
}

Sweep Sweeps::unsignedOf(const SCEV *S) {
  if (isFixed(S) && S->getType()->getIntegerBitWidth() < 64)
    return of(Evolution.getZeroExtendExpr(S, B.getInt64Ty()));
  return exact(S, false);
}

Value *Sweeps::greatest(const SCEV *S) {
  Sweep All = overall(unsignedOf(S));
  return B.CreateAdd(All.Low, All.Width);
}

bool Sweeps::isFixed(const SCEV *S) const {
  return !isa<SCEVCouldNotCompute>(S) && Evolution.isLoopInvariant(S, &Outer);
}

Value *Sweeps::checked(Intrinsic::ID Operation, Value *X, Value *Y) {
  Value *Pair = B.CreateBinaryIntrinsic(Operation, X, Y);
  Tests.push_back(B.CreateNot(B.CreateExtractValue(Pair, 1)));
  return B.CreateExtractValue(Pair, 0);
}

Value *Sweeps::sum(Value *X, Value *Y) {
  if (match(X, m_Zero()) || match(Y, m_Zero()))
    return B.CreateAdd(X, Y);
  return checked(Intrinsic::sadd_with_overflow, X, Y);
}

Value *Sweeps::distance(Value *From, Value *To) {
  return checked(Intrinsic::ssub_with_overflow, To, From);
}

Value *Sweeps::least(Value *X, Value *Y) {
  return B.CreateBinaryIntrinsic(Intrinsic::smin, X, Y);
}

Value *Sweeps::most(Value *X, Value *Y) {
  return B.CreateBinaryIntrinsic(Intrinsic::smax, X, Y);
}

Sweep Sweeps::plus(const Sweep &X, const Sweep &Y) {
  return {B.CreateAdd(X.Low, Y.Low), sum(X.Width, Y.Width),
          B.CreateAdd(X.Step, Y.Step), B.CreateAdd(X.RowStep, Y.RowStep)};
}

/// From none of the step up to a count of it, which is not negative.
Sweep Sweeps::multiples(Value *Step, Value *Count) {
  if (match(Step, m_Zero()) || match(Count, m_Zero()))
    return span(Zero, Zero);
  auto [It, IsNew] = Multiples.try_emplace({Step, Count});
  if (IsNew) {
    Value *Way = checked(Intrinsic::smul_with_overflow, Step, Count);
    Value *Low = match(Step, m_NonNegative()) ? Zero : least(Way, Zero);
    It->second = span(Low, Low == Zero ? Way : distance(Low, most(Way, Zero)));
  }
  return It->second;
}

Sweep Sweeps::overRows(const Sweep &X) {
  return plus({X.Low, X.Width, X.Step, Zero}, multiples(X.RowStep, LastRow));
}

Sweep Sweeps::overall(const Sweep &X) {
  Sweep Plane = overRows(X);
  return plus(span(Plane.Low, Plane.Width), multiples(X.Step, LastTrip));
}

/// The same bounds, once they are known not to wrap.
Sweep Sweeps::exact(const SCEV *S, bool IsSigned) {
  Sweep Own = of(S), All = overall(Own);
  unsigned Bits = Evolution.getTypeSizeInBits(S->getType());
  Tests.push_back(
      B.CreateICmpSGE(All.Low, IsSigned ? B.getInt64(minIntN(Bits)) : Zero));
  Tests.push_back(
      B.CreateICmpSLE(sum(All.Low, All.Width),
                      B.getInt64(maxIntN(std::min(Bits + !IsSigned, 64U)))));
  return Own;
}

Sweep Sweeps::either(Sweep X, Sweep Y) {
  if (X.Step != Y.Step || X.RowStep != Y.RowStep) {
    bool AreInStep = X.Step == Y.Step;
    for (Sweep *Each : {&X, &Y})
      *Each = AreInStep ? overRows(*Each) : overall(*Each);
  }
  Value *Gap = B.CreateSub(Y.Low, X.Low), *Down = least(Gap, Zero);
  return {B.CreateAdd(X.Low, Down),
          distance(Down, most(X.Width, sum(Gap, Y.Width))), X.Step, X.RowStep};
}

Sweep Sweeps::ofFixed(const SCEV *S) {
  if (!Expander.isSafeToExpandAt(S, C.preambleEnd()))
    throw Unbounded();
  Value *V = Expander.expandCodeFor(S, S->getType(), C.preambleEnd());
  // The source may never compute it, so it may be poison.
  V = isa<ConstantInt>(V) ? V : B.CreateFreeze(V);
  return span(V->getType()->isPointerTy() ? B.CreatePtrToInt(V, B.getInt64Ty())
                                          : B.CreateSExt(V, B.getInt64Ty()),
              Zero);
}

Sweep Sweeps::ofCounter(const SCEVAddRecExpr &S) {
  const SCEV *Each = S.getStepRecurrence(Evolution);
  const Loop *L = S.getLoop();
  if (!isFixed(Each))
    throw Unbounded();
  Sweep Start = of(S.getStart());
  Value *Step = of(Each).Low;
  if (L == &Outer && takesTurns(Outer))
    return plus(Start, {Zero, Zero, Step, Zero});
  if (L == Rows)
    return plus(Start, {Zero, Zero, Zero, Step});
  return plus(
      Start,
      multiples(Step, greatest(Evolution.getSymbolicMaxBackedgeTakenCount(L))));
}

/// A clamp moves a value by no more than that ever passes the limit.
Sweep Sweeps::ofClamp(const SCEVMinMaxExpr &S) {
  bool IsSigned = isa<SCEVSMinExpr, SCEVSMaxExpr>(S),
       IsMin = isa<SCEVSMinExpr, SCEVUMinExpr>(S);
  const SCEV *Moving =
      *find_if_not(S.operands(), [&](const SCEV *X) { return isFixed(X); });
  Sweep Own = exact(Moving, IsSigned);
  for (const SCEV *Limit : S.operands()) {
    if (Limit == Moving)
      continue;
    Sweep All = overall(Own), Other = overall(exact(Limit, IsSigned));
    const Sweep &Below = IsMin ? Other : All, &Above = IsMin ? All : Other;
    Value *Excess =
        most(distance(Below.Low, sum(Above.Low, Above.Width)), Zero);
    Own = plus(Own, span(IsMin ? B.CreateNeg(Excess) : Zero, Excess));
  }
  return Own;
}

Sweep Sweeps::ofOpaque(Value *V) {
  auto Of = [&](Value *X) { return of(Evolution.getSCEV(X)); };
  Value *X = nullptr, *Y = nullptr;
  if (match(V, m_Select(m_Value(), m_Value(X), m_Value(Y)))) {
    Sweep First = Of(X);
    return either(First, Of(Y));
  }
  if (match(V, m_SRem(m_Value(), m_Value(Y))) && C.isInvariant(Y)) {
    Value *Divisor = Of(Y).Low;
    Tests.push_back(B.CreateICmpSGT(Divisor, Zero));
    Value *Width = sum(Divisor, Divisor);
    return span(B.CreateNeg(Divisor), Width);
  }
  auto *Phi = dyn_cast<PHINode>(V);
  if (!Phi || C.Loops.isLoopHeader(Phi->getParent()))
    throw Unbounded();
  auto Incoming = [&](Value *From) {
    // Past its loop, a value is that of some row, which need not be this one.
    Sweep Own = Of(From);
    return Rows && !Rows->contains(Phi) ? overRows(Own) : Own;
  };
  Sweep All = Incoming(Phi->getIncomingValue(0));
  for (Value *Other : drop_begin(Phi->incoming_values()))
    All = either(All, Incoming(Other));
  return All;
}

Sweep Sweeps::compute(const SCEV *S) {
  if (isFixed(S))
    return ofFixed(S);
  if (isa<SCEVTruncateExpr, SCEVPtrToIntExpr>(S))
    return of(S->operands()[0]);
  if (isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(S))
    return exact(S->operands()[0], isa<SCEVSignExtendExpr>(S));
  if (const auto *Counter = dyn_cast<SCEVAddRecExpr>(S))
    return ofCounter(*Counter);
  if (const auto *Clamp = dyn_cast<SCEVMinMaxExpr>(S))
    return ofClamp(*Clamp);
  if (const auto *Leaf = dyn_cast<SCEVUnknown>(S))
    return ofOpaque(Leaf->getValue());
  if (!isa<SCEVAddExpr, SCEVMulExpr>(S))
    throw Unbounded();
  auto Operands = to_vector(S->operands());
  std::ranges::stable_partition(Operands,
                                [&](const SCEV *X) { return !isFixed(X); });
  Sweep All = of(Operands[0]);
  for (const SCEV *Operand : drop_begin(Operands)) {
    Sweep Next = of(Operand);
    if (isa<SCEVAddExpr>(S)) {
      All = plus(All, Next);
      continue;
    }
    if (!isFixed(Operand))
      throw Unbounded();
    Sweep Scaled{B.CreateMul(All.Low, Next.Low), Zero,
                 B.CreateMul(All.Step, Next.Low),
                 B.CreateMul(All.RowStep, Next.Low)};
    All = plus(Scaled, multiples(Next.Low, All.Width));
  }
  return All;
}

} // namespace facet
