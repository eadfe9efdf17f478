// The part of Symbolic for periodic edges. A counter that runs once round its
// period passes few multiples of it, so a remainder has few affine cases:
//
//   (i + 1) % n   =>   i + 1 < n ? i + 1 : i + 1 - n
//
// The same goes for a mask, where n is a power of two. The guard checks that
// the dividend lies between -n and 3n.

#include "symbolic/Symbolic.h"

#include "llvm/ADT/ScopeExit.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {
namespace {

/// Whether it is a cell or two from a counter that starts at a parameter, as it
/// does in a thread's share of a grid.
bool isNeighbourInShare(const Poly &Dividend, const Poly &Period) {
  constexpr int64_t FurthestNeighbour = 4;
  return Dividend.termsWith(Symbol::Counter).terms().size() == 1 &&
         any_of(ArrayRef{Dividend, Dividend - Period}, [&](const Poly &P) {
           Poly Start = P - P.termsWith(Symbol::Counter) - P.constant();
           return Start.terms().size() == 1 && Start.degree() == 1 &&
                  !Period.has(Start.symbols()[0]) &&
                  std::abs(P.constant()) <= FurthestNeighbour &&
                  (P.constant() || P != Dividend);
         });
}

} // namespace

std::vector<Poly> Symbolic::lastCountsOf(Instruction &I, unsigned Depth) {
  Loop *L = C.Loops.getLoopFor(I.getParent());
  while (L && L->getLoopDepth() > Depth + 1)
    L = L->getParentLoop();
  SmallVector<BasicBlock *> Exiting;
  if (L)
    L->getExitingBlocks(Exiting);
  std::vector<Poly> Counts;
  for (BasicBlock *Block : Exiting) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    auto *Test = Branch ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
    std::optional<Comparison> Sides = Test ? comparison(*Test) : std::nullopt;
    Poly Gap = Sides ? Sides->Left.Value - Sides->Right.Value : 0;
    if (int64_t Step = Gap.coefficient(counter(Depth)); std::abs(Step) == 1)
      Counts.push_back(counter(Depth) - Gap * Step);
  }
  return Counts;
}

bool Symbolic::runsOnceRound(Instruction &I, const Poly &Moving,
                             const Poly &Length) {
  // LLVM may have peeled the last iteration off.
  bool IsRound = Moving.isZero() && !Length.isConstant(), AreAllShort = true;
  int64_t Slack = Length.isConstant() ? Length.constant() / 4 : INT64_MAX;
  for (Symbol S : Moving.symbols()) {
    bool IsShort = false;
    for (const Poly &Last : lastCountsOf(I, S.Index)) {
      Poly Beyond = Last - Length;
      IsRound |= Beyond.isConstant() && std::abs(Beyond.constant()) <= Slack;
      IsShort |= !Last.isConstant() || Beyond.constant() <= Slack;
    }
    AreAllShort &= IsShort;
  }
  // isl can hold the remainder of a constant period, however far it goes.
  return IsRound && (AreAllShort || !Length.isConstant());
}

/// What a mask keeps of V is also what it keeps of this form, which starts
/// within one period of 0.
std::optional<Form> Symbolic::lowBits(Value *V, const APInt &Mask) {
  Form F = formOf(V);
  if (F.Value.has(Symbol::Param) || F.Value.has(Symbol::Atom))
    return std::nullopt;
  wrapFactors(F.Value, Mask.countr_one());
  F.Value += Mask.getSExtValue() + 1;
  F.Needs.insert({F.Value, 0});
  return F;
}

std::optional<Form> Symbolic::wrap(BinaryOperator &I) {
  // A short period is rather a pattern, such as that of a chequerboard.
  constexpr unsigned ShortestPeriod = 8;
  const APInt *Number = nullptr;
  bool IsMask = match(&I, m_And(m_Value(), m_LowBitMask(Number)));
  if (!IsMask && !match(&I, m_IRem(m_Value(), m_Value())))
    return std::nullopt;
  // The loop's own test may hold the remainder.
  if (!C.MayReshape || !C.isInvariant(I.getOperand(1)) ||
      (match(I.getOperand(1), m_APInt(Number)) &&
       (Number->slt(ShortestPeriod - IsMask) || !Number->isIntN(30))) ||
      !Wrapping.insert(&I).second)
    return std::nullopt;
  scope_exit Done([&] { Wrapping.erase(&I); });
  bool IsSigned = I.getOpcode() == Instruction::SRem;
  std::optional<Form> X = IsMask ? lowBits(I.getOperand(0), *Number)
                                 : affine(I.getOperand(0), IsSigned),
                      Period = affine(I.getOperand(1), IsSigned);
  if (Period && IsMask)
    Period->Value += 1;
  if (!X || !Period || X->Value.has(Symbol::Atom) ||
      Period->Value.has(Symbol::Atom))
    return std::nullopt;
  Poly Moving = X->Value.termsWith(Symbol::Counter);
  if (any_of(Moving.terms(),
             [](const auto &T) { return std::abs(T.second) > 1; }) ||
      !(runsOnceRound(I, Moving, Period->Value) ||
        (!IsMask && isNeighbourInShare(X->Value, Period->Value))))
    return std::nullopt;
  X->addNeeds(*Period);
  X->Needs.insert({Period->Value, 1});
  X->Needs.insert({X->Value + Period->Value, 1});
  X->Needs.insert({Period->Value * 3 - X->Value, 1});
  return makeAtom({Atom::Wrap, &I, IsSigned, X->Value, Period->Value},
                  X->Needs);
}

/// Fortran's modulo asks whether the signs of the dividend and the period
/// differ.
std::optional<Symbolic::Comparison>
Symbolic::signComparison(ICmpInst &Compare) {
  Value *X = nullptr, *Period = nullptr;
  if (!match(&Compare,
             m_SpecificICmp(CmpInst::ICMP_SLT,
                            m_Xor(m_Value(X), m_Value(Period)), m_Zero())))
    return std::nullopt;
  if (C.isInvariant(X))
    std::swap(X, Period);
  if (C.isInvariant(X) || none_of(X->users(), [&](User *U) {
        return match(U, m_SRem(m_Specific(X), m_Specific(Period))) &&
               wrap(*cast<BinaryOperator>(U));
      }))
    return std::nullopt;
  Form Dividend = affine(X, true).value(),
       Positive = affine(Period, true).value();
  Dividend.addNeeds(Positive);
  Dividend.Needs.insert({Positive.Value, 1});
  return Comparison{Dividend, Form(), false};
}

} // namespace facet
