// Functions of libm in vectors, to some nine bits more than the result keeps.
//
// glibc rounds a value that is off by a small share of the last place, which
// its sources show. Where the true value is further than that from a tie, it
// must therefore give the nearest real, and so do these formulas. The margins
// below are glibc's error plus theirs, in units of the last place.
//
//   exp x = 2^(k / 16) * exp r            with r = x - k * log 2 / 16
//   log x = e * log 2 - log c + log(1 + r)  with r = c * x / 2^e - 1
//   pow(x, y) = exp(y * log x)
//   sin x = sin a * cos r + cos a * sin r   with a = k * pi / 16, r = x - a
//
// Each r is exact or a pair, and small enough for a short Taylor series. Its
// leading terms are summed in pairs of doubles.

#include "emit/Elementary.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IntrinsicsX86.h"
#include "llvm/IR/Module.h"

#include <cmath>

using namespace llvm;

namespace facet {
namespace {

constexpr double ExpMargin = 0.011 + 0.003, LogMargin = 0.020 + 0.005;
/// glibc's sin and cos add a term below 2^-8 to an entry of a table. It takes
/// four roundings of 2^-62, which count for less in a result of 0.5 or more.
/// Below 0.126, its series is closer still.
constexpr double SineMargin = 0.033 + 0.008, LargeSineMargin = 0.009 + 0.002;
/// What pow adds for each unit of y, which is this file's error in log x, and
/// for each unit of y * log x, which is glibc's.
constexpr double MarginOfExponent = 0x1p-12, MarginOfProduct = 1.5 * 0x1p-15;
/// The same for floats, as shares of the value.
constexpr double FloatMargin = 1.25 * 0x1p-33,
                 FloatMarginOfProduct = 1.84 * 0x1p-33;
/// Of all floats up to MostAngle, none is rounded wrongly past 0.0335 * 2^-23,
/// but for those next to a root where the CPU has no fused multiply-add.
constexpr double FloatSineMargin = 0.035 * 0x1p-23, LeastFloatSine = 0x1p-13;

/// Up to here, exp gives a normal number. Below the least magnitudes, their
/// squares could underflow.
constexpr double MostDouble = 700, MostFloat = 87, MostExponent = 128,
                 LeastMagnitude = 0x1p-64;
/// Up to this angle, two doubles hold enough of pi, for a sine that is at least
/// that share of the angle.
constexpr double MostAngle = 0x1p24, LeastSine = 0x1p-42;

constexpr unsigned Entries = 16, MantissaBits = 52, IndexShift = 48;
/// Added to a real, this leaves the nearest integer in its low bits.
constexpr double Rounder = 0x1.8p52;
/// The bits of 0.703125. From there, 1 lies in the middle of an entry's range.
constexpr uint64_t FirstMantissa = 0x3fe6800000000000;

using Column = std::array<double, Entries>;

APFloat quad(double X) {
  APFloat Wide(X);
  bool Loses = false;
  Wide.convert(APFloat::IEEEquad(), APFloat::rmNearestTiesToEven, &Loses);
  return Wide;
}

double rounded(APFloat X) {
  bool Loses = false;
  X.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &Loses);
  return X.convertToDouble();
}

/// The constants, from series in quadruple precision: the host's libm must not
/// decide any bit.
struct Tables {
  Tables() {
    APFloat LogTwo = logOf(2), Step = LogTwo / quad(Entries);
    std::tie(StepHigh, StepLow) = fine(Step);
    std::tie(LogTwoHigh, LogTwoLow) = coarse(LogTwo);
    for (unsigned J = 0; J < Entries; ++J) {
      APFloat Exact = expOf(Step * quad(J));
      Power[J] = rounded(Exact);
      PowerError[J] = rounded((Exact - quad(Power[J])) / quad(Power[J]));
      // With so few bits, the product with any mantissa, less 1, is exact.
      auto Middle = bit_cast<double>(FirstMantissa +
                                     (uint64_t(2 * J + 1) << (IndexShift - 1)));
      double Grid = Middle < 1 ? 16 : 32;
      Inverse[J] = std::floor(Grid / Middle + 0.41) / Grid;
      std::tie(LogHigh[J], LogLow[J]) = coarse(quad(0) - logOf(Inverse[J]));
    }
    APFloat Angle =
        APFloat(APFloat::IEEEquad(), "3.14159265358979323846264338327950288") /
        quad(Entries);
    std::tie(AngleHigh, AngleLow) = fine(Angle);
    auto SineAt = [&](int J) {
      return fine(sineOf(Angle * quad(std::min(J, int(Entries) - J))));
    };
    for (int J = 0; J < int(Entries); ++J) {
      std::tie(SinHigh[J], SinLow[J]) = SineAt(J);
      std::tie(CosHigh[J], CosLow[J]) = SineAt(int(Entries / 2) - J);
    }
  }

