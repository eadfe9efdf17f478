// Each test takes a plan that the check accepts and breaks it in one way. The
// plans are written by hand, so that they owe nothing to the scheduler.

#include "Text.h"

#include "verify/Verify.h"

#include <algorithm>

namespace facet {
namespace {

using Parts = std::vector<Part>;
/// Makes the node that runs some instances.
using Shape = std::function<Node(const Parts &)>;

const Poly Lane = Symbol{Symbol::Lane}, Copy = Symbol{Symbol::Copy};
const std::string Row = "[i] : 0 <= i < p0";
const std::string Square = "[i,j] : 0 <= i,j < p0";

/// The same position for each statement. No model here has more than two.
Axis along(const Poly &Position) { return {{0, Position}, {1, Position}}; }

Loop over(const Poly &Position, const Poly &Var, int64_t Step = 1) {
  return {along(Position), Var.symbols().at(0), Step};
}

RegisterTile::Spread spread(const Poly &Position, const Poly &First,
                            unsigned Count) {
  return {along(Position), First, Count};
}

Shape repeat(const Loop &L, const Shape &Body) {
  return [=](const Parts &All) {
    Node N{Node::Repeat, All};
    N.Loop = L;
    N.Children.push_back(Body(L.enter(All)));
    return N;
  };
}

Shape sequence(const std::vector<Shape> &Children) {
  return [=](const Parts &All) {
    Node N{Node::Sequence, All};
    for (const Shape &Child : Children)
      N.Children.push_back(Child(All));
    return N;
  };
}

Shape only(StmtId S, const Shape &Body) {
  return [=](const Parts &All) {
    return Body({*std::ranges::find(All, S, &Part::Stmt)});
  };
}

/// Runs the instances at which the polynomial is at least 0.
Shape where(const Poly &Test, const Shape &Body) {
  return [=](Parts All) {
    for (Part &X : All)
      X.Domain = whereNonNegative(X.Domain, Test);
    return Body(All);
  };
}

/// A tile in which every statement has these counters.
Shape tile(const Polys &Counters, const RegisterTile &Registers = {}) {
  return [=](const Parts &All) {
    Node N{Node::Tile, All};
    N.Registers = Registers;
    N.Registers.Body.assign(All.size(), {.Counters = Counters});
    return N;
  };
}

Shape row() { return tile({V0}, {.Loops = {over(I, V0)}}); }

void addExpressions(Node &N, const Model &M) {
  for (unsigned X = 0; X < N.Registers.Body.size(); ++X) {
    N.Registers.Body[X].Target = M.Statements[N.Parts[X].Stmt].Target;
    N.Registers.Body[X].Value = M.Statements[N.Parts[X].Stmt].Value;
  }
  for (Node &Child : N.Children)
    addExpressions(Child, M);
}

/// The same access, covering the next cell of its row too.
ExprRef widened(const ExprRef &Cell) {
  auto Wide = std::make_shared<Expr>(*Cell);
  Polys Next = Cell->Subscripts;
  Next.back() += 1;
  Wide->Cells = Cell->Cells.unite(
      toMap(Next, Cell->Cells.domain().space(), arrayName(Cell->Id)));
  return Wide;
}

const std::string Legal = "none";

std::string faultOf(const Plan &P) {
  try {
    verify(P);
    return Legal;
  } catch (const Refusal &R) {
    EXPECT_EQ(R.kind(), RefusalKind::Bug);
    return R.Detail;
  }
}

class VerifyTest : public IslTest {
protected:
  static Plan plan(const Model &M, const Shape &Root) {
    Plan P{M, static_cast<StmtId>(M.Statements.size()), Root(partsOf(M))};
    addExpressions(P.Root, M);
    return P;
  }

  std::string fault(const ModelText &Text, const Shape &Root) const {
    return faultOf(plan(model(Text), Root));
  }

