#include "cost/Calls.h"

#include "cost/Divisions.h"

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
  case Elementary::Sin:
  case Elementary::Cos:
    return IsFloat ? Facts{20, 24, 60, 0.1} : Facts{40, 50, 90, 0.045};
  }
}

} // namespace

unsigned vectorsInBatch(unsigned Vectors, unsigned Lanes, const Machine &Hw) {
  // Each batch waits for its chain, and for a branch on its ties. That costs
  // more than the spills of this many.
  constexpr unsigned MostVectors = 4, MostRegisters = 8;
  return std::bit_floor(std::clamp(MostRegisters * Hw.VectorBits / 64 / Lanes,
                                   1U, std::min(Vectors, MostVectors)));
}

double callCycles(const Expr &Call, unsigned Lanes, const Mapping &How,
                  const Machine &Hw) {
  constexpr double AnyCall = 30, InAndOut = 4, Detour = 60;
  if (Call.IsHalf && !How.IsByLlvm)
    return Lanes * (2 * AnyCall + InAndOut);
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

double loopCycles(const Features &P, const Features::Work &Loop, unsigned Lanes,
                  const Mapping &How, const Machine &Hw) {
  // The data decides, so these are guesses.
  constexpr double AnyLoop = 200, Trips = 12, LastBranch = 20, MaskLatency = 6,
                   LoadLatency = 6;
  // Each lane's address is masked, and taken out of a vector.
  constexpr double ScatteredCycles = 2.5;
  if (!Loop.Node->Steps)
    return Lanes * AnyLoop * (Lanes > 1 ? 1.1 : 1);
  double Work = 0, Chain = 0;
  bool IsAlongRows =
      Lanes > 1 && std::ranges::all_of(Loop.Operands, [&](unsigned N) {
        const Features::Work &W = P.Nodes[N];
        return !W.Group || !W.Node->IsNominal ||
               !(W.Varies & bit(*How.LaneAxis)) ||
               P.Groups[*W.Group].isContiguous(*How.LaneAxis);
      });
  for (const Expr &E : *Loop.Node->Steps) {
    if (E.IsConditional || (E.Kind == Expr::Op && E.Class == OpClass::Free))
      continue;
    // Loads at computed places, and about half of the rest, lie on the longest
    // path.
    Chain += E.Kind == Expr::Op ? latencyOf(E) / 2
             : E.IsNearby       ? 0
                                : LoadLatency;
    if (E.Kind == Expr::Cell)
      Work += E.IsNearby && IsAlongRows && Hw.canMask(E.Type.bytes())
                  ? Hw.MaskedStoreCycles / 2.0
              : Lanes > 1 ? ScatteredCycles * Lanes
                          : 0.5;
    else if (E.Class == OpClass::Divide)
      Work += dividerCycles(E.Type.Bits, Lanes, Hw);
    else if (E.Class == OpClass::IntegerDivide)
      Work += 8 * Lanes;
    else if (E.Class == OpClass::Call)
      Work += callCycles(E, Lanes, How, Hw);
    else
      Work += Lanes > 1 ? 0.7 : 0.3;
  }
  if (Lanes == 1)
    return Trips * std::max(Work, Chain) + LastBranch;
  // All lanes wait for the slowest, and each vector needs some eight registers.
  double Together = std::min(How.Vectors, Hw.VectorRegisters / 8);
  return (1 + 0.15 * std::log2(Lanes * How.Vectors)) * Trips *
             std::hypot(Work, (Chain + MaskLatency) / Together) +
         LastBranch / Together;
}

double latencyOf(const Expr &E) {
  constexpr double ByClass[] = {0, 1, 3, 3, 4, 14, 20, 40, 200};
  return E.IsRare ? 0 : ByClass[static_cast<unsigned>(E.Class)];
}

} // namespace facet
