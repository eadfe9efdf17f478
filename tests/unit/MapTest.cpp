#include "Text.h"

#include "cost/Baseline.h"
#include "emit/Bounds.h"
#include "normalise/Normalise.h"
#include "search/Mappings.h"
#include "search/Planner.h"
#include "verify/Verify.h"

#include <algorithm>
#include <cmath>

namespace facet {
namespace {

Machine machine(unsigned Bits, unsigned Registers) {
  return {.VectorBits = Bits,
          .VectorRegisters = Registers,
          .HasFma = true,
          .HasMaskedAccess = Bits > 128};
}

class MappingTest : public IslTest {
protected:
  /// The axes of the features are the source's loops, in order.
  Features features(const ModelText &Text) {
    M = std::make_unique<Model>(model(Text));
    G = {siteOf(*M)};
    return featuresOf(G, completeNest(G, findBand(G)).value());
  }

private:
  std::unique_ptr<Model> M;
  Workload G{};
};

TEST_F(MappingTest, VectorsFillTheMachinesWidth) {
  Features P = features(nests::Product);
  for (unsigned Bits : {128, 256, 512})
    EXPECT_EQ(chooseMapping(P, machine(Bits, 16), true).How.VectorLength,
              Bits / 64);
}

TEST_F(MappingTest, AccumulatorsFollowTheRegisterCount) {
  Features P = features(nests::Product);
  auto Accumulators = [&](unsigned Registers) {
    Mapping How = chooseMapping(P, machine(256, Registers), true).How;
    return How.Vectors * How.Copies;
  };
  for (unsigned Registers : {8, 16, 32}) {
    EXPECT_GT(Accumulators(Registers), 1U);
    EXPECT_LT(Accumulators(Registers), Registers);
  }
  EXPECT_LT(Accumulators(8), Accumulators(32));
}

TEST_F(MappingTest, ProductSumsInnermostWithLanesAlongRows) {
  Mapping How =
      chooseMapping(features(nests::Product), machine(256, 16), true).How;
  EXPECT_EQ(How.LaneAxis, 1U);
  EXPECT_EQ(How.CopyAxis, 0U);
  EXPECT_EQ(How.Loops.back().Axis, 2U);
}

TEST_F(MappingTest, LanesNeverFollowADependence) {
  const std::string Square = "[i,j] : 0 <= i,j < p0";
  auto LaneAxis = [&](const std::string &Assignment) {
    return chooseMapping(features({{Square, {0, 0, 0}, Assignment}}),
                         machine(256, 16), true)
        .How.LaneAxis;
  };
  EXPECT_EQ(LaneAxis("A[i,j] = A[i - 1,j] / 3"), 1U);
  EXPECT_NE(LaneAxis("A[i,j] = A[i,j - 1] / 3"), 1U);
  EXPECT_FALSE(LaneAxis("A[i,j] = A[i,j - 1] / A[i - 1,j]"));
}

TEST_F(MappingTest, PacksAStridedOperandOnlyIfAllowed) {
  Features P = features({{"[i,j,k] : 0 <= i,j,k < p0",
                          {0, 0, 0, 0},
                          "C[i,j] = C[i,j] + A[i,k] * B[j,k]"}});
  Choice Packed = chooseMapping(P, machine(256, 16), true);
  Choice Plain = chooseMapping(P, machine(256, 16), false);
  EXPECT_FALSE(Packed.How.Packs.empty());
  EXPECT_TRUE(Plain.How.Packs.empty());
  EXPECT_LT(Packed.Cycles, Plain.Cycles);
  EXPECT_TRUE(std::isfinite(Plain.Cycles));
}

class PlanTest : public IslTest {
protected:
  Plan plan(const ModelText &Text, const Options &Opts,
            const Machine &Hw = machine(256, 16)) const {
    Model M = normalise(model(Text));
    Dependences D = findDependences(M);
    return bestPlan(M, D, featuresOfSource(M, D), Hw, Opts);
  }
};

bool hasThreads(const Node &N) {
  return (N.Kind == Node::Repeat && N.Loop.Last) ||
         std::ranges::any_of(N.Children, hasThreads);
}

TEST_F(PlanTest, PassesTheLegalityCheck) {
  for (const ModelText &Text :
       {nests::Product, nests::Transpose, nests::Slanted, nests::ColumnSums,
        nests::Jacobi, nests::Cholesky})
    for (bool Parallel : {false, true}) {
      Plan P = plan(Text, {.Parallel = Parallel, .ProcessUnprofitable = true});
      EXPECT_EQ(refusalOf([&] { verify(P); }), "none") << toString(P);
    }
}

TEST_F(PlanTest, KeepsTheOrderOfLoopsRoundAChain) {
  const std::string Prism = "[i,j,k] : 0 < j < i < p0 and 0 <= k < p0";
  Plan P = plan({{Prism, {0, 0, 0, 0}, "A[k,j] = A[k,j] + X[j,k]"},
                 {Prism, {0, 0, 0, 1}, "A[j,k] = A[j,k] + A[k + i,i]"}},
                {.ProcessUnprofitable = true});
  EXPECT_EQ(refusalOf([&] { verify(P); }), "none");
}

TEST_F(PlanTest, UsesThreadsOnlyWhenAsked) {
  EXPECT_FALSE(hasThreads(plan(nests::Product, {}).Root));
  EXPECT_TRUE(hasThreads(plan(nests::Product, {.Parallel = true}).Root));
}

TEST_F(PlanTest, TestsTheSizeUnlessToldNotTo) {
  EXPECT_FALSE(plan(nests::Product, {}).Thresholds.empty());
  EXPECT_TRUE(
      plan(nests::Product, {.ProcessUnprofitable = true}).Thresholds.empty());
}

TEST_F(PlanTest, RefusesWhatIsAlreadyInTheBestOrder) {
  ModelText Copy = {{"[i,j] : 0 <= i,j < p0", {0, 0, 0}, "B[i,j] = A[i,j]"}};
  EXPECT_TRUE(refusalOf([&] { plan(Copy, {}); }).starts_with("NoGain"));
  EXPECT_EQ(refusalOf([&] { plan(Copy, {.ProcessUnprofitable = true}); }),
            "none");
}

class RangesTest : public IslTest {
protected:
  /// Part n has the nth domain, and all have the same position.
  std::vector<Range> ranges(const std::vector<std::string> &Domains,
                            const Poly &Position,
                            const std::string &Context = ":") const {
    std::vector<Part> Parts;
    Axis Along;
    for (StmtId Id = 0; Id < Domains.size(); ++Id) {
      Parts.push_back({Id, set(Domains[Id])});
      Along[Id] = Position;
    }
    return rangesOf(Parts, Along, set(Context));
  }

