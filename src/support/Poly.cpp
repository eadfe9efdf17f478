#include "support/Poly.h"

#include "support/Refusal.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace facet {
namespace {

[[noreturn]] void overflow() {
  throw Refusal{Why::TooLarge, "index arithmetic past 64 bits"};
}

/// Euclid's algorithm on the rows from First on: leaves counter Depth in row
/// First alone. Returns whether any row has that counter.
bool isolate(std::vector<Poly> &Rows, unsigned First, unsigned Depth) {
  if (First >= Rows.size())
    return false;
  Symbol C = counter(Depth);
  for (unsigned R = First + 1; R < Rows.size(); ++R)
    while (int64_t Factor = Rows[R].coefficient(C)) {
      Rows[First] -= Rows[R] * (Rows[First].coefficient(C) / Factor);
      std::swap(Rows[First], Rows[R]);
    }
  return Rows[First].coefficient(C) != 0;
}

} // namespace

std::string Symbol::name() const {
  if (Kind == Lane || Kind == Copy)
    return Kind == Lane ? "lane" : "copy";
  return (Kind == Row ? 'r' : "ipva"[Kind]) + std::to_string(Index);
}

void Poly::add(const Monomial &M, int64_t Factor) {
  if (!Factor)
    return;
  auto It = Terms.try_emplace(M, 0).first;
  if (__builtin_add_overflow(It->second, Factor, &It->second) ||
      It->second == INT64_MIN)
    overflow();
  if (!It->second)
    Terms.erase(It);
}

int64_t Poly::coefficient(const Monomial &M) const {
  auto It = Terms.find(M);
  return It == Terms.end() ? 0 : It->second;
}

Poly Poly::factorOf(Symbol S) const {
  Poly Result;
  for (const auto &[M, Factor] : Terms)
    if (auto It = std::ranges::find(M, S); It != M.end()) {
      Monomial Rest = M;
      Rest.erase(Rest.begin() + (It - M.begin()));
      Result.add(Rest, Factor);
    }
  return Result;
}

Poly Poly::termsWith(Symbol::Kinds Kind) const {
  Poly Result;
  for (const auto &[M, Factor] : Terms)
    if (std::ranges::any_of(M, [&](Symbol S) { return S.Kind == Kind; }))
      Result.add(M, Factor);
  return Result;
}

int64_t Poly::content() const {
  int64_t Result = 0;
  for (const auto &Term : Terms)
    Result = std::gcd(Result, Term.second);
  return Result;
}

unsigned Poly::degree() const {
  size_t Result = 0;
  for (const auto &Term : Terms)
    Result = std::max(Result, Term.first.size());
  return Result;
}

bool Poly::has(Symbol S) const {
  return std::ranges::any_of(Terms, [&](const auto &Term) {
    return std::ranges::count(Term.first, S) != 0;
  });
}

bool Poly::has(Symbol::Kinds Kind) const {
  return std::ranges::any_of(Terms, [&](const auto &Term) {
    return std::ranges::any_of(Term.first,
                               [&](Symbol S) { return S.Kind == Kind; });
  });
}

std::vector<Symbol> Poly::symbols() const {
  std::set<Symbol> All;
  for (const auto &Term : Terms)
    All.insert(Term.first.begin(), Term.first.end());
  return {All.begin(), All.end()};
}

Poly Poly::substitute(
    const std::function<std::optional<Poly>(Symbol)> &ValueOf) const {
  Poly Result;
  for (const auto &[M, Factor] : Terms) {
    Poly Product = Factor;
    for (Symbol S : M)
      Product = Product * ValueOf(S).value_or(S);
    Result += Product;
  }
  return Result;
}

Poly Poly::substitute(Symbol Old, const Poly &Value) const {
  if (!has(Old))
    return *this;
  return substitute([&](Symbol S) { return S == Old ? Value : Poly(S); });
}

Poly Poly::at(const std::vector<Poly> &Counters) const {
  return substitute([&](Symbol S) {
    return S.Kind == Symbol::Counter ? Counters.at(S.Index) : Poly(S);
  });
}

Poly Poly::exactQuotient(int64_t Divisor) const {
  Poly Result = *this;
  for (auto &Term : Result.Terms)
    Term.second /= Divisor;
  return Result;
}

