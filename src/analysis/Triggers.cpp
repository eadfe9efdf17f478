#include "analysis/Triggers.h"

#include <algorithm>

namespace facet {
namespace {

std::optional<Triggers::Test> testOf(const Store &S) {
  if (!S.Target->Operands.empty() || S.Target->IsNominal)
    return std::nullopt;
  if (S.Target->When)
    return Triggers::Test{S.Target->When};
  const std::vector<ExprRef> &Choices = S.Value->Operands;
  auto Own = std::ranges::find_if(
      Choices, [&](const ExprRef &E) { return isSameCell(*E, *S.Target); });
  if (!S.Value->Chooses || Own == Choices.end())
    return std::nullopt;
  if (Choices.size() == 2)
    return Triggers::Test();
  return Own == Choices.begin() ? std::nullopt
                                : std::optional(Triggers::Test{
                                      Choices[0], Own + 1 == Choices.end()});
}

/// Each statement has its own copy of what the source computes once.
std::pair<Expr::Kinds, unsigned> nameOf(const ExprRef &E) {
  return {E->Kind, E->Id};
}

class Finder {
public:
  Finder(const std::vector<Store> &Body, const std::set<ArrayId> &Fleeting)
      : Body(Body), Fleeting(Fleeting) {}

  std::optional<Triggers> run() {
    for (unsigned N = 0; N < Body.size(); ++N) {
      if (Fleeting.contains(Body[N].Target->Id))
        continue;
      std::optional<Triggers::Test> Own = testOf(Body[N]);
      if (!Own)
        return std::nullopt;
      Result.Of[N] = *Own;
      State.insert(Body[N].Target->Id);
    }
    findFeeding();
    if (Result.Of.empty() || !canRunAhead() || !isRestIdle())
      return std::nullopt;
    return Result;
  }

private:
  /// What is evaluated ahead for a statement, if anything.
  ExprRef aheadIn(unsigned N) const {
    auto It = Result.Of.find(N);
    if (It != Result.Of.end() && It->second.Condition)
      return It->second.Condition;
    return It != Result.Of.end() || Result.Feeding.contains(N) ? Body[N].Value
                                                               : nullptr;
  }

  void findFeeding() {
    std::set<ArrayId> Read;
    for (unsigned N = Body.size(); N-- > 0;) {
      if (!Result.Of.contains(N) && Read.contains(Body[N].Target->Id))
        Result.Feeding.insert(N);
      forEachNode({aheadIn(N)}, [&](const ExprRef &E) {
        if (E->Kind == Expr::Cell)
          Read.insert(E->Id);
        else if (E->Kind == Expr::Op)
          Ahead.insert(E->Id);
      });
    }
  }

  /// Past an iteration that changes the state, the lanes see an old one.
  bool canRunAhead() {
    bool IsSafe = true;
    for (unsigned N = 0; N < Body.size(); ++N) {
      std::set<ExprRef> OfState;
      auto IsOfState = [&](const ExprRef &E) { return OfState.contains(E); };
      forEachNode({aheadIn(N)}, [&](const ExprRef &E) {
        bool Follows = std::ranges::any_of(E->Operands, IsOfState);
        IsSafe &= !IsOfState(E->When) && (!Follows || isHarmless(*E)) &&
                  !E->SetsErrno && !E->IsAlarm &&
                  E->Class < OpClass::IntegerDivide;
        if (Follows || (E->Kind == Expr::Cell && State.contains(E->Id)))
          OfState.insert(E);
      });
      if (!OfState.empty()) {
        State.insert(Body[N].Target->Id);
        Result.FollowState = true;
      }
    }
    return IsSafe;
  }

  /// Whether all else that could raise an exception waits for a trigger.
  bool isRestIdle() const {
    std::set<std::pair<Expr::Kinds, unsigned>> Waits;
    for (const auto &[N, Test] : Result.Of)
      if (Test.Condition && Test.Outcome &&
          Test.Condition->Kind != Expr::Index &&
          (Test.Condition->Kind != Expr::Cell ||
           Fleeting.contains(Test.Condition->Id)))
        Waits.insert(nameOf(Test.Condition));
    bool IsIdle = true;
    for (const Store &S : Body)
      forEachNode({S.Value}, [&](const ExprRef &E) {
        IsIdle &= E->Kind != Expr::Op || isHarmless(*E) ||
                  Ahead.contains(E->Id) ||
                  (E->When && Waits.contains(nameOf(E->When)));
      });
    return IsIdle;
  }

  const std::vector<Store> &Body;
  const std::set<ArrayId> &Fleeting;
  Triggers Result;
  std::set<ArrayId> State;
  /// The operations that are evaluated ahead.
  std::set<unsigned> Ahead;
};

} // namespace

bool isHarmless(const Expr &E) {
  auto IsReal = [](const ExprRef &X) {
    return X->Type.Kind == ValueType::Float;
  };
  return E.Kind == Expr::Op &&
         (E.Chooses || E.Class == OpClass::Free ||
          (E.Class <= OpClass::Multiply && E.Type.Kind == ValueType::Integer &&
           (E.Type.Bits == 1 || std::ranges::none_of(E.Operands, IsReal))));
}

std::optional<Triggers> triggersOf(const std::vector<Store> &Body,
                                   const std::set<ArrayId> &Fleeting) {
  return Finder(Body, Fleeting).run();
}

} // namespace facet