  static APFloat logOf(double X) {
    APFloat Ratio = quad(X - 1) / quad(X + 1), Term = Ratio, Sum = quad(0);
    for (unsigned N = 1; N < 64; N += 2, Term = Term * Ratio * Ratio)
      Sum = Sum + Term / quad(N);
    return Sum + Sum;
  }

  static APFloat expOf(const APFloat &X) {
    APFloat Term = quad(1), Sum = quad(0);
    for (unsigned N = 1; N < 28; Term = Term * X / quad(N++))
      Sum = Sum + Term;
    return Sum;
  }

  static APFloat sineOf(const APFloat &X) {
    APFloat Term = X, Sum = quad(0);
    for (int N = 2; N < 40; Term = Term * X * X / quad(-N * (N + 1)), N += 2)
      Sum = Sum + Term;
    return Sum;
  }

  static std::pair<double, double> fine(const APFloat &X) {
    return {rounded(X), rounded(X - quad(rounded(X)))};
  }

  /// The high part is short enough to be multiplied by any exponent.
  static std::pair<double, double> coarse(const APFloat &X) {
    double High = std::round(rounded(X) * 0x1p42) * 0x1p-42;
    return {High, rounded(X - quad(High))};
  }

  double StepHigh, StepLow, LogTwoHigh, LogTwoLow, AngleHigh, AngleLow;
  Column Power, PowerError, Inverse, LogHigh, LogLow, SinHigh, SinLow, CosHigh,
      CosLow;
};

class Formulas {
public:
  Formulas(IRBuilder<> &B, const Machine &Hw, unsigned Lanes)
      : B(B), Hw(Hw), Lanes(Lanes),
        Real(FixedVectorType::get(B.getDoubleTy(), Lanes)),
        Word(FixedVectorType::get(B.getInt64Ty(), Lanes)) {}

  Approximation exp(Value *X) { return exp({X, nullptr}, leeway(ExpMargin)); }

  Approximation log(Value *X) {
    auto [Result, IsClose] = round(logOf(X), leeway(LogMargin));
    return {Result, nullptr, IsClose};
  }

  Approximation pow(Value *X, Value *Y) {
    Pair Log = normalised(logOf(X));
    Value *High = B.CreateFMul(Y, Log.High), *Size = abs(High);
    Value *Low = fma(Y, Log.Low, fma(Y, Log.High, B.CreateFNeg(High)));
    // This bounds the leeway for margins up to 0.1.
    constexpr double Slope = 2.5;
    Value *Leeway = fma(Size, real(Slope * MarginOfProduct),
                        fma(abs(Y), real(Slope * MarginOfExponent),
                            real(1 + Slope * ExpMargin)));
    Approximation Power = exp({High, Low}, Leeway);
    Power.IsExtreme = B.CreateFCmpOGT(Size, real(MostDouble));
    return Power;
  }

  Approximation expOfFloats(Value *X) {
    return narrowed(shortExp(B.CreateFPExt(X, Real)), real(FloatMargin));
  }

  Approximation powOfFloats(Value *X, Value *Y) {
    Pair Log = logOf(B.CreateFPExt(X, Real));
    Value *Product =
        B.CreateFMul(B.CreateFPExt(Y, Real), B.CreateFAdd(Log.High, Log.Low));
    Value *IsExtreme = B.CreateFCmpOGT(abs(Product), real(MostFloat));
    Product = B.CreateArithmeticFence(
        B.CreateSelect(IsExtreme, real(0), Product), Real);
    Approximation Power = narrowed(
        shortExp(Product),
        fma(abs(Product), real(FloatMarginOfProduct), real(FloatMargin)));
    Power.IsExtreme = IsExtreme;
    return Power;
  }

