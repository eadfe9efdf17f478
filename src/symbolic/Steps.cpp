// The part of Symbolic for steps and divisors that are known only at run time.
// A quotient of parameters is one more parameter, which the preamble computes:
//
//   for (x = 0; x < n; x += s)   =>   for c < ceil(n / s): x = s * c
//   for (x = n * r; x < n * r + m; x++)   =>   for c < m: x = n * r + c
//   (w * r + g * c) / g          =>   (w / g) * r + c, needing that g divides w

#include "symbolic/Symbolic.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace facet {

Poly Symbolic::floorOf(const Poly &Dividend, const Poly &Divisor,
                       std::set<Need> &Needs) {
  boundParameters(Dividend, Needs);
  boundParameters(Divisor, Needs);
  Needs.insert({Dividend, -LargestParameter, LargestParameter});
  Needs.insert({Divisor, 1, LargestParameter});
  if (Poly Whole = Dividend.quotient(Divisor); Whole * Divisor == Dividend)
    return Whole;
  auto It = Quotients.find({Dividend, Divisor});
  if (It == Quotients.end()) {
    IRBuilder<> B(C.preambleEnd());
    Value *Top = B.CreateFreeze(materialise(Dividend));
    Value *Bottom = B.CreateBinaryIntrinsic(
        Intrinsic::smax, B.CreateFreeze(materialise(Divisor)), B.getInt64(1));
    // For a negative x, the quotient is ~(~x / d).
    Value *Sign = B.CreateAShr(Top, 63);
    Value *Quotient =
        B.CreateXor(B.CreateUDiv(B.CreateXor(Top, Sign), Bottom), Sign);
    It = Quotients.insert({{Dividend, Divisor}, parameter(Quotient)}).first;
  }
  boundParameters(It->second, Needs);
  return It->second;
}

std::optional<Symbolic::Comparison>
Symbolic::steppedComparison(ICmpInst &Compare, bool AsSigned) {
  Loop *L = C.Loops.getLoopFor(Compare.getParent());
  auto EndsLoop = [&](User *U) {
    auto *Branch = dyn_cast<BranchInst>(U);
    return Branch && L->isLoopLatch(Branch->getParent());
  };
  if (!L || !C.MayReshape)
    return std::nullopt;
  // In a test for an empty inner loop, as `i < i + step`, the counters cancel.
  if (none_of(Compare.users(),
              [&](User *U) {
                return L->contains(cast<Instruction>(U)) && EndsLoop(U);
              }) &&
      (formOf(Compare.getOperand(0)).Value -
       formOf(Compare.getOperand(1)).Value)
          .has(Symbol::Counter))
    return std::nullopt;
  std::optional<Form> Left = exact(Compare.getOperand(0), AsSigned),
                      Right = exact(Compare.getOperand(1), AsSigned);
  if (!Left || !Right)
    return std::nullopt;
  // The sides differ by Sign * (Step * Count - Distance).
  Symbol Count = counter(L->getLoopDepth() - 1);
  Poly Gap = Left->Value - Right->Value, Step = Gap.factorOf(Count);
  int Sign =
      Step.substitute([](Symbol) { return Poly(100); }).constant() > 0 ? 1 : -1;
  Step = Step * Sign;
  Poly Distance = Gap.substitute(Count, 0) * -Sign;
  if (Gap.has(Symbol::Atom))
    return std::nullopt;
  Left->addNeeds(*Right);
  if (Step.isConstant()) {
    Left->Value = linearise(Gap, Left->Needs);
    if (!Left->Value.isAffine() || magnitude(Left->Value) > LargestAffine)
      return std::nullopt;
    return Comparison{*Left, Form(), false};
  }
  CmpInst::Predicate Test =
      Sign > 0 ? Compare.getPredicate() : Compare.getSwappedPredicate();
  bool RoundsUp = ICmpInst::isLT(Test) || ICmpInst::isGE(Test);
  // A walk down a column may start anywhere in the first row.
  if (Poly Column = -Distance.termsWith(Symbol::Counter); !Column.isZero()) {
    Distance += Column;
    int64_t First = Distance.constant() + !RoundsUp;
    Distance -= First;
    Column -= First;
    if (Compare.isEquality() || !Column.isAffine() ||
        !(Distance + !RoundsUp).isMultipleOf(Step))
      return std::nullopt;
    boundParameters(Column, Left->Needs);
    Left->Needs.insert({Column, 0});
    Left->Needs.insert({Step - Column, 1});
  }
  // Later stages take a parameter to be a size, so it must not be a negated
  // one.
  int64_t Up = RoundsUp && !Distance.isMultipleOf(Step);
  Poly Limit = floorOf(Distance - Up, Step, Left->Needs) + Up;
  if (Compare.isEquality())
    Left->Needs.insert({Limit * Step - Distance, 0, 0});
  Left->Value = linearise((Poly(Count) - Limit) * Sign, Left->Needs);
  return Comparison{*Left, Form(), false};
}

/// The factor by which a shift multiplies.
Form Symbolic::powerOfTwo(Value *Exponent) {
  auto [It, IsNew] = Powers.try_emplace(Exponent);
  if (IsNew) {
    IRBuilder<> B(C.preambleEnd());
    Value *Places = B.CreateBinaryIntrinsic(
        Intrinsic::umin,
        B.CreateZExtOrTrunc(B.CreateFreeze(Exponent), B.getInt64Ty()),
        B.getInt64(62));
    It->second = parameter(B.CreateShl(B.getInt64(1), Places));
  }
  return {It->second, nullptr, true, true, {{It->second, 1, LargestParameter}}};
}

/// Only where every counter has a factor that could be a multiple of it.
std::optional<Form> Symbolic::divisionByParameter(BinaryOperator &I) {
  bool IsSigned = I.getOpcode() == Instruction::SDiv;
  if ((!IsSigned && I.getOpcode() != Instruction::UDiv) || !C.MayReshape ||
      !C.isInvariant(I.getOperand(1)))
    return std::nullopt;
  std::optional<Form> F = exact(I.getOperand(0), IsSigned),
                      Divisor = exact(I.getOperand(1), IsSigned);
  if (!F || !Divisor || F->Value.has(Symbol::Atom) ||
      Divisor->Value.has(Symbol::Atom))
    return std::nullopt;
  std::map<Poly, Poly> Factors{
      {1, F->Value - F->Value.termsWith(Symbol::Counter)}};
  for (Symbol S : F->Value.symbols())
    if (S.Kind == Symbol::Counter &&
        (Factors[S] = F->Value.factorOf(S)).constant())
      return std::nullopt;
  F->addNeeds(*Divisor);
  F->Value = 0;
  for (const auto &[Times, Factor] : Factors) {
    Poly Quotient = floorOf(Factor, Divisor->Value, F->Needs);
    F->Needs.insert({Quotient * Divisor->Value - Factor, 0, 0});
    F->Value += Quotient * Times;
  }
  return F;
}

} // namespace facet
