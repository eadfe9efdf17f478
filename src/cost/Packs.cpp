#include "cost/MappedNest.h"

namespace facet {
namespace {

constexpr double RowEndCycles = 16;

template <typename Visitor>
void forEachOperand(const Features &P, unsigned Root, Visitor Visit) {
  std::vector<bool> IsBelow(Root + 1);
  IsBelow[Root] = true;
  for (unsigned N = Root + 1; N-- > 0;)
    if (IsBelow[N]) {
      Visit(P.Nodes[N]);
      for (unsigned Operand : P.Nodes[N].Operands)
        IsBelow[Operand] = true;
    }
}

} // namespace

double packingCycles(const MappedNest &N) {
  const Features &P = N.P;
  const Mapping &How = N.How;
  double Sum = 0;
  for (const Mapping::Pack &Pack : How.Packs) {
    const Features::Work &W = P.Nodes[Pack.Node];
    std::vector<double> Inside = extentsInside(P, How, Pack.Scope);
    double Elements = 1;
    for (unsigned A = 0; A < P.Rank; ++A)
      if (W.Varies & bit(A))
        Elements *= Inside[A];
    unsigned Along = W.Varies & N.Lane ? *How.LaneAxis : How.Loops.back().Axis;
    double Cycles = 2.0 / How.VectorLength;
    forEachOperand(P, Pack.Node, [&](const Features::Work &Inner) {
      const Features::ReferenceGroup *S =
          Inner.Group ? &P.Groups[*Inner.Group] : nullptr;
      if (S && !S->isContiguous(Along))
        Cycles +=
            !(W.Varies & N.Lane) && N.Copy && S->isContiguous(*How.CopyAxis)
                ? 0.2
                : 0.6;
    });
    // Each row ends under masks.
    Sum += N.executions(Pack.Scope) *
           (Elements * (Cycles + RowEndCycles / Inside[Along]) + 4 * TileEntry);
  }
  return Sum;
}

} // namespace facet
