// Joins loops, and delays each statement by the least shift that it needs.
//   for i: b[i] = ...; for i: ... = b[i + 1]
//     =>   for i: { b[i] = ...; ... = b[i] }
// The shifts are the longest paths through the dependences' least distances.
// Legal if those are bounded, and no cycle has a negative length.

#include "transform/Primitives.h"

#include <algorithm>

namespace facet {

Subtree fuse(const Site &S, const step::Fuse &How) {
  Loop Shared = How.Shared;
  Shared.Position = S.restrict(Shared.Position);
  std::vector<std::pair<const Dependence *, int64_t>> Least;
  for (const Dependence &D : S.Edges)
    if (Interval Distance =
            distanceOf(D.Pairs, Shared.Position[D.From], Shared.Position[D.To]);
        Distance.Min && D.From != D.To)
      Least.emplace_back(&D, *Distance.Min);
  std::map<StmtId, int64_t> Shifts;
  for (size_t Round = 1; Round < S.Parts.size(); ++Round)
    for (auto [D, Distance] : Least)
      Shifts[D->To] = std::max(Shifts[D->To], Shifts[D->From] - Distance);
  for (auto [Stmt, Shift] : Shifts)
    Shared.Position[Stmt] += Shift;
  return inLoop(S, std::move(Shared));
}

} // namespace facet
