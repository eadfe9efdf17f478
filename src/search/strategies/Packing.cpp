// An accumulation in blocks, whose operands may be copied in the order of their
// use. For c[i][j] += a[i][k] * b[k][j]:
//   for j by 128: for k by 256: stage b
//     for i by 6: stage a; for j by 8: tile { for k }

#include "search/Mappings.h"

#include <algorithm>

namespace facet {
namespace {

/// The largest steady nodes that vary along the loops and With, but not Not,
/// among those that the tile still computes.
std::vector<unsigned> packable(const Features &P, const Mapping &How,
                               AxisMask Looped, AxisMask With, AxisMask Not) {
  std::vector<unsigned> Found;
  std::vector<bool> IsNeeded(P.Nodes.size());
  for (unsigned N = P.Nodes.size(); N-- > 0;) {
    const Features::Work &W = P.Nodes[N];
    if ((!IsNeeded[N] && !W.IsRoot) ||
        std::ranges::count(How.Packs, N, &Mapping::Pack::Node))
      continue;
    if (W.IsSteady && W.HasCell && !W.IsRoot && (W.Varies & Looped) &&
        (W.Varies & With) && !(W.Varies & Not) && W.Node->Type.fillsCell() &&
        (W.Node->Kind == Expr::Cell || W.Node->Class != OpClass::Free))
      Found.push_back(N);
    else
      for (unsigned Operand : W.Operands)
        IsNeeded[Operand] = true;
  }
  // A cell's buffer would also take the place of that cell within an operation.
  std::ranges::stable_partition(
      Found, [&](unsigned N) { return P.Nodes[N].Node->Kind == Expr::Op; });
  return Found.size() <= MostPacks ? Found : std::vector<unsigned>();
}

} // namespace

void accumulateInBlocks(Mappings &S, const Mapping &Shape,
                        const std::vector<unsigned> &Around,
                        const std::vector<unsigned> &Inside) {
  const Features &P = S.P;
  unsigned Lane = *Shape.LaneAxis;
  // The block is shared by the axes along which it does not move.
  AxisMask Looped = 0, Moves = 0, Shared = 0;
  for (unsigned A : Inside)
    Looped |= bit(A);
  AxisMask Copy = Shape.CopyAxis ? bit(*Shape.CopyAxis) & ~Looped : 0;
  for (const Features::ReferenceGroup &G : P.Groups)
    Moves |= (G.Varies & Looped) && (G.Varies & bit(Lane)) ? G.Varies : 0;
  for (unsigned A = 0; A < P.Rank; ++A)
    if (A != Lane && !(Looped & bit(A)) &&
        (!(Moves & bit(A)) || !P.Axes[A].IsParallel))
      Shared |= bit(A);
  if (!Shared)
    return;
  for (BlockSize Size : blockSizesOf(P, Shape, Inside, S.Hw)) {
    Mapping How = Shape;
    for (unsigned A : S.Parallel)
      if (A != Lane && !((Shared | Copy) & bit(A)))
        Mappings::addLoop(How, A);
    S.addTile(How, Lane, Size.Width);
    S.addTile(How, Inside[0], Size.Depth);
    unsigned BlockScope = How.Loops.size();
    for (unsigned A : S.Parallel)
      if ((Shared & bit(A)) && A != Shape.CopyAxis)
        Mappings::addLoop(How, A);
    if (Copy && P.Axes[*Shape.CopyAxis].IsParallel)
      Mappings::addLoop(How, *Shape.CopyAxis);
    for (unsigned A : Around)
      Mappings::addLoop(How, A);
    unsigned SliverScope = How.Loops.size();
    Mappings::addLoop(How, Lane);
    S.offer(How, Inside);
    if (!S.MayPack || P.IsRagged)
      continue;

    for (unsigned N : packable(P, How, Looped, bit(Lane), Shared | Copy))
      How.Packs.push_back({N, BlockScope});
    size_t Blocks = How.Packs.size();
    if (Blocks)
      S.offer(How, Inside);
    for (unsigned N : packable(P, How, Looped, Looped, bit(Lane)))
      // A copy of what can be broadcast from a row already would gain nothing.
      if (std::optional<unsigned> G = P.Nodes[N].Group;
          !G || !P.Groups[*G].isContiguous(Inside.back()) ||
          P.Groups[*G].Bytes < BroadcastBytes)
        How.Packs.push_back({N, SliverScope});
    if (How.Packs.size() > Blocks)
      S.offer(How, Inside);
  }
}

} // namespace facet
