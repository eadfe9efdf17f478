#ifndef FACET_COST_DIVISIONS_H
#define FACET_COST_DIVISIONS_H

#include "model/Model.h"
#include "target/Machine.h"

namespace facet {

/// The cycles of the arithmetic units for a vector of quotients from a known
/// reciprocal, and for making that ready.
inline double quotientCycles(const Expr &Division) {
  return Division.HasShortDivisor ? 3 : 4.5;
}
constexpr double ReciprocalCycles = 3;

/// A node, of which several statements of a body may each have a copy.
using ValueName = std::tuple<Expr::Kinds, unsigned, std::vector<Poly>>;
inline ValueName nameOf(const Expr &E) { return {E.Kind, E.Id, E.Subscripts}; }

/// The cycles for which a division or a square root holds the divider.
double dividerCycles(unsigned Bits, unsigned Lanes, const Machine &Hw);

/// Marks the divisions that should go by way of their divisor's reciprocal.
void chooseReciprocals(Model &M, const Machine &Hw);

} // namespace facet

#endif
