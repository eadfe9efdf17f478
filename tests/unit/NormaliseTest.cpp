#include "Text.h"

#include "normalise/Normalise.h"
#include "normalise/Steps.h"

#include <algorithm>

namespace facet {
namespace {

using Point = std::vector<int64_t>;
/// Each written cell's value, as a term over the inputs and the initial cells.
using Memory = std::map<std::string, std::string>;

/// Runs a model in source order, on terms rather than numbers.
class Interpreter {
public:
  Interpreter(const Model &M, int64_t Size) : M(M), Size(Size) {}

  /// The user's memory at the end.
  Memory run() {
    std::multimap<Point, std::pair<const Statement *, Point>> Instances;
    for (const Statement &S : M.Statements)
      for (const Point &At : pointsOf(S.Domain))
        Instances.insert({valuesOf(S.timestamp(M.depth()), At), {&S, At}});
    for (const auto &[Time, Instance] : Instances) {
      const auto &[S, At] = Instance;
      std::string Value = termOf(*S->Value, At);
      if (S->Target->When)
        Value = "either(" + Value + "," + termOf(*S->Target, At) + ")";
      memoryOf(*S->Target)[nameOf(*S->Target, At)] = Value;
    }
    std::erase_if(User, [](const auto &C) { return C.first == C.second; });
    return User;
  }

private:
  std::vector<Point> pointsOf(const isl::set &Domain) const {
    std::vector<Point> Points;
    projectOut(between(Domain, Size, P0, Size), [](Symbol) {
      return true;
    }).foreach_point([&](const isl::point &P) {
      Point &At = Points.emplace_back(Domain.tuple_dim());
      for (unsigned D = 0; D < At.size(); ++D)
        At[D] = P.multi_val().at(D).num_si();
    });
    return Points;
  }

  Point valuesOf(const Polys &Functions, const Point &At) const {
    Point Values;
    for (const Poly &P : Functions)
      Values.push_back(P.substitute([&](Symbol S) {
                          return Poly(S.Kind == Symbol::Counter ? At.at(S.Index)
                                                                : Size);
                        }).constant());
    return Values;
  }

  Memory &memoryOf(const Expr &Cell) {
    return M.Arrays[Cell.Id].isScratch() ? Scratch : User;
  }

  std::string nameOf(const Expr &Cell, const Point &At) const {
    return M.Arrays[Cell.Id].Name +
           testing::PrintToString(valuesOf(Cell.Subscripts, At));
  }

  std::string termOf(const Expr &E, const Point &At) {
    if (E.Kind == Expr::Input)
      return std::to_string(E.Id);
    if (E.Kind == Expr::Op)
      return "(" + termOf(*E.Operands[0], At) + static_cast<char>(E.Id) +
             termOf(*E.Operands[1], At) + ")";
    std::string Name = nameOf(E, At);
    return memoryOf(E).try_emplace(Name, Name).first->second;
  }

  const Model &M;
  int64_t Size;
  Memory User, Scratch;
};

void expectSameResults(const Model &Before, const Model &After) {
  for (int64_t Size : {0, 1, 2, 4})
    EXPECT_EQ(Interpreter(After, Size).run(), Interpreter(Before, Size).run())
        << "with p0 = " << Size << " in\n"
        << toString(After);
}

/// Some access to the array, or null if there is none.
ExprRef accessTo(const Model &M, const std::string &Name) {
  for (const Statement &S : M.Statements)
    for (const ExprRef &E : S.accesses())
      if (E->Id == arrayNamed(M, Name))
        return E;
  return nullptr;
}

const std::string Row = "[i] : 0 <= i < p0";
const std::string Square = "[i,j] : 0 <= i,j < p0";
const std::string Cube = "[i,j,k] : 0 <= i,j,k < p0";

/// Each member also checks that the model computes what it did before.
class NormaliseTest : public IslTest {
protected:
  Model normalised(const ModelText &Text) const {
    Model M = normalise(model(Text));
    expectSameResults(model(Text), M);
    return M;
  }

  /// Whether mapOntoCell removes the scalar s.
  bool mapsOntoCell(const ModelText &Text) const {
    Model M = model(Text);
    bool Changed = mapOntoCell(M, arrayNamed(M, "s"));
    EXPECT_EQ(Changed, !accessTo(M, "s"));
    expectSameResults(model(Text), M);
    return Changed;
  }

