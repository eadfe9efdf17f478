#include "lift/Operations.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace facet {

OpClass classOf(const Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::FNeg:
  case Instruction::Freeze:
  case Instruction::BitCast:
    return OpClass::Free;
  case Instruction::FAdd:
  case Instruction::FSub:
    return OpClass::Add;
  case Instruction::FMul:
  case Instruction::Mul:
    return OpClass::Multiply;
  case Instruction::FDiv:
    return OpClass::Divide;
  case Instruction::FRem:
    return OpClass::Call;
  case Instruction::Call:
    break;
  default:
    if (!I.isIntDivRem())
      return OpClass::Simple;
    return isa<Constant>(I.getOperand(1)) ? OpClass::Multiply
                                          : OpClass::IntegerDivide;
  }
  const auto &Call = cast<CallInst>(I);
  switch (Call.getIntrinsicID()) {
  case Intrinsic::fma:
  case Intrinsic::fmuladd:
    return OpClass::MultiplyAdd;
  case Intrinsic::sqrt:
    return OpClass::Divide;
  case Intrinsic::minnum:
  case Intrinsic::maxnum:
  case Intrinsic::minimum:
  case Intrinsic::maximum:
  case Intrinsic::floor:
  case Intrinsic::ceil:
  case Intrinsic::trunc:
  case Intrinsic::rint:
  case Intrinsic::nearbyint:
  case Intrinsic::round:
    return OpClass::Add;
  case Intrinsic::fabs:
  case Intrinsic::copysign:
  case Intrinsic::abs:
  case Intrinsic::smin:
  case Intrinsic::smax:
  case Intrinsic::umin:
  case Intrinsic::umax:
  case Intrinsic::sadd_sat:
  case Intrinsic::ssub_sat:
  case Intrinsic::uadd_sat:
  case Intrinsic::usub_sat:
  case Intrinsic::fshl:
  case Intrinsic::fshr:
  case Intrinsic::bswap:
  case Intrinsic::ctpop:
    return OpClass::Simple;
  default:
    // Of libm, only the square root is exact in every vector unit.
    return Call.mayWriteToMemory() &&
                   is_contained({"sqrt", "sqrtf"},
                                Call.getCalledFunction()->getName())
               ? OpClass::Divide
               : OpClass::Call;
  }
}

} // namespace facet
