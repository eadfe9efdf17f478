// The part of Symbolic for periodic edges. A counter that runs once round its
// period passes few multiples of it, so a remainder has few affine cases:
//
//   (i + 1) % n   =>   i + 1 < n ? i + 1 : i + 1 - n
//
// The guard checks that the dividend lies between -n and 3n.

#include "symbolic/Symbolic.h"

#include "llvm/ADT/ScopeExit.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace facet {

bool Symbolic::runsOnceRound(Instruction &I, unsigned Depth,
                             const Poly &Length) {
  Loop *L = C.Loops.getLoopFor(I.getParent());
  while (L && L->getLoopDepth() > Depth + 1)
    L = L->getParentLoop();
  SmallVector<BasicBlock *> Exiting;
  if (L)
    L->getExitingBlocks(Exiting);
  return any_of(Exiting, [&](BasicBlock *Block) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    auto *Test = Branch ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
    std::optional<Comparison> Sides = Test ? comparison(*Test) : std::nullopt;
    Poly Gap = Sides ? Sides->Left.Value - Sides->Right.Value : 0;
    int64_t Step = Gap.coefficient(counter(Depth));
    return std::abs(Step) == 1 &&
           (Gap * Step - counter(Depth) + Length).isConstant();
  });
}

std::optional<Form> Symbolic::wrap(BinaryOperator &I) {
  // The loop's own test may hold the remainder.
  if (!C.MayReshape || !C.isInvariant(I.getOperand(1)) ||
      !Wrapping.insert(&I).second)
    return std::nullopt;
  scope_exit Done([&] { Wrapping.erase(&I); });
  bool IsSigned = I.getOpcode() == Instruction::SRem;
  std::optional<Form> X = affine(I.getOperand(0), IsSigned),
                      Period = affine(I.getOperand(1), IsSigned);
  if (!X || !Period || X->Value.has(Symbol::Atom) ||
      Period->Value.has(Symbol::Atom))
    return std::nullopt;
  Poly Moving = X->Value.termsWith(Symbol::Counter);
  if (any_of(Moving.terms(),
             [](const auto &T) { return std::abs(T.second) > 1; }) ||
      none_of(Moving.symbols(), [&](Symbol S) {
        return runsOnceRound(I, S.Index, Period->Value);
      }))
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