  /// { [x] }: the positions that loops over these ranges visit.
  isl::set visited(const std::vector<Range> &Ranges) const {
    isl::set All = set("[x] : false");
    for (const Range &R : Ranges) {
      isl::set One = set("[x]");
      for (const Poly &Condition : R.Conditions)
        One = whereNonNegative(One, Condition);
      for (const Range::Bound &B : R.Lower)
        One = whereNonNegative(One, I * B.Divisor - B.Numerator);
      for (const Range::Bound &B : R.Upper)
        One = whereNonNegative(One, B.Numerator - I * B.Divisor);
      All = All.unite(One);
    }
    return All;
  }
};

TEST_F(RangesTest, ProjectATriangle) {
  const std::string Triangle = "[i,j] : 0 <= j < i < p0";
  EXPECT_SAME(visited(ranges({Triangle}, I)), "[x] : 1 <= x < p0");
  EXPECT_SAME(visited(ranges({Triangle}, -J)), "[x] : 2 - p0 <= x <= 0");
}

TEST_F(RangesTest, KeepBothBoundsOfATile) {
  EXPECT_SAME(visited(ranges({"[i] : 0 <= i < p0 and v0 <= i < v0 + 64"}, I)),
              "[x] : 0 <= x < p0 and v0 <= x < v0 + 64");
}

TEST_F(RangesTest, DivideTheirBounds) {
  EXPECT_SAME(visited(ranges({"[i] : p1 <= 2i and 3i <= p0"}, I)),
              "[x] : p1 <= 2x and 3x <= p0");
}

TEST_F(RangesTest, CoverTheGapsOfAStride) {
  EXPECT_SAME(visited(ranges({"[i] : 0 <= i < 10"}, I * 2)),
              "[x] : 0 <= x <= 18");
}

TEST_F(RangesTest, TestOnlyWhatTheContextLeavesOpen) {
  const std::string Box = "[i,j] : 0 <= i < p0 and 0 <= j < p1";
  EXPECT_SAME(visited(ranges({Box}, I)), "[x] : 0 <= x < p0 and p1 > 0");
  EXPECT_SAME(visited(ranges({Box}, I, ": p1 > 0")), "[x] : 0 <= x < p0");
}

TEST_F(RangesTest, ListEachDifferentPieceOnce) {
  const std::string Row = "[i] : 0 <= i < p0";
  EXPECT_EQ(ranges({Row, Row}, I).size(), 1U);
  const std::string Two = "[i] : 0 <= i < p0 or p1 <= i < p2";
  EXPECT_SAME(visited(ranges({Row, Two}, I)), Two);
}

TEST_F(RangesTest, VisitNothingOfAnEmptyDomain) {
  EXPECT_TRUE(visited({rangeOf(set("[i] : false"), I, set(":"))}).is_empty());
}

TEST_F(RangesTest, RefuseAnEndlessLoop) {
  EXPECT_EQ(refusalOf([&] { ranges({"[i] : i >= 0"}, I); }),
            "UnknownTripCount");
}

} // namespace
} // namespace facet
