// Chooses between two subtrees at run time.
//   A   =>   if (n >= 100) A; else A
// Legal if the test is the same for all instances of the site, as then no
// dependence joins the two. Each gets the test as a constraint on its domains.

#include "transform/Primitives.h"

namespace facet {

Subtree version(const Site &S, const step::Version &How) {
  if (How.Test.has(Symbol::Counter))
    throw Illegal("its test changes with a loop's counter");
  step::SplitOff ByTest;
  for (const Part &P : S.Parts)
    ByTest.Tests[P.Stmt] = {How.Test};
  Subtree Result = splitIndexSet(S, ByTest);
  if (Result.Open.size() < 2)
    throw Illegal("its test has only one outcome");
  return Result;
}

} // namespace facet