  Approximation sine(Value *X, bool IsCosine) {
    Value *Size = abs(X);
    Value *Shifted = fma(Size, real(1 / T.AngleHigh), real(Rounder));
    Value *K = B.CreateFSub(Shifted, real(Rounder));
    auto [R, Low] = normalised(
        {fma(K, real(-T.AngleHigh), Size), B.CreateFMul(K, real(-T.AngleLow))});
    Value *Index =
        B.CreateAdd(bitsOf(Shifted), word(IsCosine ? Entries / 2 : 0));
    SmallVector<Value *, 4> Entry =
        lookUp(Index, "sin", {&T.SinHigh, &T.SinLow, &T.CosHigh, &T.CosLow});
    Value *Sin = Entry[0], *Cos = Entry[2];
    // The leading terms are sin a + r * (cos a - sin a * r / 2).
    Value *Half = B.CreateFMul(R, real(-0.5)), *Square = B.CreateFMul(R, R);
    Pair Chord = exactFma(Sin, Half, Cos), Sum = exactFma(Chord.High, R, Sin);
    Value *Fourth = B.CreateFMul(Square, Square);
    auto From = [&](unsigned First, unsigned Last) {
      return series(Square, Fourth, First / 2, Last / 2,
                    [&](unsigned N) { return ofSine(2 * N + First % 2); });
    };
    Value *Curve = fma(Cos, fma(R, From(3, 11), B.CreateFMul(Low, real(-0.5))),
                       fma(B.CreateFMul(Sin, Square), From(4, 10),
                           B.CreateFMul(Entry[1], real(-0.5))));
    Value *Rest = fma(R, B.CreateFAdd(Chord.Low, Entry[3]),
                      fma(Low, fma(Sin, Half, Chord.High), Entry[1]));
    // This is further above 0.5 than the other terms can take away.
    Value *IsLarge = B.CreateFCmpOGT(abs(Sum.High), real(0.501));
    auto [Result, IsClose] = round(
        {Sum.High, fma(Square, Curve, B.CreateFAdd(Rest, Sum.Low))},
        B.CreateSelect(IsLarge, leeway(LargeSineMargin), leeway(SineMargin)));
    return {turned(Result, B.CreateLShr(Index, Log2_32(Entries)),
                   IsCosine ? nullptr : X),
            nullptr,
            B.CreateOr(IsClose,
                       B.CreateFCmpOLT(abs(Result),
                                       B.CreateFMul(Size, real(LeastSine))))};
  }

  /// This needs no table: half turns are taken out, and a series does the rest.
  Approximation sineOfFloats(Value *Narrow, bool IsCosine) {
    Value *X = B.CreateFPExt(Narrow, Real), *Size = abs(X);
    Value *Turns = real(1 / (Entries * T.AngleHigh));
    Value *Shifted =
        IsCosine ? B.CreateFAdd(fma(Size, Turns, real(0.5)), real(Rounder))
                 : fma(Size, Turns, real(Rounder));
    Value *K = B.CreateFSub(Shifted, real(Rounder));
    if (IsCosine)
      K = B.CreateFSub(K, real(0.5));
    Value *R = fma(K, real(-(Entries * T.AngleLow)),
                   fma(K, real(-(Entries * T.AngleHigh)), Size));
    Value *Square = B.CreateFMul(R, R);
    Value *Sine =
        B.CreateFMul(R, series(Square, B.CreateFMul(Square, Square), 0, 7,
                               [](unsigned N) { return ofSine(2 * N + 1); }));
    Approximation Near =
        narrowed(turned(Sine, bitsOf(Shifted), IsCosine ? nullptr : X),
                 real(FloatSineMargin));
    Near.IsClose = B.CreateOr(
        Near.IsClose, B.CreateAnd(B.CreateFCmpOLT(abs(R), real(LeastFloatSine)),
                                  B.CreateFCmpONE(R, Size)));
    return Near;
  }

private:
  /// A number as the sum of two doubles.
  struct Pair {
    Value *High, *Low;
  };

