// A counter that is taken apart by divisors stands for several loops:
//
//   for t < n * m: f(t / m, t % m)   =>   for q < n: for r < m: f(q, r)
//
// The preamble checks that the counter's range is a box of its digits. The
// box's least and greatest points are the ends of the range, so it is one if it
// has as many points. The iterations and their order then stay the same.

#include "canonicalise/Passes.h"
#include "canonicalise/Split.h"
#include "detect/Endings.h"

#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostSplits = 8;

class Splitter {
public:
  Splitter(Loop &L, const Digits &D, bool IsBoxed, Clone &C)
      : L(L), D(D), IsBoxed(IsBoxed), C(C), B(C.preambleEnd()) {}

  void run(const SCEV *Start, ScalarEvolution &Evolution) {
    SCEVExpander Expander(Evolution, "");
    auto Widened = [&](const SCEV *S) {
      return B.CreateZExt(Expander.expandCodeFor(S, nullptr, C.preambleEnd()),
                          B.getInt64Ty());
    };
    First = Widened(Start);
    Value *Steps = Widened(Evolution.getBackedgeTakenCount(&L));
    Count = B.CreateAdd(Steps, B.getInt64(1));
    Last = B.CreateAdd(First, Steps);
    // Below this, signed and unsigned arithmetic agree.
    for (Value *V : {First, Steps, B.CreateAdd(Last, B.getInt64(1))})
      needAtMost(V, maxIntN(std::min(bitsOf(D.Counter), 62U)));
    findWeights();
    findBox();
    for (Value *Radix : Radices)
      C.Divisors[L.getHeader()].push_back(
          isa<ConstantInt>(Radix) ? cast<ConstantInt>(Radix)->getSExtValue()
                                  : 0);
    Value *Initial = D.Phi->getIncomingValueForBlock(L.getLoopPreheader());
    replaceParts(splitLoop(L, Extents), Initial);
  }

private:
  static unsigned bitsOf(const Value *V) {
    return V->getType()->getIntegerBitWidth();
  }

  void needAtMost(Value *V, uint64_t Most) {
    Needs.push_back(B.CreateICmpULE(V, B.getInt64(Most)));
  }
  void needEqual(Value *X, Value *Y) { Needs.push_back(B.CreateICmpEQ(X, Y)); }
  void needModest(Value *V) { Needs.push_back(isModest(B, V)); }
  void check() {
    C.require(B.CreateAnd(std::exchange(Needs, {})), true);
    B.SetInsertPoint(C.preambleEnd());
  }

  /// Tests of the last row name the source's own parameter, if there is one.
  Value *exactQuotient(Value *Dividend, const std::optional<Poly> &AsPoly,
                       Value *Divisor, Symbolic &Values) {
    if (Divisor == B.getInt64(1))
      return Dividend;
    Poly By = Values.formOf(Divisor).Value;
    Value *Quotient = AsPoly && AsPoly->isMultipleOf(By)
                          ? Values.materialise(AsPoly->quotient(By))
                          : B.CreateFreeze(B.CreateUDiv(Dividend, Divisor));
    needModest(Quotient);
    needEqual(B.CreateMul(Quotient, Divisor), Dividend);
    return Quotient;
  }

  /// Where only 32 bits of a remainder matter, LLVM multiplies the quotient by
  /// the divisor without its mask. The two must cancel.
  Value *asMultiplied(Value *Divisor) {
    using namespace PatternMatch;
    Value *Unmasked = nullptr;
    if (!match(Divisor, m_And(m_Value(Unmasked), m_SpecificInt(UINT32_MAX))) ||
        none_of(Unmasked->users(),
                [&](User *U) { return L.contains(cast<Instruction>(U)); }))
      return B.CreateZExt(Divisor, B.getInt64Ty());
    needEqual(Unmasked, Divisor);
    return B.CreateZExt(Unmasked, B.getInt64Ty());
  }

