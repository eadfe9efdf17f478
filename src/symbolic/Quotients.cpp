// The part of Symbolic for divisions by constants, and for the shifts and masks
// that LLVM makes of them and of casts.

#include "symbolic/Symbolic.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// Larger divisors are slow in isl, and are masks rather than subscripts.
constexpr int64_t LargestDivisor = 1 << 16;

/// The low bits that are zero whatever the symbols' values.
uint64_t zeroBitsOf(const Poly &P) {
  uint64_t Step = (P - P.constant()).content();
  return ~uint64_t(P.constant()) & ((Step & -Step) - 1);
}

} // namespace

/// The form of which V is 2^Count times, if V's low bits are plainly zero.
std::optional<Form> Symbolic::highBits(Value *V, unsigned Count) {
  Value *X = nullptr;
  const APInt *N = nullptr;
  auto Times = [&](const APInt &Factor) -> std::optional<Form> {
    Form F = formOf(X);
    std::optional<Poly> Result = product(F.Value, Factor.getSExtValue());
    return Result ? std::optional(Form{.Value = *Result, .Needs = F.Needs})
                  : std::nullopt;
  };
  if (match(V, m_Shl(m_Value(X), m_APInt(N))) && N->uge(Count) &&
      N->ult(N->getBitWidth()))
    return Times(APInt::getOneBitSet(64, N->getZExtValue() - Count));
  // A size in bytes, shifted on its way to a count of elements.
  if (match(V, m_Shl(m_Value(X), m_APInt(N))) && N->ult(Count) &&
      N->ugt(Count - 8)) {
    Form F = formOf(X);
    int64_t Unit = int64_t(1) << (Count - N->getZExtValue());
    if (!F.Value.isZero() && F.Value.content() % Unit == 0)
      return Form{.Value = F.Value.exactQuotient(Unit), .Needs = F.Needs};
  }
  if (match(V, m_Mul(m_Value(X), m_APInt(N))) && N->countr_zero() >= Count)
    return Times(N->ashr(Count));
  std::optional<Form> F;
  if (match(V, m_AddLike(m_Value(X), m_APInt(N))) &&
      N->countr_zero() >= Count && (F = highBits(X, Count)))
    F->Value += N->ashr(Count).getSExtValue();
  else if (match(V, m_Sub(m_APInt(N), m_Value(X))) &&
           N->countr_zero() >= Count && (F = highBits(X, Count)))
    F->Value = N->ashr(Count).getSExtValue() - F->Value;
  return F;
}

/// LLVM writes a cast through a narrower type as two shifts.
std::optional<Form> Symbolic::narrowing(BinaryOperator &I) {
  const APInt *Count = nullptr;
  if (!match(&I, m_AShr(m_Value(), m_APInt(Count))) || Count->ult(16) ||
      Count->uge(bitsOf(&I) - 1))
    return std::nullopt;
  std::optional<Form> F = highBits(I.getOperand(0), Count->getZExtValue());
  if (!F || hasAtom(F->Value, Atom::Data))
    return std::nullopt;
  unsigned Kept = bitsOf(&I) - Count->getZExtValue();
  wrapFactors(F->Value, Kept);
  boundParameters(F->Value, F->Needs);
  F->Needs.insert({F->Value, minIntN(Kept), maxIntN(Kept)});
  F->IsSigned = true;
  return F;
}

/// Whether an invariant is only a cast through 32 bits, or a count of elements
/// that come whole. A mask on a word that has been passed or loaded may pick a
/// field of a structure instead.
bool Symbolic::keepsMeaning(BinaryOperator &I) {
  const APInt *N = nullptr;
  if (match(&I, m_Shr(m_Value(), m_APInt(N)))) {
    Poly Bytes = formOf(I.getOperand(0)).Value;
    return N->ult(8) && !Bytes.isConstant() &&
           Bytes.content() % (1 << N->getZExtValue()) == 0;
  }
  return match(&I, m_And(m_Value(), m_APInt(N))) && bitsOf(&I) == 64 &&
         (*N == UINT32_MAX || *N == INT32_MAX) &&
         all_of(formOf(I.getOperand(0)).Value.symbols(), [&](Symbol S) {
           if (S.Kind != Symbol::Param)
             return false;
           Value *Own = Parameters[S.Index];
           if (Value *Passed = isa<Argument>(Own) ? C.originalOf(Own) : nullptr)
             Own = Passed;
           return bitsOf(Own) <= 32 || isa<ZExtInst, PHINode>(Own) ||
                  // A container's size.
                  match(Own,
                        m_CombineOr(
                            m_Shr(m_Sub(m_Value(), m_Value()), m_Value()),
                            m_SDiv(m_Sub(m_Value(), m_Value()), m_Value())));
         });
}

