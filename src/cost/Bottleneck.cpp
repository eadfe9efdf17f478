// The bottleneck is whatever saves the most when the cost model is asked again
// without it.

#include "cost/Bottleneck.h"

#include "cost/Baseline.h"

#include <algorithm>

namespace facet {
namespace {

/// To be named, a cause must leave at most this share of the time when it goes.
constexpr double MostLeft = 0.75;
constexpr double ShortLoop = 16;

/// The same body, had its operations of these classes been additions.
Features without(Features Body, OpClass First, OpClass Last) {
  for (Features::Work &W : Body.Nodes)
    if (W.Node->Kind == Expr::Op && W.Node->Class >= First &&
        W.Node->Class <= Last) {
      auto Cheap = std::make_shared<Expr>(*W.Node);
      Cheap->Class = OpClass::Add;
      Cheap->SetsErrno = false;
      W.Node = Cheap;
    }
  return Body;
}

double withoutTraffic(const Features &Body, const Machine &Hw) {
  Mapping InOrder{.IsByLlvm = true};
  for (unsigned A = 0; A < Body.Rank; ++A)
    InOrder.Loops.push_back({A, 1});
  double All = sourceCycles(Body, Hw);
  double Traffic =
      trafficCycles(Body, InOrder, std::vector<bool>(Body.Groups.size()), Hw);
  // Traffic and arithmetic overlap.
  return std::sqrt(std::max(All * All - Traffic * Traffic, 0.0));
}

const char *causeIn(const Features &Body, const Machine &Hw) {
  Features Unchained = Body, Ungathered = Body;
  Unchained.Latency = Ungathered.ByLlvm.Gathers = 0;
  const std::pair<double, const char *> Trials[] = {
      {withoutTraffic(Body, Hw), "memory traffic"},
      {sourceCycles(Ungathered, Hw), "gathering cells that lie apart"},
      {sourceCycles(Unchained, Hw),
       "a chain in which each iteration waits for the last"},
      {sourceCycles(without(Body, OpClass::Divide, OpClass::IntegerDivide), Hw),
       "divisions or square roots"},
      {sourceCycles(without(Body, OpClass::Call, OpClass::Call), Hw),
       "calls of functions"},
      {sourceCycles(without(Body, OpClass::Loop, OpClass::Loop), Hw),
       "an inner loop that ends on the data"}};
  const auto &[Left, Cause] = *std::ranges::min_element(
      Trials, {}, &std::pair<double, const char *>::first);
  if (Left <= MostLeft * sourceCycles(Body, Hw))
    return Cause;
  return Body.Rank && Body.Axes[Body.Rank - 1].Size.Count < ShortLoop
             ? "the overhead of a short inner loop"
             : "its arithmetic, loads and stores";
}

std::string twoDigits(double Cycles) {
  char Text[32];
  int Decimals = Cycles < 1 ? 2 : Cycles < 10;
  return {Text, Text + snprintf(Text, sizeof Text, "%.*f", Decimals,
                                std::min(Cycles, 1e20))};
}

} // namespace

std::string bottleneckOf(const std::vector<Features> &Source, const Machine &Hw,
                         double PlansShare) {
  if (Source.empty())
    return "nothing";
  auto CyclesOf = [&](const Features &Body) { return sourceCycles(Body, Hw); };
  const Features &Main = *std::ranges::max_element(Source, {}, CyclesOf);
  double Iterations = Main.iterations(), Each = 0;
  for (const Features &Body : Source)
    Each += CyclesOf(Body) / Iterations;
  return std::string(causeIn(Main, Hw)) + ", at about " + twoDigits(Each) +
         " cycles an iteration, against " + twoDigits(Each * PlansShare) +
         " for Facet's best plan";
}

} // namespace facet
