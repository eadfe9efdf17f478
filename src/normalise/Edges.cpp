// A test of an edge has one value in all of a grid's interior:
//
//   for 1 <= x < n: b[x] = x != 0 ? (a[x - 1] when x != 0) : 0
//   =>   for 1 <= x < n: b[x] = a[x - 1]

#include "normalise/Edges.h"

#include <algorithm>

namespace facet {
namespace {

/// No filter reaches further beyond an edge.
constexpr int64_t ThickestBorder = 16;

bool isTest(const Expr &E) {
  return E.Meaning == Expr::Inside || E.Meaning == Expr::Outside;
}

class Settler {
public:
  Settler(const isl::set &Domain, const Model &M) : Domain(Domain), M(M) {}

  ExprRef settled(const ExprRef &E) {
    if (isTest(*E))
      if (std::optional<bool> Holds = holdAll(E->Subscripts))
        return M.Truths[*Holds == (E->Meaning == Expr::Inside)];
    if (ExprRef Decided = decided(*E))
      return Decided;
    bool IsSure = truthOf(E->When) == true;
    // LLVM divides by a constant with a product.
    bool IsCheap = E->Class == OpClass::IntegerDivide && (IsSure || !E->When) &&
                   isConstant(E->Operands[1]);
    if (!IsSure && !IsCheap)
      return E;
    auto Plain = std::make_shared<Expr>(*E);
    Plain->When = nullptr;
    Plain->Class = IsCheap ? OpClass::Multiply : E->Class;
    return Plain;
  }

private:
  std::optional<bool> truthOf(const ExprRef &E) const {
    if (!E || E->Kind != Expr::Input)
      return std::nullopt;
    auto It = std::ranges::find(M.Truths, E->Id, &Expr::Id);
    return It == M.Truths.end() ? std::nullopt
                                : std::optional(It != M.Truths.begin());
  }

  static bool isConstant(const ExprRef &Root) {
    bool Is = true;
    forEachNode({Root}, [&](const ExprRef &E) {
      Is &= E->Kind == Expr::Op ? E->Class <= OpClass::Multiply : E->IsConstant;
    });
    return Is;
  }

  /// What an operation comes to if an operand is known, or null.
  ExprRef decided(const Expr &E) const {
    if (E.Kind != Expr::Op || E.Operands.empty())
      return nullptr;
    std::optional<bool> First = truthOf(E.Operands[0]);
    if (First && E.Chooses && E.Operands.size() == 3)
      return E.Operands[*First ? 1 : 2];
    if (First && (E.Meaning == Expr::Not || E.Meaning == Expr::Same))
      return M.Truths[*First == (E.Meaning == Expr::Same)];
    if (E.Meaning == Expr::And || E.Meaning == Expr::Or)
      for (unsigned Side : {0, 1})
        if (std::optional<bool> Truth = truthOf(E.Operands[Side]))
          return E.Operands[*Truth == (E.Meaning == Expr::And) ? !Side : Side];
    // Both arms may have come to the same.
    if (E.Chooses && E.Operands.size() == 3 &&
        (E.Operands[1] == E.Operands[2] ||
         (truthOf(E.Operands[1]) &&
          truthOf(E.Operands[1]) == truthOf(E.Operands[2]))))
      return E.Operands[1];
    return nullptr;
  }

  std::optional<bool> holdAll(const std::vector<Poly> &Bounds) {
    auto [It, IsNew] = Known.try_emplace(Bounds);
    if (IsNew) {
      isl::set Where = Domain;
      for (const Poly &C : Bounds)
        Where = whereNonNegative(Where, C);
      if (Where.is_empty())
        It->second = false;
      else if (Domain.is_subset(Where))
        It->second = true;
    }
    return It->second;
  }

  const isl::set &Domain;
  const Model &M;
  std::map<std::vector<Poly>, std::optional<bool>> Known;
};

} // namespace

std::vector<Poly> boundsOfTests(const Statement &S, unsigned Depth) {
  std::set<Poly> Limits;
  forEachNode({S.Value}, [&](const ExprRef &E) {
    if (isTest(*E))
      Limits.insert(E->Subscripts.begin(), E->Subscripts.end());
  });
  std::vector<Poly> Bounds;
  for (const Poly &C : Limits) {
    if (depthOf(C).value_or(Depth) >= Depth)
      continue;
    // How far the domain reaches on either side of the limit.
    Interval Range = boundsOf(S.Domain, C);
    int64_t Below = Range.Min ? -*Range.Min : INT32_MAX,
            Above = Range.Max ? *Range.Max + 1 : INT32_MAX;
    if (std::min(Below, Above) <= ThickestBorder &&
        std::max(Below, Above) > 2 * std::min(Below, Above))
      Bounds.push_back(Below < Above ? C : -C - 1);
  }
  return Bounds;
}

void settleTests(Statement &S, const Model &M) {
  if (M.Truths.empty())
    return;
  Settler Known(S.Domain, M);
  Rewriter([&](const ExprRef &, const ExprRef &E) { return Known.settled(E); })(
      S);
}

} // namespace facet
