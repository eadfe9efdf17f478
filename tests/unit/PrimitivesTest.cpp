// Each primitive, from the text of a plan, beside a twin that is illegal. The
// verifier checks every tree that the primitives accept.

#include "Text.h"

#include "transform/Follow.h"
#include "verify/Verify.h"

#include <algorithm>

namespace facet {
namespace {

const std::string Row = "[i] : 0 <= i < p0";
const std::string Square = "[i,j] : 0 <= i,j < p0";

std::string outlineOf(const Loop &L) {
  return std::string(L.isOnThreads() ? "threads " : "for ") +
         L.Position.rbegin()->second.str([](Symbol S) {
           return S.Kind == Symbol::Counter ? std::string(1, 'i' + S.Index)
                                            : S.name();
         }) +
         (L.Step > 1 ? " by " + std::to_string(L.Step) : "");
}

/// Each loop has the position of its last statement.
std::string outlineOf(const Node &N) {
  if (N.Fills)
    return "fill";
  if (N.Kind == Node::Repeat)
    return outlineOf(N.Loop) + " { " + outlineOf(N.Children[0]) + " }";
  std::string Text;
  for (const Node &Child : N.Children)
    Text += (Text.empty() ? "" : "; ") + outlineOf(Child);
  if (N.Kind != Node::Tile)
    return Text;
  for (const Loop &L : N.Registers.Loops)
    Text += outlineOf(L) + " ";
  for (const Part &X : N.Parts)
    Text += statementName(X.Stmt) + " ";
  return "tile { " + Text + "}";
}

class PrimitivesTest : public IslTest {
protected:
  Plan plan(const ModelText &Text, const std::string &Steps) const {
    Model M = model(Text);
    return follow(readSections("nest f loop 1\n" + Steps).at(0), M,
                  findDependences(M), {});
  }

  /// The tree, which must also come out of its own steps as they are printed.
  std::string outline(const ModelText &Text, const std::string &Steps) const {
    Plan P = plan(Text, Steps);
    EXPECT_EQ(refusalOf([&] { verify(P); }), "none") << Steps;
    std::string Printed = stepsText(P, {"f", 1, 1}, {});
    EXPECT_EQ(toString(plan(Text, Printed.substr(Printed.find('\n')))),
              toString(P))
        << Printed;
    return outlineOf(P.Root);
  }