  /// Storage for these cells, with these extents.
  Buffer buffer(ArrayId A, const std::string &Cells,
                const Polys &Extents) const {
    Buffer B{A, set(arrayName(A) + Cells)};
    for (unsigned D = 0; D < Extents.size(); ++D)
      B.Layout.push_back({D, toAff(Extents[D], set(":").space()), true});
    return B;
  }
};

const ModelText Independent = {{Row, {0, 0}, "B[i] = A[i]"}};
const ModelText Chain = {{Row, {0, 0}, "A[i] = A[i - 1]"}};
const ModelText Pair = {{Row, {0, 0}, "B[i] = A[i]"},
                        {Row, {0, 1}, "C[i] = B[i]"}};

TEST_F(VerifyTest, ReversedLoop) {
  Shape Forwards = repeat(over(I, V0), tile({V0}));
  Shape Backwards = repeat(over(-I, V0), tile({-V0}));
  Shape BackwardsInTile = tile({-V0}, {.Loops = {over(-I, V0)}});
  EXPECT_EQ(fault(Independent, Backwards), Legal);
  EXPECT_EQ(fault(Independent, BackwardsInTile), Legal);
  // A read after a write, a write after a read, and a write after a write.
  for (const char *Text :
       {"A[i] = A[i - 1]", "A[i] = A[i + 1]", "A[0] = B[i]", "A[0]? = B[i]"}) {
    SCOPED_TRACE(Text);
    ModelText Nest = {{Row, {0, 0}, Text}};
    EXPECT_EQ(fault(Nest, Forwards), Legal);
    EXPECT_EQ(fault(Nest, Backwards), "a loop reverses a dependence");
    EXPECT_EQ(fault(Nest, BackwardsInTile), "a loop reverses a dependence");
  }
}

TEST_F(VerifyTest, DependenceThatNeedsALargeSize) {
  Shape Backwards = repeat(over(-I, V0), tile({-V0}));
  const std::string Far = "A[i] = A[i - 1000000]";
  EXPECT_EQ(fault({{"[i] : 0 <= i < 1000000", {0, 0}, Far}}, Backwards), Legal);
  EXPECT_EQ(fault({{Row, {0, 0}, Far}}, Backwards),
            "a loop reverses a dependence");
}

TEST_F(VerifyTest, Interchange) {
  Shape Source = repeat(over(I, V0), repeat(over(J, V1), tile({V0, V1})));
  Shape Swapped = repeat(over(J, V1), repeat(over(I, V0), tile({V0, V1})));
  EXPECT_EQ(fault(nests::ColumnSums, Swapped), Legal);
  EXPECT_EQ(fault(nests::Slanted, Source), Legal);
  EXPECT_EQ(fault(nests::Slanted, Swapped), "a loop reverses a dependence");
}

TEST_F(VerifyTest, TilesNeedASkew) {
  auto Tiled = [](int64_t Skew) {
    Poly Position = J + I * Skew;
    return repeat(over(I, V2, 32),
                  repeat(over(Position, Symbol{Symbol::Var, 3}, 32),
                         tile({V0, V1 - V0 * Skew},
                              {.Loops = {over(I, V0), over(Position, V1)}})));
  };
  EXPECT_EQ(fault(nests::Slanted, Tiled(1)), Legal);
  EXPECT_EQ(fault(nests::Slanted, Tiled(0)), "a loop reverses a dependence");
}

TEST_F(VerifyTest, FusionNeedsAShift) {
  ModelText Nests = {{Row, {0, 0}, "B[i] = A[i]"},
                     {Row, {1, 0}, "C[i] = B[i + 1]"}};
  auto Fused = [](int64_t Shift) {
    Loop L = over(I, V0);
    L.Position[1] += Shift;
    return repeat(L,
                  sequence({only(0, tile({V0})), only(1, tile({V0 - Shift}))}));
  };
  EXPECT_EQ(fault(Nests, Fused(1)), Legal);
  EXPECT_EQ(fault(Nests, Fused(0)), "a loop reverses a dependence");
}

TEST_F(VerifyTest, SwappedSequence) {
  EXPECT_EQ(fault(Pair, sequence({only(0, row()), only(1, row())})), Legal);
  EXPECT_EQ(fault(Pair, sequence({only(1, row()), only(0, row())})),
            "a sequence reverses a dependence");
}

TEST_F(VerifyTest, SwappedHalvesOfOneStatement) {
  Shape Low = where(4 - I, row()), High = where(I - 5, row());
  EXPECT_EQ(fault(Chain, sequence({Low, High})), Legal);
  EXPECT_EQ(fault(Independent, sequence({High, Low})), Legal);
  EXPECT_EQ(fault(Chain, sequence({High, Low})),
            "a sequence reverses a dependence");
}

TEST_F(VerifyTest, SwappedTermsOfAFold) {
  Shape Swapped = sequence({where(I - 5, row()), where(4 - I, row())});
  EXPECT_EQ(fault({{Row, {0, 0}, "A[0] = A[0] | B[i]"}}, Swapped), Legal);
  for (const char *Text : {"A[0] = A[0] + B[i]", "A[0] = A[0] | A[i]",
                           "A[i] = A[i] | A[i - 1]", "A[i] = A[i] | A[i + 1]"})
    EXPECT_EQ(fault({{Row, {0, 0}, Text}}, Swapped),
              "a sequence reverses a dependence")
        << Text;
}

TEST_F(VerifyTest, SwappedStatementsInATile) {
  Shape Swapped =
      sequence({[](const Parts &All) { return row()({All[1], All[0]}); }});
  EXPECT_EQ(fault(Pair, sequence({row()})), Legal);
  EXPECT_EQ(fault(Pair, Swapped), "a tile's statements are out of order");
}

TEST_F(VerifyTest, DependentLanes) {
  auto Lanes = [](const Poly &Across, const Poly &Down, const Polys &Counters) {
    return repeat(over(Across, V0, 4),
                  tile(Counters, {.Loops = {over(Down, V1)},
                                  .Lanes = spread(Across, V0, 4),
                                  .VectorLength = 4}));
  };
  EXPECT_EQ(fault(nests::ColumnSums, Lanes(J, I, {V1, V0 + Lane})), Legal);
  EXPECT_EQ(fault(nests::ColumnSums, Lanes(I, J, {V0 + Lane, V1})),
            "lanes share a dependence");
}

TEST_F(VerifyTest, LanesUpToTheDistanceOfADependence) {
  auto Lanes = [](unsigned Count) {
    return repeat(over(I, V0, Count),
                  tile({V0 + Lane},
                       {.Lanes = spread(I, V0, Count), .VectorLength = Count}));
  };
  ModelText Nest = {{Row, {0, 0}, "A[i] = A[i - 4]"}};
  EXPECT_EQ(fault(Nest, Lanes(4)), Legal);
  EXPECT_EQ(fault(Nest, Lanes(5)), "lanes share a dependence");
}

TEST_F(VerifyTest, LanesThatStoreToOneCell) {
  Shape Lanes =
      repeat(over(I, V0, 4),
             tile({V0 + Lane}, {.Lanes = spread(I, V0, 4), .VectorLength = 4}));
  const std::string Once = "[i] : i = p0";
  EXPECT_EQ(fault({{Once, {0, 0}, "B[i] = A[i]"}}, Lanes), Legal);
  EXPECT_EQ(fault({{Once, {0, 0}, "B[0] = A[i]"}}, Lanes),
            "all lanes store to one cell");
}

TEST_F(VerifyTest, DependentCopiesMarkedIndependent) {
  auto Copies = [](bool AreIndependent) {
    return repeat(over(I, V0, 4),
                  tile({V0 + Copy}, {.Copies = spread(I, V0, 4),
                                     .AreCopiesIndependent = AreIndependent}));
  };
  EXPECT_EQ(fault(Independent, Copies(true)), Legal);
  EXPECT_EQ(fault(Chain, Copies(false)), Legal);
  EXPECT_EQ(fault(Chain, Copies(true)),
            "independent copies share a dependence");
}

TEST_F(VerifyTest, ReversedCopies) {
  Shape Reversed = repeat(
      over(I, V0, 4), tile({V0 + 3 - Copy}, {.Copies = spread(-I, -V0 - 3, 4),
                                             .AreCopiesIndependent = false}));
  EXPECT_EQ(fault(Independent, Reversed), Legal);
  EXPECT_EQ(fault(Chain, Reversed), "copies reverse a dependence");
}

TEST_F(VerifyTest, UnrollAndJam) {
  Shape Jammed = repeat(over(I, V0, 2),
                        tile({V0 + Copy, V1}, {.Loops = {over(J, V1)},
                                               .Copies = spread(I, V0, 2),
                                               .AreCopiesIndependent = false}));
  EXPECT_EQ(fault(nests::ColumnSums, Jammed), Legal);
  EXPECT_EQ(fault(nests::Slanted, Jammed), "a loop reverses a dependence");
}

TEST_F(VerifyTest, ThreadsOnACarryingLoop) {
  auto Threads = [](const Poly &Position) {
    Loop L = over(Position, V2);
    L.Last = {Symbol::Var, 3};
    return repeat(L, tile({V0, V1}, {.Loops = {over(I, V0), over(J, V1)}}));
  };
  EXPECT_EQ(fault(nests::ColumnSums, Threads(J)), Legal);
  EXPECT_EQ(fault(nests::ColumnSums, Threads(I)), "threads share a dependence");
}

TEST_F(VerifyTest, WavefrontNeedsASlant) {
  auto Front = [](int64_t Slant) {
    return repeat(over(I, V0, 4), tile({V0 + Lane, V1 - (V0 + Lane) * Slant},
                                       {.Loops = {over(J + I * Slant, V1)},
                                        .Lanes = spread(I, V0, 4),
                                        .VectorLength = 4,
                                        .IsWavefront = true}));
  };
  EXPECT_EQ(fault(nests::ColumnSums, Front(1)), Legal);
  EXPECT_EQ(fault(nests::ColumnSums, Front(0)),
            "a wavefront has a dependence along it");
  EXPECT_EQ(fault(nests::Slanted, Front(2)), Legal);
  EXPECT_EQ(fault(nests::Slanted, Front(1)),
            "a wavefront has a dependence along it");
}

TEST_F(VerifyTest, PipelineThatLooksAhead) {
  Loop Stages = over(I, V0);
  Stages.IsPipelined = true;
  Shape Pipeline = repeat(Stages, repeat(over(J, V1), tile({V0, V1})));
  EXPECT_EQ(fault(nests::ColumnSums, Pipeline), Legal);
  EXPECT_EQ(fault(nests::Slanted, Pipeline), "a pipeline's stage looks ahead");
}

TEST_F(VerifyTest, MissingOrDoubledInstance) {
  auto Split = [](int64_t Second) {
    return sequence({where(4 - I, row()), where(I - Second, row())});
  };
  EXPECT_EQ(fault(Independent, Split(5)), Legal);
  EXPECT_EQ(fault(Independent, Split(6)), "an instance never runs");
  EXPECT_EQ(fault(Independent, Split(4)), "an instance runs twice");
}

TEST_F(VerifyTest, MissingOrDoubledStatement) {
  Shape First = only(0, row()), Second = only(1, row());
  EXPECT_EQ(fault(Pair, sequence({First})), "an instance never runs");
  EXPECT_EQ(fault(Pair, sequence({First, Second, Second})),
            "an instance runs twice");
  EXPECT_EQ(fault(Pair, First), "a node has the wrong instances");
}

TEST_F(VerifyTest, LoopBodyThatDropsAnInstance) {
  auto From = [](int64_t First) {
    return repeat(over(I, V0), where(I - First, tile({V0})));
  };
  EXPECT_EQ(fault(Independent, From(0)), Legal);
  EXPECT_EQ(fault(Independent, From(1)), "a node has the wrong instances");
}

TEST_F(VerifyTest, TileNarrowerThanItsStep) {
  auto Step = [](int64_t Size) {
    return repeat(
        over(I, V0, Size),
        tile({V0 + Lane}, {.Lanes = spread(I, V0, 4), .VectorLength = 4}));
  };
  EXPECT_EQ(fault(Independent, Step(4)), Legal);
  EXPECT_EQ(fault(Independent, Step(5)), "an instance lies outside its tile");
}

TEST_F(VerifyTest, WrongCounters) {
  auto With = [&](const Polys &Counters) {
    return fault(
        nests::Transpose,
        repeat(over(I, V0, 2), tile(Counters, {.Loops = {over(J, V1, 4)},
                                               .Lanes = spread(J, V1, 4),
                                               .Copies = spread(I, V0, 2),
                                               .VectorLength = 4})));
  };
  const std::string Wrong = "a point of a tile runs the wrong instance";
  EXPECT_EQ(With({V0 + Copy, V1 + Lane}), Legal);
  EXPECT_EQ(With({V0 + Lane, V1 + Copy}), Wrong);
  EXPECT_EQ(With({V0 + Copy, V1 + Lane + 1}), Wrong);
  EXPECT_EQ(With({V0, V1 + Lane}), Wrong);
}

TEST_F(VerifyTest, MissingLoop) {
  EXPECT_EQ(fault(nests::Transpose, repeat(over(I, V0), tile({V0, 0}))),
            "a point of a tile runs the wrong instance");
}

TEST_F(VerifyTest, OpenLeaf) {
  EXPECT_EQ(fault(Independent,
                  [](const Parts &All) { return Node{Node::Open, All}; }),
            "a leaf is still open");
}

TEST_F(VerifyTest, CellsThatHideADependence) {
  auto With = [&](const std::string &Cells) {
    Model M = model(Chain);
    auto Read = std::make_shared<Expr>(*M.Statements[0].Value);
    Read->Cells = map(Cells);
    M.Statements[0].Value = Read;
    return faultOf(plan(M, row()));
  };
  const std::string Wrong = "an access's cells differ from its subscripts";
  EXPECT_EQ(With("S0[i] -> A0[e] : e < i"), Legal);
  EXPECT_EQ(With("S0[i] -> A0[i]"), Wrong);
  EXPECT_EQ(With("S0[i] -> A0[i - 1] : i > 0"), Wrong);
  EXPECT_EQ(With("S0[i] -> A1[i - 1]"), Wrong);
}

TEST_F(VerifyTest, CellsThatMissHalfAnElement) {
  Model M = model(Independent);
  M.Arrays[0].Unit = 4;
  EXPECT_EQ(faultOf(plan(M, row())),
            "an access's cells differ from its subscripts");
  M.Statements[0].Target = widened(M.Statements[0].Target);
  EXPECT_EQ(faultOf(plan(M, row())), Legal);
}

/// for i: { buffer T; for j: T[i][j] = ...; for j: ... = T[i][j] }
class TemporaryTest : public VerifyTest {
protected:
  void SetUp() override {
    Shape Inner = tile({V0, V1}, {.Loops = {over(J, V1)}});
    P.emplace(
        plan(withTemporary("B[i,j] = T[i,j]"),
             repeat(over(I, V0), sequence({only(0, Inner), only(1, Inner)}))));
    body().Buffers = {oneRow(P0)};
    ASSERT_EQ(faultOf(*P), Legal);
  }