  /// Whether forwardRead replaces the last statement's first read.
  bool forwards(const ModelText &Text) const {
    Model M = model(Text);
    bool Changed = forwardRead(M, M.Statements.size() - 1,
                               M.Statements.back().reads().at(0));
    expectSameResults(model(Text), M);
    return Changed;
  }
};

ModelText rowSums(const std::string &Update, const std::string &Store) {
  return {{Row, {0, 0}, "s = 0"},
          {Square, {0, 1, 0}, Update},
          {Row, {0, 2}, Store}};
}

TEST_F(NormaliseTest, UsersSumAndPromotedCellComeOutAlike) {
  for (const char *Start : {"s = 0", "s = C[i,j]"}) {
    Model M = normalised({{Square, {0, 0, 0}, Start},
                          {Cube, {0, 0, 1, 0}, "s = s + A[i,k] * B[k,j]"},
                          {Square, {0, 0, 2}, "C[i,j] = s"}});
    EXPECT_FALSE(accessTo(M, "s")) << Start;
    const Statement &Update = M.Statements.back();
    EXPECT_EQ(Update.depth(), 3U) << Start;
    EXPECT_EQ(Update.Target->Id, arrayNamed(M, "C")) << Start;
    EXPECT_EQ(Update.Target->Subscripts, (Polys{I, J})) << Start;
  }
}

TEST_F(NormaliseTest, MapsOntoACellThatIsFree) {
  EXPECT_TRUE(mapsOntoCell(rowSums("s = s + A[i,j]", "X[i] = s")));
  EXPECT_TRUE(mapsOntoCell(rowSums("s = s + A[i,j]", "X[i] = s / 2")));
  EXPECT_TRUE(mapsOntoCell(rowSums("s = s + X[i - 1]", "X[i] = s")));
}

TEST_F(NormaliseTest, DoesNotMapOntoACellThatTheLoopReads) {
  EXPECT_FALSE(mapsOntoCell(rowSums("s = s + X[j]", "X[i] = s")));
}

TEST_F(NormaliseTest, DoesNotMapOntoACellWhoseOldValueIsNeeded) {
  EXPECT_FALSE(mapsOntoCell(rowSums("s = s + A[i,j]", "X[i] = s + X[i]")));
}

TEST_F(NormaliseTest, DoesNotMapOntoACellThatMayNotBeStoredTo) {
  EXPECT_FALSE(mapsOntoCell(rowSums("s = s + A[i,j]", "X[i]? = s")));
  ModelText Partial = rowSums("s = s + A[i,j]", "X[i] = s");
  Partial[2].Domain = "[i] : 0 < i < p0";
  EXPECT_FALSE(mapsOntoCell(Partial));
}

TEST_F(NormaliseTest, DoesNotMapARunningTotalOntoChangingCells) {
  EXPECT_FALSE(mapsOntoCell({{"[]", {0}, "s = 0"},
                             {Square, {1, 0, 0}, "s = s + A[i,j]"},
                             {Row, {1, 1}, "X[i] = s"}}));
}

TEST_F(NormaliseTest, ReloadsACarriedLoad) {
  Model M = normalised({{"[]", {0}, "s = A[0]"},
                        {Row, {1, 0}, "B[i] = s + A[i + 1]"},
                        {Row, {1, 1}, "s = A[i + 1]"}});
  EXPECT_FALSE(accessTo(M, "s"));
  EXPECT_TRUE(findDependences(M).empty());
}

TEST_F(NormaliseTest, ReloadsAStoredValueUnlessItIsOverwritten) {
  // The division and the second reader rule out recomputing.
  auto Text = [](const std::string &Between) -> ModelText {
    return {{Row, {0, 0}, "s = A[i] / 3"},
            {Row, {0, 1}, "B[i] = s"},
            {Row, {0, 2}, Between},
            {Row, {0, 3}, "C[i] = s + 1"}};
  };
  EXPECT_TRUE(forwards(Text("B[i - 1] = 0")));
  EXPECT_FALSE(forwards(Text("B[i] = 0")));
  EXPECT_FALSE(forwards(Text("B[i]? = 0")));
}

TEST_F(NormaliseTest, RecomputesUnlessAnOperandIsOverwritten) {
  auto Text = [](const std::string &Between) -> ModelText {
    return {{Row, {0, 0}, "s = 2 * A[i]"},
            {Row, {0, 1}, Between},
            {Square, {0, 2, 0}, "B[i,j] = s"}};
  };
  EXPECT_TRUE(forwards(Text("A[i - 1] = 0")));
  EXPECT_FALSE(forwards(Text("A[i] = 0")));
}

TEST_F(NormaliseTest, DoesNotRepeatADivisionInAnInnerLoop) {
  EXPECT_FALSE(forwards(
      {{Row, {0, 0}, "s = 1 / A[i]"}, {Square, {0, 1, 0}, "B[i,j] = s"}}));
}

TEST_F(NormaliseTest, ExpandsAScalarAlongEveryLoopThatDoesNotCarryIt) {
  Model M = normalised({{Square, {0, 0, 0}, "s = A[i,j]"},
                        {Square, {0, 0, 1}, "A[i,j] = B[i,j]"},
                        {Square, {0, 0, 2}, "B[i,j] = s"}});
  ASSERT_TRUE(accessTo(M, "s"));
  EXPECT_EQ(accessTo(M, "s")->Subscripts, (Polys{I, J}));
  EXPECT_TRUE(siteOf(M).isParallel({{0, J}, {1, J}, {2, J}}));
}

TEST_F(NormaliseTest, DoesNotExpandAlongTheLoopThatCarriesIt) {
  Model M = normalised({{Row, {0, 0}, "s = 0"},
                        {Square, {0, 1, 0}, "s = s + A[i,j]"},
                        {Square, {0, 1, 1}, "B[i,j] = s * 2"}});
  ASSERT_TRUE(accessTo(M, "s"));
  EXPECT_EQ(accessTo(M, "s")->Subscripts, Polys{I});
}

TEST_F(NormaliseTest, DropsAScalarThatOnlyFeedsItself) {
  Model M =
      normalised({{Row, {0, 0}, "s = s + A[i]"}, {Row, {0, 1}, "B[i] = A[i]"}});
  ASSERT_EQ(M.Statements.size(), 1U);
  EXPECT_SAME(M.Statements[0].Domain, "S0" + Row);
}

TEST_F(NormaliseTest, DropsARepeatedStoreUnlessTheCellChanged) {
  auto Count = [&](const std::string &Between) {
    return normalised({{Row, {0, 0}, "A[i] = 0"},
                       {Row, {0, 1}, Between},
                       {Row, {0, 2}, "A[i] = 0"}})
        .Statements.size();
  };
  EXPECT_EQ(Count("B[i] = A[i]"), 2U);
  EXPECT_EQ(Count("A[i]? = 1"), 3U);
}

TEST_F(NormaliseTest, RefusesANestThatStoresNothing) {
  EXPECT_EQ(refusalOf([&] { normalise(model({{Row, {0, 0}, "s = A[i]"}})); }),
            "NoEffect");
}

} // namespace
} // namespace facet