  Value *real(double X) const { return ConstantFP::get(Real, X); }
  Value *word(uint64_t X) const { return ConstantInt::get(Word, X); }
  Value *bitsOf(Value *X) { return B.CreateBitCast(X, Word); }
  Value *fma(Value *X, Value *Y, Value *Z) { return B.CreateFMA(X, Y, Z); }
  Value *abs(Value *X) { return B.CreateUnaryIntrinsic(Intrinsic::fabs, X); }

  Pair normalised(Pair X) {
    Value *Sum = B.CreateFAdd(X.High, X.Low);
    return {Sum, B.CreateFAdd(B.CreateFSub(X.High, Sum), X.Low)};
  }

  /// x * y + z, for a product much smaller than z.
  Pair exactFma(Value *X, Value *Y, Value *Z) {
    Value *Sum = fma(X, Y, Z);
    return {Sum, fma(X, Y, B.CreateFSub(Z, Sum))};
  }

  /// The factor that takes a rounding error past a tie, if it is within the
  /// margin of one.
  Value *leeway(double Margin) const { return real(0.5 / (0.5 - Margin)); }

  std::pair<Value *, Value *> round(Pair X, Value *Leeway) {
    auto [Nearest, Error] = normalised(X);
    return {Nearest, B.CreateFCmpUNE(fma(Error, Leeway, Nearest), Nearest)};
  }

  Approximation narrowed(Value *X, Value *Share) {
    Type *Float = Real->getWithNewType(B.getFloatTy());
    Value *Above = B.CreateFPTrunc(fma(X, Share, X), Float);
    Value *Below = B.CreateFPTrunc(fma(X, B.CreateFNeg(Share), X), Float);
    return {Above, nullptr, B.CreateFCmpUNE(Above, Below)};
  }

  /// The sum of Factor(n) * x^(n - First), with the even and the odd terms in
  /// chains of their own.
  Value *series(Value *X, Value *Square, unsigned First, unsigned Last,
                function_ref<double(unsigned)> Factor) {
    Value *Chains[2] = {};
    for (unsigned N = Last + 1; N-- > First;) {
      Value *&Sum = Chains[(N - First) % 2];
      Sum = Sum ? fma(Sum, Square, real(Factor(N))) : real(Factor(N));
    }
    return fma(Chains[1], X, Chains[0]);
  }

  static double ofExp(unsigned N) {
    double Factorial = 1;
    while (N)
      Factorial *= N--;
    return 1 / Factorial;
  }

  /// The factor of x^N in the series of the sine or the cosine.
  static double ofSine(unsigned N) { return N & 2 ? -ofExp(N) : ofExp(N); }

  /// Changes the sign for an odd number of half turns, and for a negative
  /// angle if one is given.
  Value *turned(Value *X, Value *HalfTurns, Value *Angle) {
    Value *Sign = B.CreateShl(HalfTurns, 63);
    if (Angle)
      Sign = B.CreateXor(Sign, B.CreateAnd(bitsOf(Angle), 1ULL << 63));
    return B.CreateBitCast(B.CreateXor(bitsOf(X), Sign), Real);
  }

