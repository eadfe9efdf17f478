// Narrows the parallel axes that no loop has narrowed yet. An axis along which
// whole rows are reused gets a strip; any other runs one position at a time, or
// a few side by side.

#include "search/Strategies.h"

#include "analysis/Positions.h"

#include <algorithm>

namespace facet {
namespace {

/// A cell goes in and out on its own, and waits for memory with no work beside.
constexpr double TransposingCycles = 8;

bool isNarrowed(const Site &G, const Part &Lead, const Poly &Position) {
  return std::ranges::any_of(G.Outer, [&](const Loop &L) {
    const Poly &Outer = L.Position.at(Lead.Stmt);
    return rankOf({Outer, Position}) == 1 && !Outer.isConstant();
  });
}

/// Whether some access stays in one row of its array as the position moves.
bool reusesRows(const Site &G, const Part &Lead, const Poly &Position) {
  std::vector<Poly> Still = naturalPositions(*G.M, G.statement(Lead));
  std::erase_if(Still,
                [&](const Poly &P) { return rankOf({P, Position}) == 1; });
  return std::ranges::any_of(
      G.statement(Lead).accesses(), [&](const ExprRef &E) {
        if (G.M->Arrays[E->Id].isScratch() || !E->Operands.empty() ||
            rankOf(E->Subscripts) == 0)
          return false;
        std::vector<Poly> Rows = Still;
        Rows.insert(Rows.end(), E->Subscripts.begin(), E->Subscripts.end() - 1);
        return rankOf(Rows) == rankOf(Still);
      });
}

/// Whether a strip along the axis cuts the rows of a matrix, each of which the
/// lead reads again for many others.
bool cutsReusedRows(const Site &G, const Part &Lead, const BandAxis &A) {
  const Expr &Target = *G.statement(Lead).Target;
  return G.isUntiled() && Target.Subscripts.size() > 1 &&
         rankOf({Target.Subscripts.back(), A.Position.at(Lead.Stmt)}) == 1 &&
         std::ranges::any_of(G.statement(Lead).reads(), [&](const ExprRef &E) {
           return E->Id == Target.Id && freedomOf(G, Lead, *E) < G.rank(Lead) &&
                  rankOf({E->Subscripts[0], Target.Subscripts[0]}) == 2;
         });
}

/// Short rows that lie far apart defeat the prefetcher and crowd a few sets.
Recipe onDenseCopy(const Recipe &Strip, ArrayId Of) {
  try {
    return Recipe(Strip).then(step::StageCopy{Of});
  } catch (const Illegal &) {
    return Strip;
  }
}

/// Where each of the parallel problems goes over its own row many times, the
/// lanes run across a transposed copy of a few rows.
void offerTransposed(Situation &S, unsigned Along) {
  const Workload &G = S.G;
  const Part &Lead = G.lead();
  std::vector<ExprRef> Reads = G.statement(Lead).reads();
  auto Reread = std::ranges::find_if(Reads, [&](const ExprRef &E) {
    return G.M->Arrays[E->Id].IsStoredTo && E->Subscripts.size() > 1 &&
           std::ranges::none_of(
               S.Band,
               [&](const BandAxis &A) {
                 return A.IsParallel && rankOf({E->Subscripts.back(),
                                                A.Position.at(Lead.Stmt)}) == 1;
               }) &&
           freedomOf(G, Lead, *E) < G.rank(Lead);
  });
  if (Reread == Reads.end() || !G.isUntiled())
    return;
  const Poly &InRow = (*Reread)->Subscripts.back();
  int64_t Fields = (InRow - InRow.constant()).content();
  TileSizes Sizes(S.Band.size());
  for (unsigned A = 0; A < Sizes.size(); ++A)
    Sizes[A] = S.Band[A].IsParallel;
  Sizes[Along] = copiedPanelOf((*Reread)->Type.bytes() * Fields, S.Hw);
  std::optional<Recipe> R;
  try {
    R = Recipe(G)
            .tiles(S.Band, Sizes, S.Vars)
            .then(step::StageCopy{(*Reread)->Id, true});
  } catch (const Illegal &) {
    return;
  }
  R->Moves = G.runs() * TransposingCycles;
  for (const Poly &Subscript : (*Reread)->Subscripts)
    R->Moves *= G.extentOf(Lead, Subscript).Count;
  S.offer(*R);
}

} // namespace

void stripParallelAxes(Situation &S) {
  const Part &Lead = S.G.lead();
  std::vector<unsigned> Shared, Others;
  for (unsigned A = 0; A < S.Band.size(); ++A)
    if (const Poly &Position = S.Band[A].Position.at(Lead.Stmt);
        S.Band[A].IsParallel && !isNarrowed(S.G, Lead, Position))
      (!S.G.M->ShortRows && reusesRows(S.G, Lead, Position) ? Shared : Others)
          .push_back(A);
  if (Shared.empty() && Others.empty())
    return;
  unsigned Last = (Shared.empty() ? Others : Shared).back();
  auto Strips = [&](int64_t ForShared, int64_t ForOthers) {
    TileSizes Sizes(S.Band.size());
    for (unsigned A : Shared)
      Sizes[A] = ForShared;
    for (unsigned A : Others)
      Sizes[A] = ForOthers;
    return Recipe(S.G).tiles(S.Band, Sizes, S.Vars);
  };
  if (!Shared.empty()) {
    if (Shared.size() <= MostWideAxes)
      S.offer(Strips(WideStrip, 1));
    Recipe Narrow = Strips(NarrowStrip, 1);
    S.offer(cutsReusedRows(S.G, Lead, S.Band[Shared.back()])
                ? onDenseCopy(Narrow, S.G.statement(Lead).Target->Id)
                : Narrow);
    // Work space for each position of several strips is too large to keep.
    if (Shared.size() > 1 &&
        S.G.M->Arrays[S.G.statement(Lead).Target->Id].isScratch() &&
        S.G.statement(Lead).Target->Subscripts.size() > 2) {
      Others.insert(Others.end(), Shared.begin(), Shared.end() - 1);
      Shared = {Shared.back()};
      S.offer(Strips(WideStrip, 1));
    }
  } else {
    S.offer(Strips(1, 1));
    S.offer(Strips(1, ChainStrip));
  }
  offerTransposed(S, Last);
}

} // namespace facet