  /// The temporary is array 0.
  Model withTemporary(const std::string &Use) const {
    Model M = model(
        {{Square, {0, 0, 0}, "T[i,j] = A[i,j]"}, {Square, {0, 1, 0}, Use}});
    M.Arrays[0].Kind = Array::Temporary;
    return M;
  }

  Buffer oneRow(const Poly &Length) const {
    return buffer(0, "[v0,j] : 0 <= j < p0", {1, Length});
  }

  Node &body() { return P->Root.Children[0]; }

  std::optional<Plan> P;
};

TEST_F(TemporaryTest, BufferTooSmall) {
  body().Buffers = {oneRow(P0 - 1)};
  EXPECT_EQ(faultOf(*P), "a buffer is too small");
  body().Buffers = {oneRow(1000000)};
  EXPECT_EQ(faultOf(*P), "a buffer is too small");
}

TEST_F(TemporaryTest, BufferMissesACell) {
  body().Buffers = {buffer(0, "[v0,j] : 0 < j < p0", {1, P0})};
  EXPECT_EQ(faultOf(*P), "a buffer misses a cell");
}

TEST_F(TemporaryTest, SlotsNarrowerThanTheirValues) {
  P->M.Arrays[0].Unit = 4;
  P->M.Statements[0].Target = widened(P->M.Statements[0].Target);
  P->M.Statements[1].Value = widened(P->M.Statements[1].Value);
  addExpressions(P->Root, P->M);
  body().Buffers = {buffer(0, "[v0,j] : 0 <= j <= p0", {1, P0 + 1})};
  EXPECT_EQ(faultOf(*P), "two values share a slot");
}

TEST_F(TemporaryTest, RowThatDoesNotStartAtZero) {
  body().Buffers[0].Layout[1].IsRelative = false;
  EXPECT_EQ(faultOf(*P), Legal);
  body().Buffers[0].Layout[0].IsRelative = false;
  EXPECT_EQ(faultOf(*P), "a buffer is too small");
}

TEST_F(TemporaryTest, BufferLacksADimension) {
  body().Buffers[0].Layout.pop_back();
  EXPECT_NE(faultOf(*P), Legal);
}

TEST_F(TemporaryTest, BufferFurtherOutNeedsEveryRow) {
  body().Buffers.clear();
  P->Root.Buffers = {buffer(0, Square, {P0, P0})};
  EXPECT_EQ(faultOf(*P), Legal);
  P->Root.Buffers = {buffer(0, Square, {1, P0})};
  EXPECT_EQ(faultOf(*P), "a buffer is too small");
}

TEST_F(TemporaryTest, BufferScopedInsideASequence) {
  body().Buffers.clear();
  for (Node &Child : body().Children)
    Child.Buffers = {oneRow(P0)};
  EXPECT_EQ(faultOf(*P), "a value outlives its buffer");
}

TEST_F(TemporaryTest, BufferScopedInsideTheLoopThatCarriesIt) {
  P->M = withTemporary("B[i,j] = T[i - 1,j]");
  addExpressions(P->Root, P->M);
  body().Buffers = {
      buffer(0, "[i,j] : v0 - 1 <= i <= v0 and 0 <= j < p0", {2, P0})};
  EXPECT_EQ(faultOf(*P), "a value outlives its buffer");
  body().Buffers.clear();
  P->Root.Buffers = {
      buffer(0, "[i,j] : -1 <= i < p0 and 0 <= j < p0", {P0 + 1, P0})};
  EXPECT_EQ(faultOf(*P), Legal);
}

TEST_F(TemporaryTest, RegisterLastsOneIteration) {
  auto InRegister = [&](const std::string &Use) {
    Plan Fused = plan(withTemporary(Use),
                      tile({V0, V1}, {.Loops = {over(I, V0), over(J, V1)}}));
    Fused.InRegisters = {0};
    return faultOf(Fused);
  };
  EXPECT_EQ(InRegister("B[i,j] = T[i,j]"), Legal);
  EXPECT_EQ(InRegister("B[i,j] = T[i,j - 1]"), "a value outlives its buffer");
}

class PackingTest : public VerifyTest {
protected:
  /// { buffer Q; for j: Q[j] = A[0][j]; for i, j: Target = Q[j] }
  Plan packed(const std::string &Target = "B[i,j]",
              const std::string &Read = "A[0,j]",
              const std::string &Filled = "A[0,i]") const {
    Model M = model({{Square, {0, 0, 0}, Target + " = " + Read},
                     {Row, {0, 0}, "Q[i] = " + Filled}});
    ArrayId Q = arrayNamed(M, "Q");
    M.Arrays[Q].Kind = Array::Packed;
    Plan P = plan(
        M, sequence({only(1, row()),
                     only(0, tile({V1, V2},
                                  {.Loops = {over(I, V1), over(J, V2)}}))}));
    P.FirstFill = 1;
    P.Root.Parts.pop_back();
    P.Root.Buffers = {buffer(Q, Row, {P0})};
    fill(P).Fills = {{{0, M.Statements[0].Value}}, {J}};
    readFrom(P, J);
    return P;
  }

