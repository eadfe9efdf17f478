#include "Text.h"

#include "analysis/Dataflow.h"

namespace facet {
namespace {

using DataflowTest = IslTest;
using DependencesTest = IslTest;

const std::string Row = "[i] : 0 <= i < p0";

Sources sourcesOfFirstRead(const Model &M, StmtId Reader) {
  return findSources(M, Reader, *M.Statements[Reader].reads().at(0));
}

TEST_F(DataflowTest, AccumulatorSeesItsStartThenItself) {
  Model M = model({{Row, {0, 0}, "s = 0"},
                   {"[i,k] : 0 <= i,k < p0", {0, 1, 0}, "s = s + A[i,k]"}});
  Sources Seen = sourcesOfFirstRead(M, 1);
  EXPECT_SAME(Seen.Writers.at(0), "S1[i,0] -> S0[i] : 0 <= i < p0");
  EXPECT_SAME(Seen.Writers.at(1),
              "S1[i,k] -> S1[i,k - 1] : 0 <= i < p0 and 0 < k < p0");
}

TEST_F(DataflowTest, ValueFromBeforeTheNestHasNoWriter) {
  Model M = model({{Row, {0, 0}, "A[i] = A[i + 1] + B[i]"}});
  for (const ExprRef &Read : M.Statements[0].reads())
    EXPECT_TRUE(findSources(M, 0, *Read).Writers.empty());
}

TEST_F(DataflowTest, StoreHidesEarlierOnes) {
  Model M = model({{Row, {0, 0}, "A[i] = 0"},
                   {"[i] : 5 <= i < p0", {1, 0}, "A[i] = 1"},
                   {Row, {2, 0}, "B[i] = A[i]"}});
  Sources Seen = sourcesOfFirstRead(M, 2);
  EXPECT_SAME(Seen.Writers.at(0), "S2[i] -> S0[i] : 0 <= i < p0 and i < 5");
  EXPECT_SAME(Seen.Writers.at(1), "S2[i] -> S1[i] : 5 <= i < p0");
}

TEST_F(DataflowTest, ConditionalStoreHidesNothing) {
  Model M = model({{Row, {0, 0}, "A[i] = 0"},
                   {"[i] : 5 <= i < p0", {1, 0}, "A[i]? = 1"},
                   {Row, {2, 0}, "B[i] = A[i]"}});
  Sources Seen = sourcesOfFirstRead(M, 2);
  EXPECT_SAME(Seen.Writers.at(0), "S2[i] -> S0[i] : 0 <= i < p0");
  EXPECT_SAME(Seen.Writers.at(1), "S2[i] -> S1[i] : 5 <= i < p0");
}

TEST_F(DataflowTest, SourcesCompareByMeaning) {
  Sources Whole{{{0, map("S1[i] -> S0[i] : 0 <= i <= 1")}}};
  EXPECT_TRUE(Whole == (Sources{{{0, map("S1[0] -> S0[0]; S1[1] -> S0[1]")}}}));
  EXPECT_FALSE(Whole == (Sources{{{0, map("S1[0] -> S0[0]")}}}));
  EXPECT_FALSE(Whole == Sources{});
}

TEST_F(DataflowTest, LastWriterIsTheLastIteration) {
  Model M = model(nests::Product);
  EXPECT_SAME(findLastWriters(M, arrayNamed(M, "C")).Writers.at(0),
              "A0[i,j] -> S0[i,j,p0 - 1] : 0 <= i,j < p0");
  EXPECT_TRUE(findLastWriters(M, arrayNamed(M, "A")).Writers.empty());
}

TEST_F(DataflowTest, LastWritersShareAnArray) {
  Model M = model({{Row, {0, 0}, "A[i] = 0"}, {Row, {0, 1}, "A[i + 1] = 1"}});
  Sources Last = findLastWriters(M, 0);
  EXPECT_SAME(Last.Writers.at(0), "A0[i] -> S0[i] : 0 <= i < p0");
  EXPECT_SAME(Last.Writers.at(1), "A0[p0] -> S1[p0 - 1] : p0 > 0");
}

TEST_F(DependencesTest, SharedReadsOrderNothing) {
  Model M = model({{Row, {0, 0}, "B[i] = A[0]"}, {Row, {0, 1}, "C[i] = A[0]"}});
  EXPECT_TRUE(findDependences(M).empty());
}

TEST_F(DependencesTest, InterleavedCellsDoNotMeet) {
  EXPECT_TRUE(
      findDependences(model({{Row, {0, 0}, "A[2i] = A[2i + 1]"}})).empty());
}

TEST_F(DependencesTest, ReadsAndWritesAreOrderedEitherWay) {
  for (const char *Text : {"A[i] = A[i - 2]", "A[i] = A[i + 2]"}) {
    Dependences D = findDependences(model({{Row, {0, 0}, Text}}));
    ASSERT_EQ(D.size(), 1U) << Text;
    EXPECT_SAME(D[0].Pairs, "S0[i] -> S0[i + 2] : 0 <= i < p0 - 2") << Text;
  }
}

TEST_F(DependencesTest, AllWritesOfACellAreOrdered) {
  Dependences D = findDependences(model({{Row, {0, 0}, "A[0] = B[i]"}}));
  ASSERT_EQ(D.size(), 1U);
  EXPECT_SAME(D[0].Pairs, "S0[i] -> S0[j] : 0 <= i < j < p0");
}

TEST_F(DependencesTest, ProductDependsOnlyAlongItsSum) {
  Dependences D = findDependences(model(nests::Product));
  ASSERT_EQ(D.size(), 1U);
  EXPECT_SAME(D[0].Pairs,
              "S0[i,j,k] -> S0[i,j,l] : 0 <= i,j < p0 and 0 <= k < l < p0");
}

TEST_F(DependencesTest, DirectionFollowsTheSourceOrder) {
  auto Find = [&](const std::vector<unsigned> &ReaderOrder) {
    return findDependences(model(
        {{Row, {0, 0}, "A[i] = 0"}, {Row, ReaderOrder, "B[i] = A[i + 1]"}}));
  };
  Dependences OneLoop = Find({0, 1}), TwoLoops = Find({1, 0});
  ASSERT_EQ(OneLoop.size(), 1U);
  EXPECT_EQ(OneLoop[0].From, 1U);
  EXPECT_SAME(OneLoop[0].Pairs, "S1[i] -> S0[i + 1] : 0 <= i < p0 - 1");
  ASSERT_EQ(TwoLoops.size(), 1U);
  EXPECT_EQ(TwoLoops[0].From, 0U);
  EXPECT_SAME(TwoLoops[0].Pairs, "S0[i] -> S1[i - 1] : 0 < i < p0");
}

TEST_F(DependencesTest, ArraysShareOneEntryForAPairOfStatements) {
  Dependences D = findDependences(
      model({{Row, {0, 0}, "A[i] = B[i + 1]"}, {Row, {1, 0}, "B[i] = A[i]"}}));
  ASSERT_EQ(D.size(), 1U);
  EXPECT_SAME(D[0].Pairs, "S0[i] -> S1[j] : 0 <= i <= j <= i + 1 and j < p0");
}

} // namespace
} // namespace facet