std::optional<Form> Symbolic::division(BinaryOperator &I) {
  auto *Number = dyn_cast<ConstantInt>(I.getOperand(1));
  if (C.isInvariant(&I) && !(C.MayReshape && keepsMeaning(I)))
    return C.MayReshape ? narrowing(I) : std::nullopt;
  if (!Number)
    return match(&I, m_IRem(m_Value(), m_Value())) ? wrap(I)
                                                   : divisionByParameter(I);
  if (std::optional<Form> F = narrowing(I))
    return F;
  if (std::optional<Form> F = wrap(I))
    return F;
  const APInt &N = Number->getValue();
  int64_t Divisor = N.getSExtValue();
  Atom::Kinds Kind = Atom::Floor;
  bool IsSigned = true;
  switch (I.getOpcode()) {
  case Instruction::LShr:
    IsSigned = false;
    [[fallthrough]];
  case Instruction::AShr:
    Divisor = N.ult(31) ? int64_t(1) << Divisor : 0;
    break;
  case Instruction::UDiv:
    IsSigned = false;
    break;
  case Instruction::SDiv:
    Kind = Atom::Trunc;
    break;
  case Instruction::URem:
    Kind = Atom::Mod;
    IsSigned = false;
    break;
  case Instruction::SRem:
    Kind = Atom::Rem;
    break;
  case Instruction::And:
    // A cast through 32 bits. Its mask lacks low bits that are zero anyway.
    if (unsigned Kept = N.getActiveBits();
        is_contained({31U, 32U}, Kept) && Kept < bitsOf(&I) + N.isMask()) {
      Form F = formOf(I.getOperand(0));
      wrapFactors(F.Value, Kept);
      uint64_t Lacks = ~N.getZExtValue() & maxUIntN(Kept);
      if (Lacks & ~zeroBitsOf(F.Value))
        return std::nullopt;
      F.Needs.insert({F.Value, 0, int64_t(maxUIntN(Kept))});
      F.IsSigned = F.IsUnsigned = true;
      return hasAtom(F.Value, Atom::Data) ? std::nullopt : std::optional(F);
    }
    Kind = N.isMask() ? Atom::Mod : Atom::RoundDown;
    Divisor = N.ult(LargestDivisor) && N.isMask()             ? Divisor + 1
              : N.isNegatedPowerOf2() && Divisor != INT64_MIN ? -Divisor
                                                              : 0;
    break;
  case Instruction::Xor: { // The other parity.
    Form F = formOf(I.getOperand(0));
    if (!N.isOne() || !match(I.getOperand(0), m_And(m_Value(), m_One())))
      return std::nullopt;
    F.Value = 1 - F.Value;
    return F;
  }
  default:
    return std::nullopt;
  }
  if (Divisor >= 1 && (Kind == Atom::Floor || Kind == Atom::Trunc))
    if (std::optional<Form> F = exactDivision(I, Divisor))
      return F;
  if (Divisor < 1 || Divisor > LargestDivisor)
    return std::nullopt;
  std::optional<Form> Left = affine(I.getOperand(0), IsSigned);
  if (!Left)
    return std::nullopt;
  Form F = makeAtom({Kind, &I, IsSigned, Left->Value, Divisor}, Left->Needs);
  if (Kind == Atom::Mod || (!IsSigned && Divisor > 1))
    F.IsSigned = F.IsUnsigned = true;
  return F;
}

Symbol Symbolic::inElements(Symbol Stride, int64_t Bytes) {
  auto It = Derived.find({{Stride}, Bytes});
  if (It == Derived.end()) {
    IRBuilder<> B(C.preambleEnd());
    Value *Own = Parameters[Stride.Index];
    Value *Quotient = B.CreateAShr(
        B.CreateIntCast(Own, B.getInt64Ty(), bitsOf(Own) > 1), Log2_64(Bytes));
    It = Derived.insert({{{Stride}, Bytes}, parameter(Quotient)}).first;
  }
  return It->second;
}

/// Divides term by term. A byte stride that multiplies a counter is assumed to
/// be a multiple of the divisor, as those in Fortran's descriptors are.
std::optional<Form> Symbolic::exactDivision(BinaryOperator &I,
                                            int64_t Divisor) {
  std::optional<Form> F =
      exact(I.getOperand(0), I.getOpcode() == Instruction::AShr ||
                                 I.getOpcode() == Instruction::SDiv);
  if (!F)
    return std::nullopt;
  if (F->Value.content() % Divisor) {
    auto IsStride = [&](Symbol S) {
      return S.Kind == Symbol::Param && !F->Value.isAffine() &&
             F->Value.factorOf(S) * S == F->Value;
    };
    std::vector<Symbol> Symbols = F->Value.symbols();
    auto Stride = find_if(Symbols, IsStride);
    if (Stride == Symbols.end() || I.getOpcode() != Instruction::AShr)
      return std::nullopt;
    Poly Whole = Poly(inElements(*Stride, Divisor)) * Divisor;
    F->Needs.insert({Poly(*Stride) - Whole, 0, 0});
    F->Value = F->Value.substitute(*Stride, Whole);
  }
  F->Value = F->Value.exactQuotient(Divisor);
  return F;
}

} // namespace facet