  void findWeights() {
    Weights = D.weights(B);
    for (const Digits::Ratio &R : D.Ratios) {
      Value *Divisor = B.CreateZExt(R.Divisor, B.getInt64Ty());
      needAtMost(Divisor, maxIntN(std::min(bitsOf(R.Divisor), 32U)));
      needModest(Weights[R.High]);
      needEqual(B.CreateMul(Weights[R.Low], Divisor), Weights[R.High]);
    }
    for (auto [F, Bits] : D.Limits)
      if (Bits < bitsOf(D.Counter) - 1 && Bits < 62)
        Needs.push_back(B.CreateICmpULT(
            F.High < D.Places ? B.CreateSub(Weights[F.High], B.getInt64(1))
                              : Last,
            F.Low ? B.CreateShl(Weights[F.Low], std::min(Bits, 31U))
                  : B.getInt64(uint64_t(1) << Bits)));
    check();
    Symbolic Values(C);
    for (unsigned Place = 1; Place < D.Places; ++Place) {
      const auto *Own = find_if(D.Ratios, [&](const Digits::Ratio &R) {
        return R.Low == Place - 1 && R.High == Place;
      });
      Radices.push_back(Own != D.Ratios.end()
                            ? asMultiplied(Own->Divisor)
                            : exactQuotient(Weights[Place],
                                            Values.formOf(Weights[Place]).Value,
                                            Weights[Place - 1], Values));
    }
    if (!Needs.empty())
      check();
  }

  Value *digitOf(Value *Number, unsigned Place) {
    Number = Place ? B.CreateUDiv(Number, Weights[Place]) : Number;
    return Place < Radices.size() ? B.CreateURem(Number, Radices[Place])
                                  : Number;
  }

  /// A row of constant length is left whole, so that the cost model knows it.
  void findBox() {
    unsigned Whole = IsBoxed ? isa<Constant>(Radices[0]) : Radices.size();
    Starts.assign(Whole, B.getInt64(0));
    Extents.assign(Radices.begin(), Radices.begin() + Whole);
    if (Whole)
      needEqual(B.CreateURem(First, Weights[Whole]), B.getInt64(0));
    if (!IsBoxed) {
      Symbolic Values(C);
      Starts.push_back(First == B.getInt64(0)
                           ? First
                           : B.CreateFreeze(digitOf(First, Whole)));
      Extents.push_back(
          exactQuotient(Count, areaOf(L, Values), Weights[Whole], Values));
      return check();
    }
    // No extent but the last exceeds its radix, so the product cannot overflow.
    Value *Volume = Weights[Whole];
    for (unsigned Place = Whole; Place < D.Places; ++Place) {
      Starts.push_back(B.CreateFreeze(digitOf(First, Place)));
      Extents.push_back(B.CreateFreeze(B.CreateAdd(
          B.CreateSub(digitOf(Last, Place), Starts.back()), B.getInt64(1))));
      needModest(Extents.back());
      C.NonNegative.emplace_back(Starts.back());
      if (Place < Radices.size())
        C.NonNegative.emplace_back(B.CreateSub(
            Radices[Place], B.CreateAdd(Starts.back(), Extents.back())));
      Volume = B.CreateMul(Volume, Extents.back());
    }
    needEqual(Volume, Count);
    check();
  }

  Value *valueOf(Digits::Field F) {
    Value *Number = Positions[F.High - 1];
    for (unsigned Place = F.High - 1; Place-- > F.Low;)
      Number = B.CreateAdd(B.CreateMul(Number, Radices[Place], "", true, true),
                           Positions[Place], "", true, true);
    return Number;
  }

