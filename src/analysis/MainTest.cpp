// Nested conditions are conjunctions, whose first part is the outermost test:
//
//   if (q > 0) { x = ...; if (x < y) t = ...; q = ...; }
//
// Any test would be legal to branch on, so the weights need only be rough. Each
// statement has its own copy of the test, which counts as the same only while
// nothing that it reads can have changed.

#include "analysis/MainTest.h"

#include <algorithm>

namespace facet {
namespace {

/// One division, as in a limiter, does not repay a branch that noise decides.
constexpr unsigned ArrayWeight = 4, DivideWeight = 4, CallWeight = 8,
                   LeastWeight = 8;

/// As of a counter, which LLVM converts outside the inner loops.
bool isExactConversion(const Expr &E) {
  return E.Type == ValueType{ValueType::Float, 64} &&
         E.Class < OpClass::Divide && E.Operands.size() == 1 &&
         E.Operands[0]->Type.Kind == ValueType::Integer &&
         E.Operands[0]->Type.Bits <= 32;
}

class Finder {
public:
  Finder(const std::vector<Store> &Body, const std::set<ArrayId> &Fleeting)
      : Body(Body), Fleeting(Fleeting) {}

  std::optional<MainTest> run() {
    std::optional<unsigned> Id = heaviest();
    for (Found.First = 0; Id && Found.First < Body.size(); ++Found.First) {
      forEachIn(Found.First, [&](const ExprRef &E) {
        if (E->Kind == Expr::Op && E->Id == Id && !Found.Condition)
          Found.Condition = E;
      });
      if (Found.Condition)
        break;
    }
    if (!Found.Condition || !canRunAhead())
      return std::nullopt;
    findCopies();
    return dropsNoEffect() ? std::optional(std::move(Found)) : std::nullopt;
  }

private:
  void forEachIn(unsigned N,
                 const std::function<void(const ExprRef &)> &Visit) const {
    forEachNode({Body[N].Target, Body[N].Value}, Visit);
  }

  /// The outermost test of a condition of statement N.
  ExprRef rootOf(ExprRef Test, unsigned N) const {
    for (;;)
      if (Test->Kind == Expr::Op && Test->Chooses &&
          Test->Operands.size() == 3 && Test->Operands[2]->IsConstant) {
        Test = Test->Operands[0];
      } else if (Test->Kind == Expr::Cell && Fleeting.contains(Test->Id)) {
        while (N > 0 && Body[N - 1].Target->Id != Test->Id)
          --N;
        if (N == 0)
          return Test;
        Test = Body[--N].Value;
      } else {
        return Test;
      }
  }

  /// The number of the operation that guards the most.
  std::optional<unsigned> heaviest() const {
    std::map<unsigned, unsigned> Weights;
    std::set<std::tuple<unsigned, Expr::Kinds, unsigned>> Counted;
    for (unsigned N = 0; N < Body.size(); ++N)
      forEachNode({Body[N].Value}, [&](const ExprRef &E) {
        ExprRef Root = E->When ? rootOf(E->When, N) : nullptr;
        if (Root && Root->Kind == Expr::Op && !E->IsRare &&
            Counted.emplace(Root->Id, E->Kind, E->Id).second)
          Weights[Root->Id] += E->Kind == Expr::Cell         ? ArrayWeight
                               : E->Class > OpClass::Divide  ? CallWeight
                               : E->Class == OpClass::Divide ? DivideWeight
                                                             : 1;
      });
    auto Best = std::ranges::max_element(
        Weights, {}, [](const auto &Entry) { return Entry.second; });
    return Best != Weights.end() && Best->second >= LeastWeight
               ? std::optional(Best->first)
               : std::nullopt;
  }

  bool canRunAhead() {
    bool IsSafe = !Found.Condition->When, IsOnData = false;
    auto Read = [&](const ExprRef &E) {
      IsSafe &= E->Class < OpClass::IntegerDivide && !E->IsAlarm &&
                !E->SetsErrno && !E->IsNominal;
      if (E->Kind == Expr::Cell)
        Found.Inputs.insert(E->Id);
      IsOnData |= E->Kind == Expr::Cell && !Fleeting.contains(E->Id);
    };
    forEachNode({Found.Condition}, Read);
    for (unsigned N = Found.First; N-- > 0;)
      if (Found.Inputs.contains(Body[N].Target->Id)) {
        IsSafe &= Fleeting.contains(Body[N].Target->Id);
        Found.Feeding.insert(N);
        forEachIn(N, Read);
      }
    for (unsigned N = 0; N < Body.size(); ++N)
      if (Found.Inputs.contains(Body[N].Target->Id) &&
          !Found.Feeding.contains(N)) {
        IsSafe &= N >= Found.First;
        Found.ReadsOutput = true;
      }
    return IsSafe && IsOnData;
  }

