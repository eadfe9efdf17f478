// No vector unit divides integers. But a divisor that the lanes share gives a
// multiplier, by Granlund and Montgomery's method for unsigned numbers:
//
//   l = ceil(log2(d));  m = floor(2^32 * (2^l - d) / d) + 1
//   t = (m * n) >> 32
//   n / d = (t + ((n - t) >> min(l, 1))) >> max(l - 1, 0)
//
// Signed numbers go through it as magnitudes.

#include "emit/Multipliers.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned Bits = 32;
const char Tags[5] = {};

Value *magnitudeOf(IRBuilder<> &B, Value *V, bool IsSigned) {
  V = B.CreateIntCast(V, V->getType()->getWithNewBitWidth(Bits), IsSigned);
  return IsSigned ? B.CreateBinaryIntrinsic(Intrinsic::abs, V, B.getFalse())
                  : V;
}

} // namespace

Value *divideByMultiplier(Points &At, const Instruction &Pattern,
                          Value *Dividend, Value *Divisor) {
  bool IsSigned =
      is_contained({Instruction::SDiv, Instruction::SRem}, Pattern.getOpcode());
  // Each part is computed once, and before the loops if it can be.
  auto Once = [&](unsigned Part, Value *Of,
                  function_ref<Value *(IRBuilder<> &)> Emit) {
    return At.once(reinterpret_cast<uintptr_t>(&Tags[Part]), Of, Emit);
  };
  // Where the source does not divide, the divisor may be anything.
  Value *Size = Once(IsSigned, Divisor, [&](IRBuilder<> &B) {
    return B.CreateBinaryIntrinsic(
        Intrinsic::umax, magnitudeOf(B, B.CreateFreeze(Divisor), IsSigned),
        B.getInt32(1));
  });
  Value *Places = Once(2, Size, [&](IRBuilder<> &B) {
    return B.CreateSub(B.getInt32(Bits),
                       B.CreateBinaryIntrinsic(Intrinsic::ctlz,
                                               B.CreateSub(Size, B.getInt32(1)),
                                               B.getFalse()));
  });
  Value *Multiplier = At.widen(Once(3, Size, [&](IRBuilder<> &B) {
    Value *Long = B.CreateZExt(Size, B.getInt64Ty()),
          *Power =
              B.CreateShl(B.getInt64(1), B.CreateZExt(Places, B.getInt64Ty()));
    return B.CreateTrunc(
        B.CreateAdd(
            B.CreateUDiv(B.CreateShl(B.CreateSub(Power, Long), Bits), Long),
            B.getInt64(1)),
        B.getInt32Ty());
  }));
  Value *First = Once(4, Places, [&](IRBuilder<> &B) {
    return B.CreateBinaryIntrinsic(Intrinsic::umin, Places, B.getInt32(1));
  });
  Value *Wide = At.widen(Divisor), *Early = At.widen(First),
        *All = At.widen(Places);
  return At.once(
      reinterpret_cast<uintptr_t>(&Pattern), {Dividend, Divisor},
      [&](IRBuilder<> &B) {
        Value *Own = B.CreateFreeze(Dividend),
              *N = magnitudeOf(B, Own, IsSigned);
        Type *Long = N->getType()->getExtendedType();
        Value *High = B.CreateTrunc(
            B.CreateLShr(B.CreateMul(B.CreateZExt(N, Long),
                                     B.CreateZExt(Multiplier, Long)),
                         Bits),
            N->getType());
        Value *Quotient = B.CreateTrunc(
            B.CreateLShr(
                B.CreateAdd(High, B.CreateLShr(B.CreateSub(N, High), Early)),
                B.CreateSub(All, Early)),
            Own->getType());
        if (IsSigned)
          Quotient = B.CreateSelect(B.CreateIsNeg(B.CreateXor(Own, Wide)),
                                    B.CreateNeg(Quotient), Quotient);
        return is_contained({Instruction::SDiv, Instruction::UDiv},
                            Pattern.getOpcode())
                   ? Quotient
                   : B.CreateSub(Own, B.CreateMul(Quotient, Wide));
      });
}

} // namespace facet
