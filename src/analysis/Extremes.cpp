#include "analysis/Extremes.h"

#include <algorithm>

namespace facet {
namespace {

/// Whether it can be given other operands than the source gives it.
bool isHarmless(const Expr &E) {
  auto IsReal = [](const ExprRef &X) {
    return X->Type.Kind == ValueType::Float;
  };
  return E.Kind == Expr::Op &&
         (E.Chooses ||
          (E.Class <= OpClass::Simple && E.Type.Kind == ValueType::Integer &&
           (E.Type.Bits == 1 || std::ranges::none_of(E.Operands, IsReal))));
}

/// Whether all that the value computes, its test does too.
bool isCoveredByTest(const Store &S) {
  std::set<ExprRef> InTest;
  forEachNode({S.Target->When}, [&](const ExprRef &E) { InTest.insert(E); });
  bool IsCovered = true;
  forEachNode({S.Value}, [&](const ExprRef &E) {
    IsCovered &= E->Kind != Expr::Op || isHarmless(*E) || InTest.contains(E);
  });
  return IsCovered;
}

} // namespace

bool onlyKeepExtremes(const std::vector<Store> &Body,
                      const std::set<ArrayId> &Fleeting) {
  std::set<ArrayId> State;
  for (const Store &S : Body)
    if (!Fleeting.contains(S.Target->Id))
      State.insert(S.Target->Id);
  for (const Store &S : Body) {
    const Expr &Target = *S.Target;
    if (Statement{.Target = S.Target, .Value = S.Value}.hasEffects() ||
        !Target.Operands.empty() || Target.IsNominal)
      return false;
    std::set<ExprRef> OfState;
    auto IsOfState = [&](const ExprRef &E) { return OfState.contains(E); };
    bool IsSafe = true;
    forEachNode({Target.When, S.Value}, [&](const ExprRef &E) {
      bool Follows = std::ranges::any_of(E->Operands, IsOfState);
      IsSafe &= !IsOfState(E->When) && (!Follows || isHarmless(*E));
      if (Follows || (E->Kind == Expr::Cell && State.contains(E->Id)))
        OfState.insert(E);
    });
    if (!IsSafe)
      return false;
    if (Fleeting.contains(Target.Id)) {
      if (IsOfState(S.Value))
        State.insert(Target.Id);
      continue;
    }
    const std::vector<ExprRef> &Choices = S.Value->Operands;
    if (Target.When ? !IsOfState(Target.When) || !isCoveredByTest(S)
                    : !S.Value->Chooses ||
                          (Choices.size() > 2 && !IsOfState(Choices[0])) ||
                          std::ranges::none_of(Choices, [&](const ExprRef &E) {
                            return isSameCell(*E, Target);
                          }))
      return false;
  }
  return !State.empty();
}

} // namespace facet