  /// The entry of each column that the index's low bits name.
  SmallVector<Value *, 4> lookUp(Value *Index, StringRef Function,
                                 ArrayRef<const Column *> Columns) {
    constexpr unsigned Half = Entries / 2;
    SmallVector<Value *, 4> Found;
    if (Hw.VectorBits == 512 && Lanes % Half == 0) {
      for (const Column *C : Columns) {
        auto Part = [&](unsigned First) {
          return ConstantDataVector::get(B.getContext(),
                                         ArrayRef(*C).slice(First, Half));
        };
        SmallVector<Value *> Pieces;
        for (unsigned First = 0; First < Lanes; First += Half)
          Pieces.push_back(B.CreateIntrinsic(
              Intrinsic::x86_avx512_vpermi2var_pd_512,
              {Part(0),
               B.CreateShuffleVector(Index,
                                     createSequentialMask(First, Half, 0)),
               Part(Half)}));
        Found.push_back(joined(B, Pieces));
      }
      return Found;
    }
    // Gathers are slow on many CPUs, so each lane loads its row.
    unsigned Width = std::bit_ceil(Columns.size());
    std::vector<double> Cells(size_t(Entries) * Width);
    for (auto [N, C] : enumerate(Columns))
      for (unsigned J = 0; J < Entries; ++J)
        Cells[size_t(J) * Width + N] = (*C)[J];
    Constant *Contents = ConstantDataArray::get(B.getContext(), Cells);
    Module &M = *B.GetInsertBlock()->getModule();
    std::string Name = "facet.libm.table." + Function.str();
    Value *Table = M.getOrInsertGlobal(Name, Contents->getType(), [&] {
      auto *New =
          new GlobalVariable(M, Contents->getType(), true,
                             GlobalValue::PrivateLinkage, Contents, Name);
      New->setAlignment(Align(CacheLine));
      return New;
    });
    Value *Offsets = B.CreateMul(B.CreateAnd(Index, Entries - 1),
                                 word(Width * sizeof(double)));
    SmallVector<Value *> Rows;
    for (unsigned N = 0; N < Lanes; ++N)
      Rows.push_back(B.CreateLoad(
          FixedVectorType::get(B.getDoubleTy(), Width),
          B.CreatePtrAdd(Table, B.CreateExtractElement(Offsets, N))));
    Value *All = joined(B, Rows);
    for (unsigned N = 0; N < Columns.size(); ++N)
      Found.push_back(
          B.CreateShuffleVector(All, createStrideMask(N, Width, Lanes)));
    return Found;
  }

  /// Adds to the exponent.
  Value *scaled(Value *X, Value *Exponent) {
    return B.CreateBitCast(
        B.CreateAdd(bitsOf(X), B.CreateShl(Exponent, MantissaBits)), Real);
  }

  Approximation exp(Pair X, Value *Leeway) {
    Value *Shifted = fma(X.High, real(1 / T.StepHigh), real(Rounder));
    Value *K = B.CreateFSub(Shifted, real(Rounder));
    SmallVector<Value *, 4> Entry =
        lookUp(bitsOf(Shifted), "exp", {&T.Power, &T.PowerError});
    Value *R = fma(K, real(-T.StepHigh), X.High), *Square = B.CreateFMul(R, R);
    Value *Rest = fma(K, real(-T.StepLow),
                      X.Low ? B.CreateFAdd(X.Low, Entry[1]) : Entry[1]);
    Value *Curve = B.CreateFMul(Square, series(R, Square, 2, 8, ofExp));
    Value *Tail = fma(Curve, B.CreateFAdd(Rest, real(1)), fma(Rest, R, Rest));
    Pair Sum = exactFma(Entry[0], R, Entry[0]);
    auto [Result, IsClose] =
        round({Sum.High, fma(Entry[0], Tail, Sum.Low)}, Leeway);
    return {scaled(Result, B.CreateLShr(bitsOf(Shifted), Log2_32(Entries))),
            nullptr, IsClose};
  }

  /// To 36 bits.
  Value *shortExp(Value *X) {
    Value *Shifted = fma(X, real(1 / (Entries * T.StepHigh)), real(Rounder));
    Value *R = fma(B.CreateFSub(Shifted, real(Rounder)),
                   real(-(Entries * T.StepHigh)), X);
    return scaled(series(R, B.CreateFMul(R, R), 0, 9, ofExp), bitsOf(Shifted));
  }

