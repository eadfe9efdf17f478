// Slants an axis against an outer one, so that it joins that one's band.
//   for t, for i: a[i] = a[i - 1] + a[i + 1]   has the axis   i + t
// Legal if no dependence goes backwards along the new axis. The order of the
// instances changes only when a later step puts a loop along it.

#include "transform/Primitives.h"

namespace facet {

Subtree skew(const Site &S, const step::Skew &How) {
  Site Result = S;
  S.forbid(Result.Slanted.emplace_back(S.restrict(How.Slanted)), -1,
           "its axis runs against a dependence");
  return leafOf(std::move(Result));
}

} // namespace facet