  void SetUp() override { ASSERT_EQ(faultOf(packed()), Legal); }

  static Node &fill(Plan &P) { return P.Root.Children[0]; }

  static void readFrom(Plan &P, const Poly &Slot) {
    const Statement &Reader = P.M.Statements[0];
    P.Root.Children[1].Registers.Body[0].Value = makeCell(
        arrayNamed(P.M, "Q"), Reader.Value->Type, {Slot}, Reader.Domain);
  }
};

TEST_F(PackingTest, OperandOverwritten) {
  EXPECT_EQ(faultOf(packed("A[i + 1,j]")), Legal);
  EXPECT_EQ(faultOf(packed("A[i,j]")), "a packed operand is overwritten");
}

TEST_F(PackingTest, FillMissesACell) {
  Plan P = packed();
  fill(P).Parts[0].Domain = set("S1[i] : 0 < i < p0");
  EXPECT_EQ(faultOf(P), "a fill has the wrong cells");
}

TEST_F(PackingTest, FillCopiesOtherCells) {
  Plan P = packed();
  Statement &S = P.M.Statements[1];
  S.Value = makeCell(S.Value->Id, S.Value->Type, {1, I}, S.Domain);
  addExpressions(fill(P), P.M);
  EXPECT_EQ(faultOf(P), "a fill copies the wrong cells");
}

TEST_F(PackingTest, FillComputesAnotherValue) {
  auto With = [&](const std::string &Filled) {
    return faultOf(packed("B[i,j]", "A[0,j] * 2", Filled));
  };
  EXPECT_EQ(With("A[0,i] * 2"), Legal);
  for (const char *Other : {"A[0,i] + 2", "A[0,i] * 3", "2 * A[0,i]", "A[0,i]"})
    EXPECT_EQ(With(Other), "a fill computes the wrong value") << Other;
}

TEST_F(PackingTest, ValuesShareASlot) {
  Plan P = packed();
  Statement &S = P.M.Statements[1];
  S.Target = makeCell(S.Target->Id, S.Target->Type, {0}, S.Domain);
  addExpressions(fill(P), P.M);
  readFrom(P, 0);
  EXPECT_EQ(faultOf(P), "two values share a slot");
}

TEST_F(PackingTest, FillWritesOutsideItsBuffer) {
  Plan P = packed();
  P.Root.Buffers = {buffer(arrayNamed(P.M, "Q"), "[i] : 0 < i < p0", {P0})};
  EXPECT_EQ(faultOf(P), "a buffer misses a cell");
}

TEST_F(PackingTest, FillHasNoReader) {
  Plan P = packed();
  fill(P).Fills->Readers[0].first = 1;
  EXPECT_EQ(faultOf(P), "a buffer is filled for nobody");
}

TEST_F(PackingTest, FillHasWrongCounters) {
  Plan P = packed();
  fill(P).Registers.Body[0].Counters = {V0 + 1};
  EXPECT_EQ(faultOf(P), "a point of a tile runs the wrong instance");
}

TEST_F(PackingTest, BufferTooSmall) {
  Plan P = packed();
  P.Root.Buffers = {buffer(arrayNamed(P.M, "Q"), Row, {P0 - 1})};
  EXPECT_EQ(faultOf(P), "a buffer is too small");
}

TEST_F(PackingTest, BufferScopedToItsFill) {
  Plan P = packed();
  std::swap(P.Root.Buffers, fill(P).Buffers);
  EXPECT_NE(faultOf(P), Legal);
}

TEST_F(PackingTest, FillAfterItsReader) {
  Plan P = packed();
  std::ranges::reverse(P.Root.Children);
  EXPECT_NE(faultOf(P), Legal);
}

TEST_F(PackingTest, FillMissing) {
  Plan P = packed();
  P.Root.Children.erase(P.Root.Children.begin());
  EXPECT_NE(faultOf(P), Legal);
}

TEST_F(PackingTest, ReaderTakesAnotherSlot) {
  Plan P = packed();
  readFrom(P, I);
  EXPECT_NE(faultOf(P), Legal);
}

} // namespace
} // namespace facet
