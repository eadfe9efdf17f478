#include "transform/Primitives.h"

#include "analysis/Folds.h"
#include "transform/Stage.h"

#include <algorithm>

namespace facet {
namespace {

struct Applier {
  const Site &S;
  Model &Whole;
  Variables &Vars;

  Subtree operator()(const step::Distribute &X) const {
    return distribute(S, X);
  }
  Subtree operator()(const step::Fuse &X) const { return fuse(S, X); }
  Subtree operator()(const step::Permute &X) const { return permute(S, X); }
  Subtree operator()(const step::Skew &X) const { return skew(S, X); }
  Subtree operator()(const step::Tile &X) const { return tile(S, X); }
  Subtree operator()(const step::SplitAt &X) const {
    return splitIndexSet(S, X);
  }
  Subtree operator()(const step::SplitOff &X) const {
    return splitIndexSet(S, X);
  }
  Subtree operator()(const step::Version &X) const { return version(S, X); }
  Subtree operator()(const step::Vectorise &X) const { return vectorise(S, X); }
  Subtree operator()(const step::UnrollAndJam &X) const {
    return unrollAndJam(S, X);
  }
  Subtree operator()(const step::Parallelise &X) const {
    return parallelise(S, X);
  }
  Subtree operator()(const step::StageSnapshots &X) const {
    return stageSnapshots(S, X, Whole, Vars);
  }
  Subtree operator()(const step::StageCopy &X) const {
    rowOfCopy(S, X);
    return leafOf(S);
  }
  Subtree operator()(const step::StageRing &X) const {
    rowsInRing(S, X);
    return leafOf(S);
  }
  Subtree operator()(const step::StageRegisters &) const { throw tooEarly(); }
  Subtree operator()(const step::StageOperand &) const { throw tooEarly(); }

  static Illegal tooEarly() {
    return Illegal("it must come after the loops of its place");
  }
};

} // namespace

Subtree apply(const Site &S, const Primitive &What, Model &Whole,
              Variables &Vars) {
  return std::visit(Applier{S, Whole, Vars}, What);
}

Subtree leafOf(Site S) {
  Subtree Result{{Node::Open, S.Parts}};
  Result.Open.push_back(std::move(S));
  return Result;
}

Subtree inLoop(const Site &S, Loop L) {
  L.Position = S.restrict(L.Position);
  L.IsSkewed = std::ranges::any_of(S.Slanted, [&](const Axis &A) {
    return std::ranges::includes(A, L.Position);
  });
  S.forbid(L.Position, -1, "its loop would run against a dependence");
  Subtree Result = leafOf(S.enter(L));
  Node Repeat{Node::Repeat, S.Parts};
  Repeat.Loop = std::move(L);
  Repeat.Children.push_back(std::move(Result.Root));
  Result.Root = std::move(Repeat);
  return Result;
}

Subtree inSequence(const Site &S, std::vector<std::vector<Part>> Pieces) {
  std::erase_if(Pieces, [](const std::vector<Part> &P) { return P.empty(); });
  if (Pieces.size() < 2)
    return leafOf(S);
  for (const Dependence &D : S.Edges)
    for (auto Later = Pieces.begin(); Later != Pieces.end(); ++Later)
      for (auto Earlier = Pieces.begin(); Earlier != Later; ++Earlier) {
        auto From = std::ranges::find(*Later, D.From, &Part::Stmt);
        auto To = std::ranges::find(*Earlier, D.To, &Part::Stmt);
        if (From == Later->end() || To == Earlier->end())
          continue;
        isl::map Wrong =
            D.Pairs.intersect_domain(From->Domain).intersect_range(To->Domain);
        if (!Wrong.is_empty() &&
            !(D.From == D.To && mayTradePlaces(S.statement(*From), Wrong)))
          throw Illegal("its pieces would run against a dependence",
                        Dependence{D.From, D.To, Wrong});
      }
  Subtree Result{{Node::Sequence, S.Parts}};
  for (std::vector<Part> &Piece : Pieces) {
    Result.Root.Children.push_back({Node::Open, Piece});
    Result.Open.push_back(S.only(std::move(Piece)));
  }
  return Result;
}

RegisterTile::Spread spreadOf(const Loop &L) {
  return {L.Position, L.first(), static_cast<unsigned>(L.Step)};
}

} // namespace facet
