// isl's ownership and budget, the bindings that isl/cpp.h lacks, and the
// conversions between isl and Poly. A counter is a set dimension; every other
// symbol is an isl parameter of the same name.

#ifndef FACET_SUPPORT_ISL_H
#define FACET_SUPPORT_ISL_H

#include "support/Poly.h"
#include "support/Refusal.h"

#include <isl/constraint.h>
#include <isl/cpp.h>

#include <set>
#include <sstream>

namespace facet {

/// Owns an isl context. Past the budget every isl call throws isl::exception.
class IslContext {
public:
  explicit IslContext(unsigned long Budget);
  ~IslContext();
  IslContext(const IslContext &) = delete;
  IslContext &operator=(const IslContext &) = delete;

  isl::ctx get() const { return Ctx; }
  bool isSpent() const;
  /// The operations done so far.
  unsigned long used() const;
  /// Starts counting again, for work that must not affect what has been done.
  void renew(unsigned long Budget);

private:
  isl_ctx *Ctx;
};

/// How much of its budget the context has used, from 0 to 1.
double shareSpent(isl::ctx Ctx);

/// Runs the work, and says why if it was refused, ran out of budget or failed.
std::optional<Refusal> refusalFrom(const IslContext &Isl,
                                   const std::function<void()> &Work);

/// An isl object that may be unset. isl's own classes throw when copied then.
template <typename Object> class Nullable : public Object {
public:
  Nullable() = default;
  Nullable(const Object &O) {
    if (!O.is_null())
      Object::operator=(O);
  }
  Nullable(const Nullable &O) : Nullable(static_cast<const Object &>(O)) {}
  Nullable &operator=(Nullable O) {
    std::swap(this->ptr, O.ptr);
    return *this;
  }
};

/// Calls an isl function that consumes its arguments, and owns the result.
template <typename Function, typename... Arguments>
auto callIsl(Function F, const Arguments &...Args) {
  auto Pass = [](const auto &Arg) {
    if constexpr (requires { Arg.copy(); })
      return Arg.copy();
    else
      return Arg;
  };
  return isl::manage(F(Pass(Args)...));
}

/// Constant bounds; an empty one is unbounded.
struct Interval {
  std::optional<int64_t> Min, Max;

  bool isZero() const { return Min == 0 && Max == 0; }
  bool isForward() const { return Min && *Min >= 0; }
};

/// All points of Name[i0, ..., i(Rank - 1)].
isl::set universe(isl::ctx Ctx, const std::string &Name, unsigned Rank);
/// All values of the parameters.
isl::set anyParameters(isl::ctx Ctx);

isl::aff toAff(const Poly &P, const isl::space &Space);
/// Empty if the function has a division.
std::optional<Poly> toPoly(const isl::aff &A);
/// { Space[i] -> Name[Values(i)] }
isl::map toMap(const std::vector<Poly> &Values, const isl::space &Space,
               const std::string &Name = "");
/// The affine functions that make up a single-valued map, one list a piece.
std::vector<std::vector<Poly>> piecesOf(const isl::map &Function);
/// The map as one affine function, if it is one.
std::optional<std::vector<Poly>> asFunction(const isl::map &Map);

/// The points of S where Low <= P <= High.
isl::set between(const isl::set &S, const Poly &Low, const Poly &P,
                 const Poly &High);
isl::set whereNonNegative(const isl::set &S, const Poly &P);

/// The bounds of P over S and all values of its parameters. S is not empty.
Interval boundsOf(const isl::set &S, const Poly &P);
/// The least and greatest of a set of numbers, as functions of the parameters.
/// Where the exact ones are costly to find, these may lie further out.
std::pair<isl::pw_aff, isl::pw_aff> extremesOf(const isl::set &Values,
                                               const isl::set &Context);
/// The pairs whose first Depth coordinates agree.
isl::map sharingOuter(isl::map Pairs, unsigned Depth);
/// To(t) - From(s), as a function of the wrapped pair [s -> t].
Poly distanceOn(const isl::map &Pairs, const Poly &From, const Poly &To);
/// The bounds of To(t) - From(s) over the pairs { s -> t }, which exist.
Interval distanceOf(const isl::map &Pairs, const Poly &From, const Poly &To);

/// Merges pieces, unless there are divisions: with those, isl 0.25's coalesce
/// can lose a constraint.
isl::set simplified(const isl::set &S);
isl::map simplified(const isl::map &Map);

/// The same, or else its hull if that has no further points.
isl::set tidied(const isl::set &S);
/// S without the points of Out. Refuses the nest if that takes many pieces,
/// whose number can double with each piece of Out.
isl::set without(isl::set S, const isl::set &Out);
/// The set with dimensions added or projected out at its end.
isl::set withDepth(const isl::set &S, unsigned Depth);
/// A convex set without divisions that contains S.
isl::set hullOf(const isl::set &S);
/// The constraints, each "P >= 0", of a set that hullOf returned.
std::vector<Poly> constraintsOf(const isl::set &Hull);
/// The parameters that the set's constraints name.
std::set<Symbol> parametersOf(const isl::set &S);
/// Quantifies away the parameters that the predicate picks.
isl::set projectOut(isl::set S, const std::function<bool(Symbol)> &Pick);
/// The parameter values at which the point Counters lies in S.
isl::set atPoint(const isl::set &S, const std::vector<Poly> &Counters);
Symbol symbolOf(const std::string &Name);

template <typename Object> std::string toString(const Object &O) {
  std::ostringstream Text;
  Text << O;
  return Text.str();
}

} // namespace facet

#endif