  /// With its line, from the first step.
  std::string problem(const ModelText &Text, const std::string &Steps) const {
    try {
      plan(Text, Steps);
      return "none";
    } catch (const PlanFault &Fault) {
      return std::to_string(Fault.Line - 1) + ": " + Fault.what();
    }
  }
};

#define EXPECT_PROBLEM(NEST, STEPS, TEXT)                                      \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, TEXT, problem(NEST, STEPS))

constexpr const char *Backwards = "its loop would run against a dependence";
constexpr const char *PiecesReversed =
    "its pieces would run against a dependence";

TEST_F(PrimitivesTest, NoStepsKeepTheSourcesOrder) {
  EXPECT_EQ(outline(nests::Jacobi, ""),
            "for i { tile { for j S0 }; tile { for j S1 } }");
}

TEST_F(PrimitivesTest, Distribute) {
  auto Reading = [](const std::string &Cell) {
    return ModelText{{Row, {0, 0}, "B[i] = " + Cell},
                     {Row, {0, 1}, "C[i] = B[i]"}};
  };
  EXPECT_EQ(outline(Reading("C[i + 1]"), "distribute S0 | S1"),
            "tile { for i S0 }; tile { for i S1 }");
  EXPECT_PROBLEM(Reading("C[i - 1]"), "distribute S0 | S1", PiecesReversed);
  EXPECT_PROBLEM(Reading("A[i]"), "distribute S1 | S0", PiecesReversed);
  EXPECT_PROBLEM(Reading("A[i]"), "distribute S0 | S0 S1", "exactly one group");
}

TEST_F(PrimitivesTest, Fuse) {
  auto Reading = [](const std::string &Cell) {
    return ModelText{{Row, {0, 0}, "B[i] = A[i]"},
                     {Row, {1, 0}, "C[i] = " + Cell}};
  };
  EXPECT_EQ(outline(Reading("B[i]"), "fuse i"), "tile { for i S0 S1 }");
  EXPECT_EQ(outline(Reading("B[i + 2]"), "fuse i"), "tile { for i + 2 S0 S1 }");
  EXPECT_PROBLEM(Reading("B[p0 - 1 - i]"), "fuse i", Backwards);
}

TEST_F(PrimitivesTest, Permute) {
  EXPECT_EQ(outline(nests::ColumnSums, "permute j, i"),
            "for j { tile { for i S0 } }");
  EXPECT_EQ(problem(nests::Slanted, "permute j, i"),
            "1: 'permute j, i' is illegal, as its loop would run against a "
            "dependence: S0 at i = 0, j = 1 writes a cell of a that S0 at "
            "i = 1, j = 0 then reads");
}

TEST_F(PrimitivesTest, Skew) {
  EXPECT_EQ(outline(nests::Slanted, "skew s = i + j\n tile s by 8"),
            "for i + j by 8 { for i { tile { for j S0 } } }");
  EXPECT_PROBLEM(nests::Slanted, "skew s = i + 2*j",
                 "its axis runs against a dependence");
}

TEST_F(PrimitivesTest, Tile) {
  const char *Steps = "tile i by 8\n tile j by 16";
  EXPECT_EQ(outline(nests::ColumnSums, Steps),
            "for i by 8 { for j by 16 { for i { tile { for j S0 } } } }");
  EXPECT_PROBLEM(nests::Slanted, Steps, "2: 'tile j by 16' is illegal");
}

TEST_F(PrimitivesTest, SplitAtAPivot) {
  ModelText Pivot = {
      {Row + " and 0 <= p1 < p0", {0, 0}, "A[i] = A[i] + A[p1]"}};
  EXPECT_EQ(outline(Pivot, "splitIndexSet at i - p1\n 3: vectorise i by 4"),
            "tile { for i S0 }; tile { for i S0 }; tile { for i by 4 S0 }");
  EXPECT_PROBLEM(Pivot, "vectorise i by 4", "its lanes would share");
  EXPECT_PROBLEM(Pivot, "splitIndexSet at p1 - i", PiecesReversed);
}

TEST_F(PrimitivesTest, SplitOffAPiece) {
  EXPECT_EQ(outline(nests::ColumnSums, "splitIndexSet last j < 3"),
            "for i { tile { for j S0 } }; for i { tile { for j S0 } }");
  EXPECT_PROBLEM(nests::ColumnSums, "splitIndexSet last i < 3", PiecesReversed);
}

TEST_F(PrimitivesTest, SplitTheTermsOfAFold) {
  const char *Backwards = "splitIndexSet last i < 3";
  auto Nest = [](const char *Text) { return ModelText{{Row, {0, 0}, Text}}; };
  EXPECT_EQ(outline(Nest("A[0] = A[0] | B[i]"), Backwards),
            "tile { for i S0 }; tile { for i S0 }");
  for (const char *Text :
       {"A[0] = A[0] + B[i]", "A[0] = A[0] | A[0] * B[i]", "A[0] = B[0] | B[i]",
        "A[0] = A[0] | A[i]", "A[i] = A[i] | A[i - 1]"}) {
    SCOPED_TRACE(Text);
    EXPECT_PROBLEM(Nest(Text), Backwards, PiecesReversed);
  }
}

TEST_F(PrimitivesTest, Version) {
  EXPECT_EQ(outline(nests::Transpose, "version p0 >= 100\n 1: permute j"),
            "for j { tile { for i S0 } }; for i { tile { for j S0 } }");
  EXPECT_PROBLEM(nests::Transpose, "version i >= 100", "'i' is no parameter");
  EXPECT_PROBLEM(nests::Transpose, "version p0 >= 0", "only one outcome");
}

TEST_F(PrimitivesTest, Vectorise) {
  EXPECT_EQ(outline(nests::ColumnSums, "vectorise j by 2 x 4"),
            "for j by 8 { tile { for i S0 } }");
  EXPECT_PROBLEM(nests::ColumnSums, "vectorise i by 2 x 4",
                 "its lanes would share a dependence");
  EXPECT_PROBLEM(nests::ColumnSums, "vectorise j by 3", "a power of two");
  EXPECT_PROBLEM(nests::Transpose, "vectorise i by 4\n vectorise j by 4",
                 "another axis has the lanes");
}

TEST_F(PrimitivesTest, Wavefront) {
  ModelText Table = {{Square, {0, 0, 0}, "A[i,j] = A[i - 1,j] + A[i,j - 1]"}};
  const std::string Lanes = "vectorise i by 4 wavefront\n";
  EXPECT_EQ(outline(Table, Lanes + "unrollAndJam i + j by 4"),
            "for i by 4 { tile { for i + j by 4 S0 } }");
  EXPECT_PROBLEM(Table, Lanes + "unrollAndJam j by 4",
                 "the lanes of its wavefront would share a dependence");
}

TEST_F(PrimitivesTest, UnrollAndJam) {
  const char *Steps = "unrollAndJam i by 4\n permute j";
  EXPECT_EQ(outline(nests::ColumnSums, Steps),
            "for i by 4 { tile { for j S0 } }");
  EXPECT_PROBLEM(nests::Slanted, Steps, Backwards);
}

TEST_F(PrimitivesTest, Parallelise) {
  EXPECT_EQ(outline(nests::ColumnSums, "parallelise j by 8"),
            "threads j by 8 { for i { tile { for j S0 } } }");
  EXPECT_PROBLEM(nests::ColumnSums, "parallelise i by 8",
                 "its threads would share a dependence");
}

TEST_F(PrimitivesTest, Pipeline) {
  const char *Steps = "parallelise i by 8 pipeline j by 16";
  EXPECT_EQ(outline(nests::ColumnSums, Steps),
            "threads i by 8 { for j by 16 { for i { tile { for j S0 } } } }");
  EXPECT_PROBLEM(nests::Slanted, Steps, "would wait for a later step");
}

TEST_F(PrimitivesTest, StageInRegisters) {
  auto Summing = [](const std::string &Bound) {
    return ModelText{{"[i,j,k] : 0 <= i,j < p0 and 0 <= k < " + Bound,
                      {0, 0, 0, 0},
                      "C[i] = C[i] + A[j,k] * B[k,i]"}};
  };
  const char *Steps =
      "vectorise i by 4\n permute j, k\n stage 2 loops in registers";
  EXPECT_EQ(outline(Summing("p0"), Steps),
            "for i by 4 { tile { for j for k S0 } }");
  EXPECT_PROBLEM(Summing("j"), Steps, "only the first loop of a tile");
}

TEST_F(PrimitivesTest, StageAnOperand) {
  auto Into = [](const std::string &Cell) {
    return ModelText{{Square, {0, 0, 0}, Cell + " = A[j,0]"}};
  };
  const char *Steps =
      "tile j by 64 as b\n permute i\n vectorise j by 4\n stage a in b";
  EXPECT_EQ(outline(Into("B[i,j]"), Steps),
            "for j by 64 { fill; for i { tile { for j by 4 S0 } } }");
  EXPECT_PROBLEM(Into("A[j,i]"), Steps,
                 "overwrites A while its copy is in use");
}

TEST_F(PrimitivesTest, StageSnapshots) {
  // Step i updates every row j from row i, which later steps change.
  auto With = [](const std::string &Operand) {
    return ModelText{{"[i,j,k] : 0 <= i,j,k < p0",
                      {0, 0, 0, 0},
                      "A[j,k] = A[j,k] + " + Operand}};
  };
  const std::string Steps = "stage snapshots along i across j";
  const std::string Sweep = "for j { tile { for k S0 } }";
  EXPECT_EQ(outline(With("A[i,k]"), "tile i by 8\n" + Steps),
            "for i by 8 { for i { fill; " + Sweep + "; fill }; for i { " +
                Sweep + " }; for i { " + Sweep + " } }");
  EXPECT_PROBLEM(With("A[i + 1,k]"), "tile i by 8\n" + Steps,
                 "the bulk stores to a cell of its snapshot");
  EXPECT_PROBLEM(With("A[i,k]"), Steps, "a tile along its loop must enclose");
}

TEST_F(PrimitivesTest, VerifierChecksTheMomentOfASnapshot) {
  Plan P = plan(
      {{"[i,j,k] : 0 <= i,j,k < p0", {0, 0, 0, 0}, "A[j,k] = A[j,k] + A[i,k]"}},
      "tile i by 8\n stage snapshots along i across j");
  EXPECT_EQ(refusalOf([&] { verify(P); }), "none");
  // The rows before the pivot's need it as it was, and the others as it is.
  std::ranges::reverse(P.Root.Children[0].Children[0].Children[0].Children);
  EXPECT_EQ(refusalOf([&] { verify(P); }),
            "Bug: a snapshot is taken at the wrong time");
}

/// Step i updates the columns after i from column i.
const ModelText Columns{{"[i,j,k] : 0 <= i < j < p0 and 0 <= k < p0",
                         {0, 0, 0, 0},
                         "A[k,j] = A[k,j] + A[k,i]"}};
const std::string Panels =
    "tile j by 8 as panel\n splitIndexSet first i < panel\n";

TEST_F(PrimitivesTest, StageCopy) {
  const std::string Sweep = "for i { for j { tile { for k S0 } } }";
  EXPECT_EQ(outline(Columns, Panels + "1: stage copy of A"),
            "for j by 8 { fill; " + Sweep + "; fill; " + Sweep + " }");
  EXPECT_PROBLEM(Columns, "stage copy of a\n stage copy of a",
                 "a later step copies the same array");
  EXPECT_PROBLEM(Columns, "vectorise k by 4\n stage copy of a",
                 "before the lanes");
  EXPECT_PROBLEM(nests::Product, "stage copy of b",
                 "does not write to its array");
}

TEST_F(PrimitivesTest, StageTransposedCopy) {
  EXPECT_EQ(outline(Columns, "tile k by 8\n stage transposed copy of a"),
            "for k by 8 { fill; for i { for j { tile { for k S0 } } }; fill }");
  EXPECT_PROBLEM(Columns, "stage transposed copy of a",
                 "a strip of its array's rows");
  EXPECT_PROBLEM(Columns, "tile j by 8\n stage transposed copy of a",
                 "a strip of its array's rows");
}

/// T hands rows from one stage to the next.
const ModelText TwoStages{{Square, {0, 0, 0}, "T[i,j] = A[i,j] + 1"},
                          {"[i,j] : 0 < i < p0 - 1 and 0 <= j < p0",
                           {1, 0, 0},
                           "B[i,j] = T[i - 1,j] + T[i + 1,j]"}};
const std::string Ring = "fuse i by 2\n stage ring of T";

class RingTest : public PrimitivesTest {
protected:
  Plan ring(const ModelText &Text, const std::string &Steps) const {
    Model M = model(Text);
    M.Arrays[arrayNamed(M, "T")].IsDeadAfter = true;
    return follow(readSections("nest f loop 1\n" + Steps).at(0), M,
                  findDependences(M), {});
  }

