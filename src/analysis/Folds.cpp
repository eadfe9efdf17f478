#include "analysis/Folds.h"

#include <algorithm>

namespace facet {

bool isFold(const Statement &S) {
  const Expr &Cell = *S.Target;
  const ExprRef &Root = S.Value;
  if (!Root->Folds || !Cell.isPlainCell())
    return false;
  std::vector<ExprRef> Terms{Root};
  unsigned Found = 0;
  for (unsigned N = 0; N < Terms.size(); ++N) {
    ExprRef E = Terms[N];
    constexpr unsigned MostTerms = 64;
    if (E->Folds && E->Folds->Kind == Root->Folds->Kind && N < MostTerms) {
      Terms.insert(Terms.end(), E->Operands.begin(), E->Operands.end());
    } else if (isSameCell(*E, Cell)) {
      ++Found;
    } else {
      bool Reads = false;
      forEachNode({E},
                  [&](const ExprRef &X) { Reads |= isSameCell(*X, Cell); });
      if (Reads)
        return false;
    }
  }
  return Found == 1;
}

bool mayTradePlaces(const Statement &S, const isl::map &Pairs) {
  return isFold(S) && std::ranges::all_of(S.reads(), [&](const ExprRef &E) {
           if (E->Id != S.Target->Id || isSameCell(*E, *S.Target))
             return true;
           isl::map Feeds = S.Target->Cells.apply_range(E->Cells.reverse());
           return Pairs.is_disjoint(Feeds) &&
                  Pairs.is_disjoint(Feeds.reverse());
         });
}

} // namespace facet
