// Shares an axis out among threads.
//   for i: A   =>   on threads, for each share I..L: for i in I..L: A
// Legal if no dependence has a distance along the axis. In a pipeline each
// share stays a step behind the one before it along a second axis, so it is
// enough that no dependence goes backwards along either.

#include "transform/Primitives.h"

#include "analysis/Positions.h"
#include "transform/Bands.h"

#include <algorithm>

namespace facet {

Subtree parallelise(const Site &S, const step::Parallelise &How) {
  if (std::ranges::any_of(S.Outer, &Loop::isOnThreads))
    throw Illegal("a loop around it is on threads already");
  if (S.Registers.Lanes || S.Registers.Copies)
    throw Illegal("threads must start outside the lanes and the copies");
  auto Main =
      std::ranges::find(S.Parts, How.Main.value_or(S.lead().Stmt), &Part::Stmt);
  if (Main == S.Parts.end())
    throw Illegal(statementName(*How.Main) + " does not run at this place");
  if (How.Advance)
    S.forbid(S.restrict(How.Advance->Position), -1,
             "a stage of its pipeline would wait for a later step");
  else
    S.forbid(S.restrict(How.Shares.Position), 1,
             "its threads would share a dependence");

  Subtree Result = inLoop(S, How.Shares);
  Result.Root.Loop.IsPipelined = How.Advance.has_value();
  Result.Open[0].Outer.back() = Result.Root.Loop;
  Result.Root.Work = {*Main, naturalPositions(*S.M, S.statement(*Main)),
                      How.LeastInstances};
  if (How.Advance) {
    Subtree Steps = inLoop(Result.Open[0], *How.Advance);
    Result.Root.Children[0] = std::move(Steps.Root);
    Result.Open = std::move(Steps.Open);
  }
  return Result;
}

} // namespace facet