  std::string faultOf(const ModelText &Text, const std::string &Steps) const {
    try {
      return toString(ring(Text, Steps));
    } catch (const PlanFault &Fault) {
      return Fault.what();
    }
  }
};

TEST_F(RingTest, HoldsTheRowsOfOneIteration) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "buffer ring3[4][*]",
                      faultOf(TwoStages, Ring));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "buffer ring3[8][*]",
                      faultOf(TwoStages, "fuse i by 3\n stage ring of T"));
}

TEST_F(RingTest, RefusesAnArrayThatIsNeeded) {
  EXPECT_PROBLEM(TwoStages, Ring, "nothing reads afterwards");
  ModelText FromBefore = TwoStages;
  FromBefore[1].Domain = Square;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "set before the loop",
                      faultOf(FromBefore, Ring));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "along the array's rows",
                      faultOf(TwoStages, "fuse j by 2\n stage ring of T"));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "outside its place",
                      faultOf(TwoStages, "distribute S0 | S1\n 1: tile i by 2\n"
                                         "1: stage ring of T"));
}

TEST_F(RingTest, VerifierChecksIt) {
  auto Broken = [&](auto Break) {
    Plan P = ring(TwoStages, Ring);
    Break(P);
    return refusalOf([&] { verify(P); });
  };
  EXPECT_EQ(Broken([](Plan &) {}), "none");
  EXPECT_EQ(Broken([](Plan &P) { P.M.Arrays.back().Tables[0].Period = 2; }),
            "Bug: two live rows share a place");
  EXPECT_EQ(Broken([](Plan &P) {
              P.M.Arrays[arrayNamed(P.M, "T")].IsDeadAfter = false;
            }),
            "Bug: a ring stands for an array that is needed");
  EXPECT_EQ(Broken([](Plan &P) {
              Node *Leaf = &P.Root;
              while (!Leaf->Children.empty())
                Leaf = &Leaf->Children.back();
              Leaf->Registers.Body.back().Value = P.M.Statements[1].Value;
            }),
            "Bug: an access goes round its ring");
}