bool Poly::isMultipleOf(const Poly &Divisor) const {
  return quotient(Divisor) * Divisor == *this;
}

Poly Poly::quotient(const Poly &Divisor) const {
  auto Lead = std::ranges::max_element(
      Divisor.Terms, {}, [](const auto &Term) { return Term.first.size(); });
  Poly Result, Rest = *this;
  for (unsigned Degree = degree() + 1; Degree-- > 0;) {
    Poly Step;
    for (const auto &[M, Factor] : Rest.Terms)
      if (M.size() == Degree && std::ranges::includes(M, Lead->first)) {
        Monomial Left;
        std::ranges::set_difference(M, Lead->first, std::back_inserter(Left));
        Step.add(Left, Factor / Lead->second);
      }
    Result += Step;
    Rest -= Step * Divisor;
  }
  return Result;
}

Poly &Poly::operator+=(const Poly &P) {
  if (&P == this)
    return *this = *this * 2;
  for (const auto &[M, Factor] : P.Terms)
    add(M, Factor);
  return *this;
}

Poly operator*(const Poly &A, const Poly &B) {
  Poly Result;
  for (const auto &[Left, LeftFactor] : A.Terms)
    for (const auto &[Right, RightFactor] : B.Terms) {
      Poly::Monomial M(Left.size() + Right.size(), counter(0));
      std::ranges::merge(Left, Right, M.begin());
      int64_t Factor = 0;
      if (__builtin_mul_overflow(LeftFactor, RightFactor, &Factor))
        overflow();
      Result.add(M, Factor);
    }
  return Result;
}

std::string Poly::str(const std::function<std::string(Symbol)> &NameOf) const {
  std::string Text;
  auto Append = [&](const Monomial &M, int64_t Factor) {
    if (Text.empty())
      Text = Factor < 0 ? "-" : "";
    else
      Text += Factor < 0 ? " - " : " + ";
    std::string Product;
    if (M.empty() || std::abs(Factor) != 1)
      Product = std::to_string(std::abs(Factor));
    for (Symbol S : M)
      Product += (Product.empty() ? "" : "*") + NameOf(S);
    Text += Product;
  };
  for (const auto &[M, Factor] : Terms)
    if (!M.empty())
      Append(M, Factor);
  if (constant() || Text.empty())
    Append({}, constant());
  return Text;
}

unsigned rankOf(const std::vector<Poly> &Rows) {
  std::vector<Poly> Left;
  unsigned Depth = 0;
  for (const Poly &Row : Rows) {
    Left.push_back(Row.termsWith(Symbol::Counter));
    for (Symbol S : Left.back().symbols())
      Depth = std::max(Depth, S.Index + 1);
  }
  unsigned Rank = 0;
  for (unsigned D = 0; D < Depth; ++D)
    Rank += isolate(Left, Rank, D);
  return Rank;
}

std::optional<std::vector<Poly>> solveCounters(const std::vector<Poly> &Rows,
                                               const std::vector<Poly> &Values,
                                               unsigned Depth) {
  std::vector<Poly> Zeros;
  Zeros.reserve(Rows.size());
  for (unsigned R = 0; R < Rows.size(); ++R)
    Zeros.push_back(Rows[R] - Values[R]);
  for (unsigned D = 0; D < Depth; ++D)
    if (!isolate(Zeros, D, D) ||
        std::abs(Zeros[D].coefficient(counter(D))) != 1)
      return std::nullopt;
  std::vector<Poly> Counters(Depth);
  for (unsigned D = Depth; D-- > 0;)
    Counters[D] = Zeros[D].at(Counters) * -Zeros[D].coefficient(counter(D));
  return Counters;
}

std::optional<unsigned> depthOf(const Poly &Position) {
  std::vector<Symbol> Counters = Position.termsWith(Symbol::Counter).symbols();
  return Counters.empty() ? std::nullopt : std::optional(Counters.back().Index);
}

std::vector<Poly> firstCounters(unsigned Depth) {
  std::vector<Poly> Counters(Depth);
  for (unsigned D = 0; D < Depth; ++D)
    Counters[D] = counter(D);
  return Counters;
}

} // namespace facet
