#ifndef FACET_SUPPORT_POLY_H
#define FACET_SUPPORT_POLY_H

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace facet {

/// An integer unknown.
struct Symbol {
  enum Kinds : uint8_t {
    Counter, ///< Iterations done by the statement's loop at depth Index.
    Param,   ///< A value that is fixed while the nest runs.
    Var,     ///< A variable of the generated code.
    Atom,    ///< A quotient, minimum or loaded value in a subscript.
    Lane,    ///< A point's offset along a register tile's lanes.
    Copy,    ///< A point's offset along a register tile's copies.
    Row,     ///< Stands for the stride of subscript Index, which picks from a
             ///< table.
  };
  Kinds Kind;
  unsigned Index = 0;

  auto operator<=>(const Symbol &) const = default;
  std::string name() const;
};

inline Symbol counter(unsigned Depth) { return {Symbol::Counter, Depth}; }

/// A polynomial with integer coefficients. Arithmetic that would overflow 64
/// bits refuses the nest.
class Poly {
public:
  /// A product of symbols, sorted; empty for the constant term.
  using Monomial = std::vector<Symbol>;

  Poly() = default;
  Poly(int64_t Value) { add({}, Value); }
  Poly(Symbol S) { add({S}, 1); }
  Poly(const Monomial &M, int64_t Factor) { add(M, Factor); }

  const std::map<Monomial, int64_t> &terms() const { return Terms; }
  int64_t coefficient(const Monomial &M) const;
  int64_t coefficient(Symbol S) const { return coefficient(Monomial{S}); }
  int64_t constant() const { return coefficient(Monomial{}); }
  /// What multiplies S, in a polynomial that is linear in S.
  Poly factorOf(Symbol S) const;
  /// The terms that have a symbol of this kind.
  Poly termsWith(Symbol::Kinds Kind) const;
  /// The greatest common divisor of the coefficients.
  int64_t content() const;
  unsigned degree() const;

  bool isZero() const { return Terms.empty(); }
  bool isConstant() const { return degree() == 0; }
  bool isAffine() const { return degree() <= 1; }
  bool has(Symbol S) const;
  bool has(Symbol::Kinds Kind) const;
  /// Each symbol once, in order.
  std::vector<Symbol> symbols() const;

  /// Replaces each symbol for which the function gives a value.
  Poly substitute(const std::function<std::optional<Poly>(Symbol)> &) const;
  Poly substitute(Symbol S, const Poly &Value) const;
  /// Replaces counter d with Counters[d].
  Poly at(const std::vector<Poly> &Counters) const;
  /// Divides by a divisor of the content.
  Poly exactQuotient(int64_t Divisor) const;
  /// Long division by the divisor's leading term, rounding towards zero.
  Poly quotient(const Poly &Divisor) const;
  bool isMultipleOf(const Poly &Divisor) const;

  Poly &operator+=(const Poly &);
  Poly &operator-=(const Poly &P) { return *this += -P; }
  Poly operator-() const { return *this * -1; }
  friend Poly operator+(Poly A, const Poly &B) { return A += B; }
  friend Poly operator-(Poly A, const Poly &B) { return A -= B; }
  friend Poly operator*(const Poly &, const Poly &);
  bool operator==(const Poly &) const = default;
  auto operator<=>(const Poly &) const = default;

  std::string
  str(const std::function<std::string(Symbol)> &NameOf = &Symbol::name) const;

private:
  void add(const Monomial &M, int64_t Factor);

  std::map<Monomial, int64_t> Terms;
};

Poly operator*(const Poly &, const Poly &);

/// How many of the rows are linearly independent in their counters.
unsigned rankOf(const std::vector<Poly> &Rows);

/// Solves Rows[r] = Values[r] for the first Depth counters, if each comes out
/// as a whole number.
std::optional<std::vector<Poly>> solveCounters(const std::vector<Poly> &Rows,
                                               const std::vector<Poly> &Values,
                                               unsigned Depth);

/// The source loop that a position mostly follows.
std::optional<unsigned> depthOf(const Poly &Position);

/// The counters of the Depth outermost loops.
std::vector<Poly> firstCounters(unsigned Depth);

} // namespace facet

#endif
