#include "detect/Operations.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace facet {
namespace {

constexpr const char *LoneMark = "facet-lone";

bool mayHaveTwin(const User *U, Intrinsic::ID Id) {
  const auto *Call = dyn_cast<IntrinsicInst>(U);
  return Call && Call->getIntrinsicID() == Id &&
         Call->getType()->isDoubleTy() && !Call->hasFnAttr(LoneMark);
}
bool isSin(const User *U) { return mayHaveTwin(U, Intrinsic::sin); }
bool isCos(const User *U) { return mayHaveTwin(U, Intrinsic::cos); }

} // namespace

bool isAlarm(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == AlarmName;
}

User::op_range operandsOf(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  return Call && !Call->isIndirectCall() ? Call->args() : I.operands();
}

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
  if (Call.hasFnAttr(LoopMark))
    return OpClass::Loop;
  if (isAlarm(I))
    return OpClass::Simple;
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
  case Intrinsic::fptosi_sat:
    return OpClass::Add;
  case Intrinsic::arithmetic_fence:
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
    return Call.mayWriteToMemory() && Call.getCalledFunction() &&
                   Call.getCalledFunction()->isDeclaration() &&
                   is_contained({"sqrt", "sqrtf"},
                                Call.getCalledFunction()->getName())
               ? OpClass::Divide
               : OpClass::Call;
  }
}

bool hasShortDivisor(const Instruction &I) {
  constexpr int Digits = 12;
  const auto *Divisor = I.getOpcode() == Instruction::FDiv
                            ? dyn_cast<ConstantFP>(I.getOperand(1))
                            : nullptr;
  if (!Divisor || !Divisor->getValue().isNormal())
    return false;
  const APFloat &B = Divisor->getValue();
  int Exponent = ilogb(B);
  return Exponent >= 0 && Exponent < Digits && !B.getExactInverse(nullptr) &&
         scalbn(B, Digits - 1 - Exponent, APFloat::rmTowardZero).isInteger();
}

std::optional<Elementary> elementaryOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  bool IsFloat = I.getType()->isFloatTy();
  if (!Callee || !Callee->isDeclaration() || Call->isNoBuiltin() ||
      !(IsFloat || I.getType()->isDoubleTy()) ||
      any_of(Call->args(),
             [&](Value *V) { return V->getType() != I.getType(); }))
    return std::nullopt;
  // The back end may take roots instead, and the program then needs no libm.
  if (Call->hasApproxFunc() && any_of(Call->args(), IsaPred<Constant>))
    return std::nullopt;
  for (auto [Which, Id] : {std::pair(Elementary::Exp, Intrinsic::exp),
                           std::pair(Elementary::Log, Intrinsic::log),
                           std::pair(Elementary::Pow, Intrinsic::pow),
                           std::pair(Elementary::Sin, Intrinsic::sin),
                           std::pair(Elementary::Cos, Intrinsic::cos)}) {
    std::string Name = nameOf(Which) + std::string(IsFloat, 'f');
    // The error of glibc's logf leaves most of its results in doubt.
    const GlobalValue *Own = I.getModule()->getNamedValue(Name);
    if ((Callee->getIntrinsicID() == Id || Callee == Own) && Name != "logf" &&
        (!Own || (isa<Function>(Own) && Own->isDeclaration())) &&
        Call->arg_size() == 1U + (Which == Elementary::Pow))
      return Which;
  }
  return std::nullopt;
}

std::optional<unsigned> partOfSincos(const Instruction &I) {
  if (!(isSin(&I) || isCos(&I)) || isa<Constant>(I.getOperand(0)))
    return std::nullopt;
  auto Users = I.getOperand(0)->users();
  return any_of(Users, isSin) && any_of(Users, isCos)
             ? std::optional<unsigned>(isCos(&I))
             : std::nullopt;
}

void markLoneAngle(Instruction &I) {
  if ((isSin(&I) || isCos(&I)) && !partOfSincos(I))
    cast<CallInst>(I).addFnAttr(Attribute::get(I.getContext(), LoneMark));
}

bool mayRaise(const Instruction &I) {
  // Fast math gives up the exceptions.
  if (isa<FPMathOperator>(I) && I.hasNoNaNs() && !isa<CallInst>(I))
    return false;
  if (const auto *Compare = dyn_cast<FCmpInst>(&I))
    return !Compare->isCommutative();
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return classOf(I) == OpClass::Call ||
           Call->getIntrinsicID() == Intrinsic::fptosi_sat ||
           (classOf(I) != OpClass::Simple &&
            !(isa<FPMathOperator>(I) && I.hasNoNaNs()) &&
            isa<FPMathOperator>(Call));
  return isa<FPToSIInst, FPToUIInst, FPTruncInst>(I) ||
         (isa<BinaryOperator>(I) && isa<FPMathOperator>(I));
}

RecurKind reductionOf(const Instruction &I) {
  if (isa<FPMathOperator>(I) && !I.hasAllowReassoc())
    return RecurKind::None;
  switch (I.getOpcode()) {
  case Instruction::Add:
    return RecurKind::Add;
  case Instruction::Mul:
    return RecurKind::Mul;
  case Instruction::And:
    return RecurKind::And;
  case Instruction::Or:
    return RecurKind::Or;
  case Instruction::Xor:
    return RecurKind::Xor;
  case Instruction::FAdd:
    return RecurKind::FAdd;
  case Instruction::FMul:
    return RecurKind::FMul;
  default:
    break;
  }
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  // Which zero or NaN wins depends on the order.
  if (!Call ||
      (isa<FPMathOperator>(I) && !(I.hasNoNaNs() && I.hasNoSignedZeros())))
    return RecurKind::None;
  switch (Call->getIntrinsicID()) {
  case Intrinsic::smin:
    return RecurKind::SMin;
  case Intrinsic::smax:
    return RecurKind::SMax;
  case Intrinsic::umin:
    return RecurKind::UMin;
  case Intrinsic::umax:
    return RecurKind::UMax;
  case Intrinsic::minnum:
    return RecurKind::FMin;
  case Intrinsic::maxnum:
    return RecurKind::FMax;
  default:
    return RecurKind::None;
  }
}

} // namespace facet
