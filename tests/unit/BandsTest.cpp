#include "Text.h"

#include "transform/Bands.h"

namespace facet {
namespace {

using BandsTest = IslTest;
using ComponentsTest = IslTest;
using Band = std::vector<BandAxis>;
using Partition = std::vector<std::vector<StmtId>>;

const std::string Row = "[i] : 0 <= i < p0";
const std::string Square = "[i,j] : 0 <= i,j < p0";

Polys positionsOf(const Band &Axes, StmtId S) {
  Polys Positions;
  for (const BandAxis &A : Axes)
    Positions.push_back(A.Position.at(S));
  return Positions;
}

/// A letter for each axis: p for parallel, s for serial.
std::string rolesOf(const Band &Axes) {
  std::string Roles;
  for (const BandAxis &A : Axes)
    Roles += A.IsParallel ? 'p' : 's';
  return Roles;
}

bool isPermutable(const Site &G, const Band &Axes) {
  for (const BandAxis &A : Axes)
    for (const Dependence &D : G.Edges)
      if (!distanceOf(D.Pairs, A.Position.at(D.From), A.Position.at(D.To))
               .isForward())
        return false;
  return true;
}

Partition
componentsOf(const Model &M,
             const std::vector<std::pair<StmtId, StmtId>> &Ties = {}) {
  return components(siteOf(M), Ties);
}

TEST_F(BandsTest, ProductIsOneBandWithASerialSum) {
  Model M = model(nests::Product);
  Band Axes = findBand(siteOf(M));
  EXPECT_EQ(positionsOf(Axes, 0), (Polys{I, J, K}));
  EXPECT_EQ(rolesOf(Axes), "pps");
}

TEST_F(BandsTest, LeavesOutAnAxisAlongWhichADependenceGoesBack) {
  Model Straight = model(nests::ColumnSums), Slanted = model(nests::Slanted);
  EXPECT_EQ(rolesOf(findBand(siteOf(Straight))), "sp");
  EXPECT_EQ(positionsOf(findBand(siteOf(Slanted)), 0), Polys{I});
}

TEST_F(BandsTest, ShiftsAConsumerOntoItsProducer) {
  Model M =
      model({{Row, {0, 0}, "B[i] = A[i]"}, {Row, {1, 0}, "C[i] = B[i + 2]"}});
  Band Axes = findBand(siteOf(M));
  ASSERT_EQ(rolesOf(Axes), "p");
  EXPECT_EQ(Axes[0].Position.at(1) - Axes[0].Position.at(0), Poly(2));
}

TEST_F(BandsTest, PlacesAShallowerStatementAtTheEndOfTheSum) {
  Model M = model(nests::Cholesky);
  Site G = siteOf(M);
  Band Axes = findBand(G);
  EXPECT_EQ(positionsOf(Axes, 0), (Polys{I, J, K}));
  EXPECT_EQ(positionsOf(Axes, 1), (Polys{I, J, J}));
  EXPECT_TRUE(isPermutable(G, Axes));
}

TEST_F(BandsTest, TurnsOnlyAParallelAxisToFollowMemory) {
  Model Free = model({{Row, {0, 0}, "B[p0 - i] = A[p0 - i]"}});
  EXPECT_EQ(positionsOf(findBand(siteOf(Free)), 0), Polys{-I});
  Model Chain = model({{Row, {0, 0}, "B[p0 - i] = B[p0 - i + 1]"}});
  EXPECT_EQ(positionsOf(findBand(siteOf(Chain)), 0), Polys{I});
}

TEST_F(BandsTest, SkewingCompletesAStencilsBand) {
  for (const ModelText &Text : {nests::Slanted, nests::Jacobi}) {
    Model M = model(Text);
    Site G = siteOf(M);
    ASSERT_EQ(findBand(G).size(), 1U);
    Band Axes = skewBand(G, findBand(G));
    EXPECT_EQ(rankOf(positionsOf(Axes, 0)), 2U);
    EXPECT_TRUE(isPermutable(G, Axes));
  }
}

TEST_F(BandsTest, NoSkewCoversAnUnboundedDistance) {
  Model M = model({{Square, {0, 0, 0}, "A[i,j] = A[i - 1,p0 - j]"}});
  Site G = siteOf(M);
  EXPECT_EQ(positionsOf(skewBand(G, findBand(G)), 0), Polys{I});
}

TEST_F(BandsTest, CompletesANestWithAnInnerBand) {
  Model M = model(nests::Slanted);
  Site G = siteOf(M);
  std::optional<Band> Axes = completeNest(G, findBand(G));
  ASSERT_TRUE(Axes);
  ASSERT_EQ(positionsOf(*Axes, 0), (Polys{I, J}));
  EXPECT_LT((*Axes)[0].Level, (*Axes)[1].Level);
  EXPECT_EQ(rolesOf(*Axes), "ss");
}

TEST_F(BandsTest, StatementsOfDifferentDepthsAreNoPerfectNest) {
  Model M = model(nests::Cholesky);
  Site G = siteOf(M);
  EXPECT_FALSE(completeNest(G, findBand(G)));
}

TEST_F(BandsTest, TwoLoopsAreOneNestOnlyIfTheyCoincide) {
  auto Completes = [&](const std::string &SecondDomain) {
    Model M = model(
        {{Row, {0, 0}, "B[i] = A[i]"}, {SecondDomain, {1, 0}, "C[i] = B[i]"}});
    Site G = siteOf(M);
    return completeNest(G, findBand(G)).has_value();
  };
  EXPECT_TRUE(Completes(Row));
  EXPECT_FALSE(Completes("[i] : 0 <= i < p1"));
}

TEST_F(ComponentsTest, FollowTheDependencesAndThenTheSource) {
  auto With = [&](const std::string &First) {
    return componentsOf(
        model({{Row, {0, 0}, First}, {Row, {0, 1}, "A[i] = 1"}}));
  };
  EXPECT_EQ(With("B[i] = 0"), (Partition{{0}, {1}}));
  EXPECT_EQ(With("B[i] = A[i + 1]"), (Partition{{0}, {1}}));
  EXPECT_EQ(With("B[i] = A[i - 1]"), (Partition{{1}, {0}}));
}

TEST_F(ComponentsTest, KeepACycleTogether) {
  EXPECT_EQ(componentsOf(model({{Row, {0, 0}, "A[i] = C[i - 1]"},
                                {Row, {0, 1}, "B[i] = A[i]"},
                                {Row, {0, 2}, "C[i] = A[i]"}})),
            (Partition{{0, 2}, {1}}));
}

TEST_F(ComponentsTest, ATieTakesInWhatLiesBetween) {
  Model M = model({{Row, {0, 0}, "A[i] = 0"},
                   {Row, {0, 1}, "B[i] = A[i]"},
                   {Row, {0, 2}, "C[i] = B[i]"}});
  EXPECT_EQ(componentsOf(M), (Partition{{0}, {1}, {2}}));
  EXPECT_EQ(componentsOf(M, {{0, 2}}), (Partition{{0, 1, 2}}));
}

TEST_F(ComponentsTest, SplitInsideTheLoopThatCarriesTheCycle) {
  Model M = model(nests::Jacobi);
  Site G = siteOf(M);
  EXPECT_EQ(components(G, {}).size(), 1U);
  EXPECT_EQ(components(G.enter({{{0, I}, {1, I}}, {Symbol::Var}}), {}).size(),
            2U);
}

} // namespace
} // namespace facet