TEST_F(PrimitivesTest, VerifierChecksAWorkingCopy) {
  auto Broken = [&](auto Break) {
    Plan P = plan(Columns, Panels + "1: stage copy of A");
    Node &Scope = P.Root.Children[0].Children[0];
    Break(Scope, Scope.Children[1].Children[0].Children[0].Registers.Body[0],
          P.M.Statements[0]);
    return refusalOf([&] { verify(P); });
  };
  EXPECT_EQ(Broken([](auto &, auto &, auto &) {}), "none");
  EXPECT_EQ(
      Broken([](Node &Scope, auto &, auto &) { Scope.Children.pop_back(); }),
      "Bug: a copy is not made or not put back");
  EXPECT_EQ(Broken([](auto &, auto &Member, const Statement &S) {
              Member.Value = S.Value;
            }),
            "Bug: an access goes round its copy");
  EXPECT_EQ(Broken([](Node &Scope, auto &, auto &) {
              isl::set &Back = Scope.Children[2].Parts[0].Domain;
              Back = whereNonNegative(Back, Poly(counter(0)) - 1);
            }),
            "Bug: a copy moves the wrong cells");
}

TEST_F(PrimitivesTest, SpellingDoesNotMatter) {
  std::string Clean =
      outline(nests::Product,
              "tile k by 8\n unrollAndJam i by 2\n vectorise j by 2 x 4");
  for (const char *Steps :
       {"TILE K BY 8\r\n\r\n\tUnroll and jam I by 2;\r\nvectorize j by 2x4\r\n",
        "tile k by 8 # rows\runroll_and_jam i by 2 // x\rvectorise j by 2*4"})
    EXPECT_EQ(outline(nests::Product, Steps), Clean);
  EXPECT_EQ(readSections("\xEF\xBB\xBFNest F Loop 2").at(0).Nest.First, 2U);
}

TEST_F(PrimitivesTest, FaultsHaveALineAndACause) {
  for (auto [Steps, Text] :
       {std::pair("\n\ntile i 8", "3: expected 'by', but found '8'"),
        {"tile i by", "1: expected the size, but the line ends"},
        {"tile i by 0", "the size must be from 2 to"},
        {"tile i by 99999999999999999999", "the size must be from 2 to"},
        {"tile x by 8", "'x' is no counter of S0"},
        {"tyle i by 8", "'tyle' is no step; choose among"},
        {"distribute S7", "'s7' is no statement; the nest's last is S0"},
        {"2: permute i", "no earlier step makes its place"},
        {"stage b in q", "no enclosing loop is named 'q'"},
        {"statement S0(i)", "it has 1 names, but the nest needs 3"},
        {"tile i by 8 \xE2\x80\x94", "not plain ASCII"},
        {"nest f loop 1", "line 1 has a plan for this loop already"}})
    EXPECT_PROBLEM(nests::Product, Steps, Text);
}

} // namespace
} // namespace facet