  void replaceParts(ArrayRef<Value *> Counters, Value *Initial) {
    B.SetInsertPoint(L.getHeader()->getFirstNonPHIIt());
    for (auto [Start, Counter] : zip(Starts, Counters))
      Positions.push_back(B.CreateAdd(Start, Counter, "", true, true));
    SmallVector<std::pair<Instruction *, Value *>> Changes;
    for (const Digits::Part &P : D.Parts) {
      Value *Number = valueOf(P.Of);
      if (P.Shift)
        Number = B.CreateShl(Number, P.Shift, "", true, true);
      Changes.emplace_back(P.Value,
                           B.CreateTrunc(Number, P.Value->getType(), "", true,
                                         bitsOf(P.Value) >= bitsOf(D.Counter)));
    }
    // Carried from row to row, it would have the box's rows and not the grid's.
    if (IsBoxed && D.Phi != D.Counter)
      Changes.emplace_back(
          D.Phi, B.CreateAdd(B.CreateSExtOrTrunc(
                                 B.CreateSub(valueOf({0, D.Places}), First),
                                 D.Phi->getType()),
                             Initial));
    SmallVector<WeakTrackingVH> Unused;
    for (auto [Old, New] : Changes)
      Old->replaceAllUsesWith(New);
    for (auto [Old, New] : Changes)
      Unused.append({Old, New});
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(Unused);
  }

  Loop &L;
  const Digits &D;
  bool IsBoxed;
  Clone &C;
  IRBuilder<> B;
  SmallVector<Value *> Needs;
  Value *First = nullptr, *Last = nullptr, *Count = nullptr;
  /// For each place; the last has no radix.
  SmallVector<Value *> Weights, Radices, Starts, Extents, Positions;
};

/// Without a promise that its counter does not wrap, a loop that runs up to and
/// including its bound might never end. The preamble rules that out.
void excludeLargestBound(Loop &L, Clone &C) {
  ICmpInst *Test = L.getLatchCmpInst();
  if (!Test || !Test->hasOneUse() || !C.isInvariant(Test->getOperand(1)) ||
      !Test->getOperand(1)->getType()->isIntegerTy())
    return;
  CmpInst::Predicate GoesOn = stayingPredicate(L);
  if (!ICmpInst::isLE(GoesOn))
    return;
  Value *Bound = Test->getOperand(1);
  IRBuilder<> B(C.preambleEnd());
  Value *Next = B.CreateAdd(Bound, ConstantInt::get(Bound->getType(), 1));
  C.require(B.CreateICmp(ICmpInst::getStrictPredicate(GoesOn), Bound, Next),
            true);
  Test->setPredicate(Test->getFlippedStrictnessPredicate());
  Test->setOperand(1, Next);
  Test->dropPoisonGeneratingFlags();
  C.refresh();
}

bool splitNext(Clone &C, bool IsBoxed) {
  LazyEvolution Evolution(C);
  auto IsInvariant = [&](const Value *V) { return C.isInvariant(V); };
  for (Loop *L : C.Loops.getLoopsInPreorder()) {
    IsBoxed &= L->isOutermost();
    std::optional<Digits> D = digitsOf(*L, IsInvariant);
    if (!D || !isCounted(*L, C, Evolution()))
      continue;
    if (!IsBoxed) {
      Value *Bound =
          L->getLatchCmpInst() ? L->getLatchCmpInst()->getOperand(1) : nullptr;
      if (unsigned Trips = Evolution().getSmallConstantTripCount(L);
          Trips || !Bound)
        Bound = ConstantInt::get(Type::getInt64Ty(C.function().getContext()),
                                 Trips ? Trips : 1);
      if (!(D = digitsOf(*L, IsInvariant, Bound)))
        continue;
    }
    const auto *Counter =
        dyn_cast<SCEVAddRecExpr>(Evolution().getSCEV(D->Counter));
    if (!Counter || !isKnownBefore(Counter->getStart(), C) ||
        !(IsBoxed || D->hasParameters() || Counter->getStart()->isZero()))
      continue;
    Splitter(*L, *D, IsBoxed, C).run(Counter->getStart(), Evolution());
    return true;
  }
  return false;
}

} // namespace

void splitCollapsedLoops(Clone &C) {
  if (C.IsBoxed && !C.Loops.empty())
    excludeLargestBound(**C.Loops.begin(), C);
  for (unsigned N = 0; N < MostSplits && splitNext(C, C.IsBoxed && N == 0); ++N)
    C.refresh();
}

} // namespace facet
