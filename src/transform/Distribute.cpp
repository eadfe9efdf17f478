// Splits a loop over its statements.
//   for i: { A; B }   =>   for i: A; for i: B
// Legal if no dependence goes from a later group to an earlier one.

#include "transform/Primitives.h"

#include <algorithm>

namespace facet {

Subtree distribute(const Site &S, const step::Distribute &How) {
  std::vector<std::vector<Part>> Pieces(How.Groups.size());
  for (const Part &P : S.Parts) {
    unsigned Times = 0;
    for (unsigned N = 0; N < Pieces.size(); ++N)
      if (std::ranges::count(How.Groups[N], P.Stmt)) {
        Pieces[N].push_back(P);
        ++Times;
      }
    if (Times != 1)
      throw Illegal(statementName(P.Stmt) + " must be in exactly one group");
  }
  for (const std::vector<StmtId> &Group : How.Groups)
    for (StmtId Id : Group)
      if (std::ranges::count(S.Parts, Id, &Part::Stmt) == 0)
        throw Illegal(statementName(Id) + " does not run at this place");
  return inSequence(S, std::move(Pieces));
}

} // namespace facet