  bool areAlike(const ExprRef &A, const ExprRef &B) {
    if (A == B || !A || !B)
      return A == B;
    if (auto It = Alike.find({A.get(), B.get()}); It != Alike.end())
      return It->second;
    bool Are = A->Kind == B->Kind && A->Id == B->Id && A->Type == B->Type &&
               A->Subscripts == B->Subscripts && areAlike(A->When, B->When) &&
               std::ranges::equal(A->Operands, B->Operands,
                                  [&](const ExprRef &X, const ExprRef &Y) {
                                    return areAlike(X, Y);
                                  });
    return Alike[{A.get(), B.get()}] = Are;
  }

  void findCopies() {
    Found.Copies.resize(Body.size());
    for (unsigned N = Found.First; N < Body.size(); ++N) {
      forEachIn(N, [&](const ExprRef &E) {
        if (areAlike(E, Found.Condition))
          Found.Copies[N].insert(E.get());
      });
      const Expr &Target = *Body[N].Target;
      if (Found.Inputs.contains(Target.Id) &&
          !Found.Copies[N].contains(Target.When.get()))
        return;
    }
  }

  bool isGuarded(const ExprRef &Test, unsigned N) const {
    ExprRef Root = Test ? rootOf(Test, N) : nullptr;
    return Root && Root->Kind == Expr::Op && Root->Id == Found.Condition->Id;
  }

  /// What the source computes even where the test fails may raise an exception,
  /// so some store must still need it then.
  bool dropsNoEffect() const {
    std::set<ArrayId> Read;
    std::set<unsigned> Needed, Effects;
    std::set<const Expr *> Seen;
    auto Need = [&](auto &Self, const ExprRef &E, unsigned N) -> void {
      if (!E || isGuarded(E->When, N) || !Seen.insert(E.get()).second)
        return;
      if (E->Kind == Expr::Cell)
        Read.insert(E->Id);
      else if (E->Kind == Expr::Op)
        Needed.insert(E->Id);
      Self(Self, E->When, N);
      bool IsChoice = E->Chooses && E->Operands.size() == 3;
      for (unsigned Side = 0; Side < E->Operands.size(); ++Side)
        if (!IsChoice || Side == 0 ||
            (isGuarded(E->Operands[0], N) ? Side == 2
                                          : !turnsOnTest(E->Operands[0])))
          Self(Self, E->Operands[Side], N);
    };
    Need(Need, Found.Condition, Found.First);
    for (unsigned N = Body.size(); N-- > 0;) {
      const auto &[Target, Value] = Body[N];
      if (Fleeting.contains(Target->Id) ? Read.contains(Target->Id)
                                        : !isGuarded(Target->When, N))
        Need(Need, Value, N);
      forEachIn(N, [&](const ExprRef &E) {
        if (E->Kind == Expr::Op && !isHarmless(*E) && !isExactConversion(*E) &&
            !isGuarded(E->When, N))
          Effects.insert(E->Id);
      });
    }
    return std::ranges::includes(Needed, Effects);
  }

  /// Whether it might become a constant with the test.
  bool turnsOnTest(const ExprRef &Condition) const {
    bool Turns = false;
    forEachNode({Condition}, [&](const ExprRef &E) {
      Turns |= E->Kind == Expr::Cell
                   ? Fleeting.contains(E->Id)
                   : E->Kind == Expr::Op && E->Id == Found.Condition->Id;
    });
    return Turns;
  }

  const std::vector<Store> &Body;
  const std::set<ArrayId> &Fleeting;
  MainTest Found{};
  std::map<std::pair<const Expr *, const Expr *>, bool> Alike;
};

} // namespace

std::optional<MainTest> mainTestOf(const std::vector<Store> &Body,
                                   const std::set<ArrayId> &Fleeting) {
  return Finder(Body, Fleeting).run();
}

} // namespace facet
