// The innermost loop walks along rows of memory. It may do so in strips that
// stay in cache across a serial loop, or in square tiles where some array is
// walked across its rows.

#include "search/Mappings.h"

#include <algorithm>

namespace facet {

void stream(Mappings &S, const Mapping &Shape, unsigned Inner) {
  const Features &P = S.P;
  auto Finish = [&](Mapping How, std::optional<unsigned> Crossing) {
    for (const auto *Axes : {&S.Parallel, &S.Serial})
      for (unsigned A : *Axes)
        if (A != Inner && (A != Crossing || Axes == &S.Serial))
          Mappings::addLoop(How, A);
    if (Crossing && P.Axes[*Crossing].IsParallel)
      Mappings::addLoop(How, *Crossing);
    S.offer(std::move(How), {Inner});
  };
  Finish(Shape, std::nullopt);
  if (!S.Serial.empty() && P.Axes[Inner].Size.Count > ShortRow) {
    Mapping How = Shape;
    S.addTile(How, Inner, double(StripBytes) / P.Groups[0].Bytes);
    Finish(How, std::nullopt);
  }
  for (unsigned A = 0; A < P.Rank; ++A)
    if (A != Inner && P.Axes[A].Level == 0 &&
        std::ranges::any_of(P.Groups, [&](const Features::ReferenceGroup &G) {
          return !G.IsScratch && G.isContiguous(A) && (G.Varies & bit(Inner));
        }))
      for (int64_t Side : CrossingSides) {
        Mapping How = Shape;
        S.addTile(How, A, Side);
        S.addTile(How, Inner, Side);
        Finish(How, A);
      }
}

} // namespace facet
