// A correctly rounded a / b from four products, once 1 / b is known:
//
//   high = 1 / b;  low = fma(-b, high, 1) * high
//   q = fma(a, high, a * low)
//   a / b = fma(fma(-b, q, a), high, q)
//
// high + low has twice the precision, so q is a neighbour of the quotient, and
// its remainder is exact. By Markstein's theorem the last step then rounds as
// the division does, when rounding is to nearest and nothing leaves the normal
// range. The steps work on magnitudes, as a zero would lose its sign.
//
// A vector with any lane outside that range is divided after all. Such a lane
// goes through the steps as 0 / 1, so they raise no flag but the inexact one,
// and they are used only once that is up.
//
// A constant b of few digits needs only fma(a, high, a * low). With b = n *
// 2^k, a quotient is at least 1 / 2n of the last place from any tie, and these
// steps are off by far less. high is rounded towards zero, so that low has its
// sign, and zeros and infinities come out right.

#include "emit/Reciprocals.h"

#include "detect/Operations.h"
#include "emit/Barriers.h"
#include "emit/Location.h"
#include "emit/Operations.h"

using namespace llvm;

namespace facet {
namespace {

const char ReciprocalTag = 0;
/// How seldom a vector must be divided after all.
constexpr unsigned DivisionOdds = 1U << 20;

/// The bits of the least and greatest magnitudes for which the steps are exact.
struct Ranges {
  explicit Ranges(const fltSemantics &Format) {
    int Least = APFloat::semanticsMinExponent(Format),
        Most = APFloat::semanticsMaxExponent(Format), Reach = Most / 4,
        Digits = APFloat::semanticsPrecision(Format);
    auto Power = [&](int Exponent) {
      return scalbn(APFloat::getOne(Format), Exponent,
                    APFloat::rmNearestTiesToEven)
          .bitcastToAPInt();
    };
    LeastDivisor = Power(-Reach);
    MostDivisor = Power(Reach);
    // The least term is a * low, which may be a quotient's last bit squared.
    LeastDividend = Power(Least + Reach + 2 * Digits + 1);
    MostDividend = Power(Most - Reach - 1);
  }
  APInt LeastDivisor, MostDivisor, LeastDividend, MostDividend;
};

/// A real's magnitude and its sign, as integers.
std::pair<Value *, Value *> partsOf(IRBuilder<> &B, Value *Real) {
  unsigned Width = Real->getType()->getScalarSizeInBits();
  Value *Bits = B.CreateBitCast(
      Real, Real->getType()->getWithNewType(B.getIntNTy(Width)));
  return {B.CreateAnd(Bits, APInt::getSignedMaxValue(Width)),
          B.CreateAnd(Bits, APInt::getSignMask(Width))};
}

/// What the dividends share. Limit is the greatest of them that the steps may
/// take, or -1.
enum Field { Negated, High, Low, Sign, Limit };

Value *prepare(IRBuilder<> &B, Points &At, Value *Divisor, const Ranges &R) {
  Type *Real = Divisor->getType();
  Value *One = ConstantFP::get(Real, 1);
  auto [Size, OwnSign] = partsOf(B, Divisor);
  Type *Word = Size->getType();
  Value *Fits = B.CreateSelect(
      At.F.IsUsualMode,
      B.CreateICmpULE(B.CreateSub(Size, ConstantInt::get(Word, R.LeastDivisor)),
                      ConstantInt::get(Word, R.MostDivisor - R.LeastDivisor)),
      ConstantInt::getFalse(Word->getWithNewBitWidth(1)));
  // The fence keeps LLVM from dividing first and choosing afterwards.
  Value *Safe = B.CreateArithmeticFence(
      B.CreateSelect(Fits, B.CreateBitCast(Size, Real), One), Real);
  Value *Minus = B.CreateFNeg(Safe), *Inverse = B.CreateFDiv(One, Safe);
  Value *Fields[] = {
      Minus, Inverse, B.CreateFMul(B.CreateFMA(Minus, Inverse, One), Inverse),
      OwnSign,
      B.CreateSelect(Fits, ConstantInt::get(Word, R.MostDividend),
                     Constant::getAllOnesValue(Word))};
  SmallVector<Type *> Types;
  for (Value *&V : Fields) {
    if (!Real->isVectorTy())
      V = B.CreateVectorSplat(At.Length, V);
    Types.push_back(V->getType());
  }
  Value *All = PoisonValue::get(StructType::get(B.getContext(), Types));
  for (auto [N, V] : enumerate(Fields))
    All = B.CreateInsertValue(All, V, N);
  return All;
}

/// The two parts of a short constant's reciprocal.
std::pair<APFloat, APFloat> reciprocalOf(const APFloat &Divisor) {
  APFloat One = APFloat::getOne(Divisor.getSemantics()), High = One;
  High.divide(Divisor, APFloat::rmTowardZero);
  APFloat Rest = -Divisor;
  Rest.fusedMultiplyAdd(High, One, APFloat::rmNearestTiesToEven);
  return {High, Rest / Divisor};
}

Value *divideByConstant(Points &At, const Instruction &Pattern,
                        Value *Dividend) {
  IRBuilder<> &B = At.F.B;
  Type *Real = Dividend->getType();
  const APFloat &Divisor = cast<ConstantFP>(Pattern.getOperand(1))->getValue();
  auto [High, Low] = reciprocalOf(Divisor);
  Value *A = B.CreateFreeze(Dividend), *Fits = At.F.IsUsualMode;
  // Only a * low can leave the range, and not for a whole number.
  if (!isa<SIToFPInst, UIToFPInst>(Dividend)) {
    Value *Size = partsOf(B, A).first;
    Type *Word = Size->getType();
    Value *IsLarge = B.CreateICmpUGE(
        B.CreateSub(Size, ConstantInt::get(Word, 1)),
        ConstantInt::get(Word, Ranges(Divisor.getSemantics()).LeastDividend));
    Fits = B.CreateAnd(Fits, B.CreateAndReduce(IsLarge));
  }
  AllocaInst *Quotient = At.F.variable(PoisonValue::get(Real));
  At.F.seldom(
      B.CreateNot(Fits), DivisionOdds,
      [&] {
        B.CreateStore(
            copyOf(B, Pattern, {Dividend, ConstantFP::get(Real, Divisor)}),
            Quotient);
      },
      [&] {
        Value *Own = opaqueCopyOf(B, A);
        B.CreateStore(
            B.CreateFMA(Own, ConstantFP::get(Real, High),
                        B.CreateFMul(Own, ConstantFP::get(Real, Low))),
            Quotient);
      });
  return B.CreateLoad(Real, Quotient);
}

} // namespace

Value *divideByReciprocal(Points &At, const Instruction &Pattern,
                          Value *Dividend, Value *Divisor) {
  // Narrower vectors have no register of their own to pin.
  if (hasShortDivisor(Pattern) && isPowerOf2_32(At.Length) &&
      Dividend->getType()->getPrimitiveSizeInBits() >= 128 &&
      Dividend->getType()->getPrimitiveSizeInBits() <= At.F.Hw.VectorBits)
    return At.once(
        reinterpret_cast<uintptr_t>(&Pattern), Dividend,
        [&](IRBuilder<> &) { return divideByConstant(At, Pattern, Dividend); });
  Ranges R(Pattern.getType()->getFltSemantics());
  // A value that is never used may be poison, and must not decide a branch.
  Value *Shared = At.once(reinterpret_cast<uintptr_t>(&ReciprocalTag), Divisor,
                          [&](IRBuilder<> &B) {
                            return prepare(B, At, B.CreateFreeze(Divisor), R);
                          });
  Divisor = At.widen(Divisor);
  return At.once(
      reinterpret_cast<uintptr_t>(&Pattern), {Dividend, Divisor},
      [&](IRBuilder<> &B) {
        auto Get = [&](Field Which) {
          return B.CreateExtractValue(Shared, Which);
        };
        Type *Real = Dividend->getType();
        auto [Size, OwnSign] = partsOf(B, B.CreateFreeze(Dividend));
        Type *Word = Size->getType();
        // Less one, a zero wraps round and passes for large.
        Value *Fits = B.CreateAnd(
            B.CreateICmpSLE(Size, Get(Limit)),
            B.CreateICmpUGE(B.CreateSub(Size, ConstantInt::get(Word, 1)),
                            ConstantInt::get(Word, R.LeastDividend)));
        Value *A = B.CreateArithmeticFence(
            B.CreateBitCast(
                B.CreateSelect(Fits, Size, Constant::getNullValue(Word)), Real),
            Real);
        Value *Near = B.CreateFMA(A, Get(High), B.CreateFMul(A, Get(Low)));
        Value *Rounded =
            B.CreateFMA(B.CreateFMA(Get(Negated), Near, A), Get(High), Near);
        AllocaInst *Quotient = At.F.variable(
            B.CreateBitCast(B.CreateOr(B.CreateBitCast(Rounded, Word),
                                       B.CreateXor(OwnSign, Get(Sign))),
                            Real));
        At.F.seldom(B.CreateNot(B.CreateAndReduce(Fits)), DivisionOdds, [&] {
          B.CreateStore(copyOf(B, Pattern, {Dividend, Divisor}), Quotient);
        });
        return B.CreateLoad(Real, Quotient);
      });
}

} // namespace facet
