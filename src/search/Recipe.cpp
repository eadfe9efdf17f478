#include "search/Recipe.h"

#include "transform/Stage.h"

namespace facet {

Recipe &Recipe::then(Primitive What, const TreePath &At) {
  // The buffers themselves are made again when the best steps are applied.
  Model Draft = std::holds_alternative<step::StageSnapshots>(What)
                    ? *Open.at(At).M
                    : Model{.Context = Open.at(At).M->Context};
  Variables ForFills;
  Subtree Result = facet::apply(Open.at(At), What, Draft, ForFills);
  Workload Whole = std::move(Open.extract(At).mapped());
  if (const auto *Copy = std::get_if<step::StageCopy>(&What)) {
    Whole.Copied = Copy->Array;
    if (Copy->IsTransposed)
      Whole.Layouts[Copy->Array] = rowOfCopy(Whole, *Copy);
  }
  if (const auto *Ring = std::get_if<step::StageRing>(&What))
    Whole.Rings[Ring->Array] = rowsInRing(Whole, *Ring);
  for (unsigned N = 0; N < Result.Open.size(); ++N) {
    TreePath Piece = At;
    if (Result.Open.size() > 1)
      Piece.push_back(N);
    Open.emplace(Piece, Whole.narrowedTo(std::move(Result.Open[N])));
  }
  Steps.push_back({At, std::move(What)});
  return *this;
}

Recipe &Recipe::loop(const Axis &Along, int64_t Size, Variables &Vars) {
  Loop L{Along, Vars.fresh(), Size};
  return Size == 1 ? then(step::Permute{L}) : then(step::Tile{L});
}

Recipe &Recipe::tiles(const std::vector<BandAxis> &Band, const TileSizes &Sizes,
                      Variables &Vars) {
  for (unsigned A = 0; A < Band.size(); ++A)
    if (Sizes[A] && Band[A].IsSkewed)
      then(step::Skew{Band[A].Position});
  for (unsigned A = 0; A < Band.size(); ++A)
    if (Sizes[A])
      loop(Band[A].Position, Sizes[A], Vars);
  // Inside a slanted tile, the axis that the others lean on comes first.
  return Band.back().IsSkewed ? loop(Band[0].Position, 1, Vars) : *this;
}

void Candidate::add(const TreePath &At, Candidate Inner) {
  for (PlanStep &Each : Inner.Steps) {
    Each.At.insert(Each.At.begin(), At.begin(), At.end());
    Steps.push_back(std::move(Each));
  }
  Cost.Cycles += Inner.Cost.Cycles;
  Cost.SharedCycles += Inner.Cost.SharedCycles;
  for (NestCost &Nest : Inner.Cost.Nests)
    Cost.Nests.push_back(std::move(Nest));
}

} // namespace facet
