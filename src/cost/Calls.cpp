#include "cost/Calls.h"

#include <algorithm>
#include <bit>

namespace facet {
namespace {

struct Facts {
  /// The cycles of glibc's function.
  double Call;
  /// The operations of the formulas, and the cycles of their chain.
  double Operations, Chain;
  /// The share of the lanes that come near a tie.
  double Ties;
};

Facts factsOf(const Expr &Call) {
  bool IsFloat = Call.Type.Bits == 32;
  switch (*Call.Function) {
  case Elementary::Exp:
    return IsFloat ? Facts{14, 26, 60, 0.004} : Facts{20, 36, 80, 0.028};
  case Elementary::Log:
    return {20, 46, 80, 0.05};
  case Elementary::Pow:
    return IsFloat ? Facts{28, 66, 140, 0.015} : Facts{50, 84, 170, 0.035};
  }
}

} // namespace

unsigned vectorsInBatch(unsigned Vectors, unsigned Lanes, const Machine &Hw) {
  // The formulas keep some eight registers of doubles busy for each.
  unsigned Doubles = Hw.VectorRegisters / 8 * Hw.VectorBits / 64;
  return std::bit_floor(std::clamp(Doubles / Lanes, 1U, Vectors));
}

double callCycles(const Expr &Call, unsigned Lanes, const Mapping &How,
                  const Machine &Hw) {
  constexpr double AnyCall = 30, InAndOut = 4, Detour = 60;
  if (!Call.Function || Lanes == 1 || How.IsByLlvm)
    return Lanes * ((Call.Function ? factsOf(Call).Call : AnyCall) +
                    (Lanes > 1 ? InAndOut : 0));
  Facts Of = factsOf(Call);
  double Registers = std::max(Lanes * 64.0 / Hw.VectorBits, 1.0);
  // Half of the chain is hidden by the neighbouring iterations.
  return Registers * Of.Operations / 2 +
         Of.Chain / 2 / vectorsInBatch(How.Vectors, Lanes, Hw) +
         Lanes * Of.Ties * (Of.Call + Detour);
}

} // namespace facet