  Pair logOf(Value *X) {
    constexpr uint64_t Bias = 1024, Mantissa = (1ULL << MantissaBits) - 1;
    Value *Offset =
        B.CreateAdd(bitsOf(X), word((Bias << MantissaBits) - FirstMantissa));
    SmallVector<Value *, 4> Entry =
        lookUp(B.CreateLShr(Offset, IndexShift), "log",
               {&T.Inverse, &T.LogHigh, &T.LogLow});
    Value *Exponent = B.CreateFSub(
        B.CreateBitCast(B.CreateOr(B.CreateLShr(Offset, MantissaBits),
                                   bitsOf(real(Rounder))),
                        Real),
        real(Rounder + Bias));
    Value *Scaled = B.CreateBitCast(
        B.CreateAdd(B.CreateAnd(Offset, Mantissa), word(FirstMantissa)), Real);
    Value *R = fma(Scaled, Entry[0], real(-1)), *Square = B.CreateFMul(R, R);
    Pair Linear = normalised({fma(Exponent, real(T.LogTwoHigh), Entry[1]), R});
    Pair Sum = exactFma(B.CreateFMul(R, real(-0.5)), R, Linear.High);
    Value *Rest = B.CreateFAdd(
        B.CreateFAdd(fma(Exponent, real(T.LogTwoLow), Entry[2]), Linear.Low),
        Sum.Low);
    Value *Curve = series(R, Square, 3, 14,
                          [](unsigned N) { return (N % 2 ? 1.0 : -1.0) / N; });
    return {Sum.High, fma(B.CreateFMul(Square, R), Curve, Rest)};
  }

  static const Tables &tables() {
    static const Tables Once;
    return Once;
  }

  IRBuilder<> &B;
  const Machine &Hw;
  unsigned Lanes;
  Type *Real, *Word;
  const Tables &T = tables();
};

} // namespace

Value *joined(IRBuilder<> &B, ArrayRef<Value *> Vectors) {
  return Vectors.size() == 1 ? Vectors[0] : concatenateVectors(B, Vectors);
}

Value *isInDomain(IRBuilder<> &B, Elementary Which,
                  ArrayRef<Value *> Operands) {
  // Integers, as a comparison of reals raises a flag on a NaN.
  Type *Real = Operands[0]->getType();
  unsigned Width = Real->getScalarSizeInBits();
  Type *Word = Real->getWithNewType(B.getIntNTy(Width));
  auto Between = [&](Value *Bits, Constant *Least, Constant *Most) {
    Value *First = B.CreateBitCast(Least, Word);
    return B.CreateICmpULE(B.CreateSub(Bits, First),
                           B.CreateSub(B.CreateBitCast(Most, Word), First));
  };
  auto IsModest = [&](Value *X, double Most) {
    Value *Size =
        B.CreateAnd(B.CreateBitCast(X, Word), APInt::getSignedMaxValue(Width));
    Constant *Limit = ConstantFP::get(Real, Most);
    // Floats are worked on as doubles, but a tiny sine would be no normal one.
    return Width == 32 && Which != Elementary::Sin
               ? B.CreateICmpULE(Size, B.CreateBitCast(Limit, Word))
               : B.CreateOr(B.CreateIsNull(Size),
                            Between(Size, ConstantFP::get(Real, LeastMagnitude),
                                    Limit));
  };
  if (Which == Elementary::Exp)
    return IsModest(Operands[0], Width == 32 ? MostFloat : MostDouble);
  if (Which == Elementary::Sin || Which == Elementary::Cos)
    return IsModest(Operands[0], MostAngle);
  const fltSemantics &Format = Real->getScalarType()->getFltSemantics();
  Value *IsPositive =
      Between(B.CreateBitCast(Operands[0], Word),
              ConstantFP::get(Real, APFloat::getSmallestNormalized(Format)),
              ConstantFP::get(Real, APFloat::getLargest(Format)));
  return Which == Elementary::Log
             ? IsPositive
             : B.CreateAnd(IsPositive, IsModest(Operands[1], MostExponent));
}

Approximation approximate(IRBuilder<> &B, const Machine &Hw, Elementary Which,
                          ArrayRef<Value *> X) {
  auto *Vector = cast<FixedVectorType>(X[0]->getType());
  Formulas With(B, Hw, Vector->getNumElements());
  bool IsFloat = Vector->getElementType()->isFloatTy();
  if (Which == Elementary::Log)
    return With.log(X[0]);
  if (bool IsCosine = Which == Elementary::Cos;
      IsCosine || Which == Elementary::Sin)
    return IsFloat ? With.sineOfFloats(X[0], IsCosine)
                   : With.sine(X[0], IsCosine);
  if (Which == Elementary::Exp)
    return IsFloat ? With.expOfFloats(X[0]) : With.exp(X[0]);
  return IsFloat ? With.powOfFloats(X[0], X[1]) : With.pow(X[0], X[1]);
}

} // namespace facet
