#include "Text.h"

#include "target/Machine.h"

namespace facet {
namespace {

TEST(PolyTest, ArithmeticIsCanonical) {
  EXPECT_EQ((I + P0) * (I - P0), I * I - P0 * P0);
  EXPECT_EQ(I * P0, P0 * I);
  EXPECT_NE(I * P0, I * P1);
  EXPECT_TRUE(((I + 1) * 2 - I - I - 2).isZero());
}

TEST(PolyTest, AddsToItself) {
  Poly P = I * 3 - 1;
  P += P;
  EXPECT_EQ(P, I * 6 - 2);
}

TEST(PolyTest, TakesTermsApart) {
  Poly P = P0 * I * 8 + I * 4 + P1 * 12 - 20;
  EXPECT_EQ(P.degree(), 2U);
  EXPECT_EQ(P.constant(), -20);
  EXPECT_EQ(P.content(), 4);
  EXPECT_EQ(P.coefficient(counter(0)), 4);
  EXPECT_EQ(P.factorOf(counter(0)), P0 * 8 + 4);
  EXPECT_EQ(P.termsWith(Symbol::Counter), P0 * I * 8 + I * 4);
  EXPECT_EQ(P.exactQuotient(4), P0 * I * 2 + I + P1 * 3 - 5);
  EXPECT_EQ(P.symbols().size(), 3U);
  EXPECT_FALSE(P.has(counter(1)));
}

TEST(PolyTest, SubstitutesAllCountersAtOnce) {
  EXPECT_EQ((I * P0 + J).at({J, I + 1}), J * P0 + I + 1);
  EXPECT_EQ((I * I).substitute(counter(0), J + 1), J * J + J * 2 + 1);
}

TEST(PolyTest, PrintsTheConstantLast) {
  EXPECT_EQ((3 - I + P0 * 2).str(), "-i0 + 2*p0 + 3");
  EXPECT_EQ(Poly().str(), "0");
}

TEST(PolyTest, RefusesToOverflow) {
  const std::string Overflow = "TooLarge: index arithmetic past 64 bits";
  Poly Half = I * (int64_t(1) << 62);
  EXPECT_EQ((Half - I + Half).coefficient(counter(0)), INT64_MAX);
  EXPECT_EQ(refusalOf([&] { return Half + Half; }), Overflow);
  EXPECT_EQ(refusalOf([&] { return Half * 2; }), Overflow);
  // The most negative number could not be negated.
  EXPECT_EQ(refusalOf([&] { return Half * -2; }), Overflow);
}

TEST(PolyTest, QuotientLeavesTheRemainder) {
  EXPECT_EQ((P0 * P1 * 8 + P0 * 16 + 8).quotient(P0 * 8), P1 + 2);
  EXPECT_EQ((P0 * P0 - 1).quotient(P0 + 1), P0 - 1);
  EXPECT_EQ((P1 * 8).quotient(P0 * 8), Poly(0));
}

TEST(PolyTest, QuotientRoundsTowardsZero) {
  EXPECT_EQ((P0 * 7).quotient(P0 * 2), Poly(3));
  EXPECT_EQ((P0 * -7).quotient(P0 * 2), Poly(-3));
}

TEST(PolyTest, RankCountsOnlyCounters) {
  EXPECT_EQ(rankOf({}), 0U);
  EXPECT_EQ(rankOf({P0, 3}), 0U);
  EXPECT_EQ(rankOf({I + J, I * 2 + J * 2 + P0}), 1U);
  EXPECT_EQ(rankOf({I + J, I - J}), 2U);
  EXPECT_EQ(rankOf({I - J, J - K, K - I}), 2U);
  EXPECT_EQ(rankOf({K, I}), 2U);
}

TEST(PolyTest, SolvesUnimodularRows) {
  EXPECT_EQ(solveCounters({J, I}, {V0, V1}, 2), (Polys{V1, V0}));
  EXPECT_EQ(solveCounters({I, I * 2 + J + 1}, {V0, V1}, 2),
            (Polys{V0, V1 - V0 * 2 - 1}));
  EXPECT_EQ(solveCounters({P0 - I}, {V0}, 1), Polys{P0 - V0});
  EXPECT_EQ(solveCounters({I * 2 + J, I * 3 + J * 2}, {V0, V1}, 2),
            (Polys{V0 * 2 - V1, V1 * 2 - V0 * 3}));
}

TEST(PolyTest, DoesNotSolveForFractionsOrFreeCounters) {
  EXPECT_FALSE(solveCounters({I * 2}, {V0}, 1));
  EXPECT_FALSE(solveCounters({I + J, I - J}, {V0, V1}, 2));
  EXPECT_FALSE(solveCounters({I + J}, {V0}, 2));
}

void findLexmax(const IslContext &Isl) {
  isl::set(Isl.get(), "[p0] -> { [i,j,k] : 0 <= 3k <= 2j <= i < p0 }").lexmax();
}

TEST(BudgetTest, SufficesForLittleWork) {
  IslContext Isl(Options().Budget);
  EXPECT_NO_THROW(findLexmax(Isl));
  EXPECT_FALSE(Isl.isSpent());
}

TEST(BudgetTest, StopsAllWorkOnceSpent) {
  IslContext Isl(100);
  EXPECT_THROW(findLexmax(Isl), isl::exception);
  EXPECT_TRUE(Isl.isSpent());
  EXPECT_THROW(universe(Isl.get(), "S", 1), isl::exception);
}

TEST(BudgetTest, ZeroIsNotUnlimited) {
  IslContext Isl(0);
  EXPECT_THROW(findLexmax(Isl), isl::exception);
  EXPECT_TRUE(Isl.isSpent());
}

TEST(BudgetTest, IsNotSpentByOtherErrors) {
  IslContext Isl(Options().Budget);
  EXPECT_THROW(
      universe(Isl.get(), "S", 1).intersect(universe(Isl.get(), "S", 2)),
      isl::exception);
  EXPECT_FALSE(Isl.isSpent());
}

TEST_F(IslTest, ExtremesAreExactWhereThatIsCheap) {
  auto [Least, Most] = extremesOf(
      set("[x] : exists i : x = 3i and 1 <= x <= p0"), set(": p0 >= 3"));
  isl::point At = set(": p0 = 10").sample_point();
  EXPECT_EQ(Least.eval(At).num_si(), 3);
  EXPECT_EQ(Most.eval(At).num_si(), 9);
}

TEST_F(IslTest, TidiesPiecesThatDifferOnlyInRemainders) {
  isl::set Tidy = tidied(set("[i] : p0 > 0 and i >= 0 and ("
                             "(p0 mod 3 = 0 and 3i < p0) or "
                             "(p0 mod 3 = 1 and 3i <= p0 + 1) or "
                             "(p0 mod 3 = 2 and 3i <= p0))"));
  EXPECT_FALSE(Tidy.involves_locals());
  EXPECT_SAME(Tidy, "[i] : 0 <= 3i < p0");
}

TEST(BudgetTest, CostlyExtremesAreBoundedInstead) {
  IslContext Isl(Options().Budget);
  isl::set Values(Isl.get(),
                  "[p0, p1, p2, p3] -> { [x] : exists i, j, k : "
                  "x = 117992i + 2408j + 8p0 - 24k - 24 and 3 <= i < p1 and "
                  "p2 <= j < p3 and 0 <= 3k <= p0 - 3 }");
  isl::set Sizes(
      Isl.get(),
      "[p0, p1, p2, p3] -> { : p0 = 64 and p1 = 8 and p2 = 5 and p3 = 12 }");
  auto [Least, Most] = extremesOf(Values, anyParameters(Isl.get()));
  EXPECT_LT(Isl.used(), 50000U);
  int64_t Exact = 117992 * 3 + 2408 * 5 + 8;
  EXPECT_LE(Least.eval(Sizes.sample_point()).num_si(), Exact);
  EXPECT_GT(Least.eval(Sizes.sample_point()).num_si(), Exact - 24);
  EXPECT_EQ(Most.eval(Sizes.sample_point()).num_si(),
            117992 * 7 + 2408 * 11 + 8 * 61);
}

TEST_F(IslTest, NullableCopiesWhenUnset) {
  std::vector<Nullable<isl::set>> Sets(2);
  Sets[1] = set("[i] : i > 0");
  std::vector<Nullable<isl::set>> Copies = Sets;
  Sets[1] = Sets[0];
  EXPECT_TRUE(Sets[1].is_null());
  EXPECT_TRUE(Copies[0].is_null());
  EXPECT_SAME(Copies[1], "[i] : i > 0");
}

TEST_F(IslTest, ConvertsAffineFunctionsBothWays) {
  Polys Values{I * 2 - J + P0, V1 - 7};
  isl::map Map = toMap(Values, set("S[i,j]").space(), "A");
  EXPECT_SAME(Map, "S[i,j] -> A[2i - j + p0, v1 - 7]");
  EXPECT_EQ(asFunction(Map), Values);
  EXPECT_FALSE(asFunction(map("[i] -> [j] : j >= i")));
  EXPECT_FALSE(asFunction(map("[i] -> [floor(i / 2)]")));
}

TEST_F(IslTest, RefusesProducts) {
  EXPECT_EQ(refusalOf([&] { toAff(I * P0, set("[i]").space()); }),
            "Bug: a product reached isl");
}

TEST_F(IslTest, BoundsHoldForAllParameters) {
  Interval Bounds = boundsOf(set("[i] : 2 <= i < p0"), I * 3);
  EXPECT_EQ(Bounds.Min, 6);
  EXPECT_FALSE(Bounds.Max);
  Interval Distance = distanceOf(map("[i] -> [j] : i - 1 <= j <= i + 2"), I, I);
  EXPECT_EQ(Distance.Min, -1);
  EXPECT_EQ(Distance.Max, 2);
  EXPECT_FALSE(Distance.isForward());
}

TEST(MachineTest, KeepsTheDefaultsForAnUnknownCpu) {
  Machine Hw = withCpuFacts({}, "unheard-of", {});
  EXPECT_EQ(Hw.FirstCache, Machine().FirstCache);
  EXPECT_EQ(Hw.SecondCache, Machine().SecondCache);
}

TEST(MachineTest, AddsCachesToWhatLlvmKnows) {
  Machine Hw =
      withCpuFacts({.VectorBits = 512, .VectorRegisters = 32}, "znver5", {});
  EXPECT_EQ(Hw.FirstCache, 48U << 10);
  EXPECT_EQ(Hw.SecondCache, 1U << 20);
  EXPECT_EQ(Hw.VectorBits, 512U);
  EXPECT_EQ(Hw.VectorRegisters, 32U);
}

TEST(MachineTest, PrefersAModelToItsFamily) {
  auto StoreCycles = [](const char *Cpu) {
    return withCpuFacts({}, Cpu, {}).MaskedStoreCycles;
  };
  EXPECT_LT(StoreCycles("znver4"), StoreCycles("znver3"));
  EXPECT_LT(StoreCycles("x86-64-v4"), StoreCycles("x86-64-v3"));
}

TEST(MachineTest, OptionsOverrideOneCacheEach) {
  Machine First = withCpuFacts({}, "znver5", {.FirstCacheSize = 1000});
  EXPECT_EQ(First.FirstCache, 1000U);
  EXPECT_EQ(First.SecondCache, 1U << 20);
  Machine Second = withCpuFacts({}, "znver5", {.SecondCacheSize = 2000});
  EXPECT_EQ(Second.FirstCache, 48U << 10);
  EXPECT_EQ(Second.SecondCache, 2000U);
}

TEST(RefusalTest, GivesReasonThenLineThenAdvice) {
  EXPECT_EQ((Refusal{Why::TooLarge, "9 levels", 12}.explain()),
            "it has 9 levels (line 12); split the nest");
  EXPECT_EQ((Refusal{Why::TooLarge, "9 levels"}.explain()),
            "it has 9 levels; split the nest");
  EXPECT_EQ(Refusal{Why::NoEffect}.explain(), "it stores nothing");
}

TEST(RefusalTest, KeepsTheKindsApart) {
  EXPECT_EQ(Refusal{Why::OpaqueCall}.kind(), RefusalKind::Unsupported);
  EXPECT_EQ(Refusal{Why::NoGain}.kind(), RefusalKind::Unprofitable);
  EXPECT_EQ(Refusal{Why::OverBudget}.kind(), RefusalKind::OverBudget);
  EXPECT_EQ(Refusal{Why::Bug}.kind(), RefusalKind::Bug);
}

TEST(RefusalTest, EveryReasonHasItsNameAndNoHoleLeft) {
  const std::pair<Why, std::string> Reasons[] = {
#define FACET_REFUSAL(NAME, KIND, MESSAGE, ADVICE) {Why::NAME, #NAME},
#include "support/Refusals.def"
#undef FACET_REFUSAL
  };
  for (const auto &[Reason, Name] : Reasons) {
    Refusal R{Reason, "detail"};
    EXPECT_EQ(R.name(), Name);
    EXPECT_EQ(R.explain().find("{}"), std::string::npos) << Name;
  }
}

} // namespace
} // namespace facet
