// The cost of a chain whose tests run in vectors first; see emit/Sieve.cpp.

#include "analysis/Triggers.h"
#include "cost/Divisions.h"
#include "cost/MappedNest.h"

#include <cmath>

namespace facet {
namespace {

struct Sieve : MappedNest {
  /// Whether vectors pick the iterations of a chain that do anything.
  bool isSieved() const {
    if (!P.HasTriggers || How.IsByLlvm || Lane || Copy ||
        How.FirstInTile + 1 != How.Loops.size() ||
        std::ranges::any_of(P.Nodes, [](const Features::Work &W) {
          // Such work is expected to be done; see assumeBusy.
          return W.Node->When && W.Node->Class >= OpClass::Divide &&
                 !W.Node->IsConditional;
        }))
      return false;
    unsigned Along = How.Loops.back().Axis;
    return std::ranges::all_of(P.Groups,
                               [&](const Features::ReferenceGroup &S) {
                                 int64_t Step = strideInRow(S, Along);
                                 return S.IsFleeting || !(S.Varies & Looped) ||
                                        S.isContiguous(Along) ||
                                        (Step > 0 && Step <= MostFieldsInSieve);
                               });
  }

  /// In random order, the nth block has a new extreme one time in n.
  double shareOfRecords(double Block) const {
    double Blocks = 1 / Block;
    for (unsigned A = 0; A < P.Axes.size(); ++A)
      if (std::ranges::none_of(
              P.Groups, [&](const Features::ReferenceGroup &S) {
                return S.IsWritten && !S.IsFleeting && (S.Varies & bit(A));
              }))
        Blocks *= P.WholeExtents[A];
    return (1 + std::log(Blocks + 1)) / (Blocks + 1);
  }

  double cycles(double Chained) const {
    unsigned Along = How.Loops.back().Axis,
             Length = vectorLengthOf(P, Along, Hw);
    double Tests = 0, Divides = 0;
    for (const Features::Work &W : P.Nodes) {
      if (W.Node->IsConditional || !(W.Varies & Looped))
        continue;
      Tests += LoadSlot;
      if (W.Node->Class == OpClass::Divide)
        Divides += dividerCycles(W.Node->Type.Bits, Length, Hw);
    }
    double Row = P.Axes[Along].Size.Count, Block = Length * VectorsInSieve;
    double Tail = (isExact(Along) ? std::fmod(Row, Block) : Block / 2) / Row;
    double Share = P.FollowsState ? shareOfRecords(Block) : SeldomTaken;
    return std::max(Tests, Divides) / Length +
           Share * TileEntry / (P.FollowsState ? Block : 1) +
           std::min(Share + Tail, 1.0) * Chained;
  }
};

} // namespace

double sievedCycles(const MappedNest &N, double Chained) {
  Sieve Tests{N};
  return Tests.isSieved() ? Tests.cycles(Chained) : Chained;
}

} // namespace facet
