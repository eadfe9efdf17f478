#include "Text.h"

#include "model/Delinearise.h"

namespace facet {
namespace {

class DelineariseTest : public IslTest {
protected:
  /// The shape of an array of doubles, from offsets counted in elements. Checks
  /// that it gives the right addresses, as any shape must.
  ArrayShape shapeOf(const std::string &Domain, const Polys &Offsets,
                     const RowHints &Hints = {}) const {
    std::vector<FlatAccess> Accesses;
    for (const Poly &Offset : Offsets)
      Accesses.push_back({Offset * 8, 8, set(Domain)});
    ArrayShape Shape = delinearise(Accesses, Hints);
    for (unsigned N = 0; N < Accesses.size(); ++N) {
      Poly Address;
      for (unsigned D = 0; D < Shape.Strides.size(); ++D)
        Address += Shape.Subscripts.at(N).at(D) * Shape.Strides[D];
      EXPECT_EQ(Address, Accesses[N].Offset);
    }
    return Shape;
  }

  const std::string Square = "[i,j] : 0 <= i,j < p0";
};

using Subscripts = std::vector<Polys>;

TEST_F(DelineariseTest, VariableLengthArray) {
  ArrayShape Shape = shapeOf("[i,j,k] : 0 <= i,j < p0 and 0 <= k < p1",
                             {(I * P0 + J) * P1 + K});
  EXPECT_EQ(Shape.Unit, 8U);
  EXPECT_EQ(Shape.Strides, (Polys{P0 * P1 * 8, P1 * 8, 8}));
  EXPECT_EQ(Shape.Subscripts, (Subscripts{{I, J, K}}));
}

TEST_F(DelineariseTest, FlatArrayWithALeadingDimension) {
  ArrayShape Shape = shapeOf(Square, {I * P1 + J, J * P1 + I});
  EXPECT_EQ(Shape.Strides, (Polys{P1 * 8, 8}));
  EXPECT_EQ(Shape.Subscripts, (Subscripts{{I, J}, {J, I}}));
}

TEST_F(DelineariseTest, StencilLooksBeforeItsRow) {
  EXPECT_EQ(shapeOf(Square, {I * P0 + J - 1, (I - 1) * P0 + J + 1}).Subscripts,
            (Subscripts{{I, J - 1}, {I - 1, J + 1}}));
}

TEST_F(DelineariseTest, LoopUnrolledAlongRows) {
  ArrayShape Shape = shapeOf(Square, {I * P0 * 2 + J, (I * 2 + 1) * P0 + J});
  EXPECT_EQ(Shape.Strides, (Polys{P0 * 8, 8}));
  EXPECT_EQ(Shape.Subscripts, (Subscripts{{I * 2, J}, {I * 2 + 1, J}}));
}

TEST_F(DelineariseTest, Diagonal) {
  ArrayShape Shape = shapeOf(Square, {J * (P0 + 1), I * P0 + J});
  EXPECT_EQ(Shape.Strides, (Polys{P0 * 8, 8}));
  EXPECT_EQ(Shape.Subscripts, (Subscripts{{J, J}, {I, J}}));
}

TEST_F(DelineariseTest, LastColumn) {
  EXPECT_EQ(shapeOf(Square, {I * P0 + J, I * P0 + P0 - 1}).Subscripts,
            (Subscripts{{I, J}, {I, P0 - 1}}));
}

TEST_F(DelineariseTest, ReversedRowsAndColumns) {
  ArrayShape Shape = shapeOf(Square, {(P0 - 1 - I) * P0 + P0 - 1 - J});
  EXPECT_EQ(Shape.Strides, (Polys{P0 * 8, 8}));
  EXPECT_EQ(Shape.Subscripts, (Subscripts{{P0 - 1 - I, P0 - 1 - J}}));
}

TEST_F(DelineariseTest, ConstantRows) {
  ArrayShape Shape = shapeOf("[i,j] : 0 <= i < p0 and 1 <= j < 99",
                             {I * 100 + J - 1, I * 100 + J + 101, J * 101});
  EXPECT_EQ(Shape.Strides, (Polys{800, 8}));
  EXPECT_EQ(Shape.Subscripts, (Subscripts{{I, J - 1}, {I + 1, J + 1}, {J, J}}));
}

TEST_F(DelineariseTest, LastColumnOfConstantRows) {
  EXPECT_EQ(
      shapeOf("[i,j] : 0 <= i,j < 100", {I * 100 + J, I * 100 + 99}).Subscripts,
      (Subscripts{{I, J}, {I, 99}}));
}

TEST_F(DelineariseTest, TriangleFromTheLastRowUpwards) {
  EXPECT_EQ(
      shapeOf("[i,j] : 0 <= j < i < 100", {I * -101 + J + 10000, I * 100 + J})
          .Subscripts,
      (Subscripts{{-I + 99, J - I + 100}, {I, J}}));
}

TEST_F(DelineariseTest, WrittenRowBeatsCommonerDiagonal) {
  EXPECT_EQ(shapeOf("[i,j] : 0 <= i, j and i + j < 100", {I * 101 + J},
                    {.Products = {800, 808}})
                .Subscripts,
            (Subscripts{{I, I + J}}));
}

TEST_F(DelineariseTest, RowThatOverflowsGivesWayToTheNext) {
  EXPECT_EQ(shapeOf("[i,j] : 0 <= i,j < 100", {I * 99 + 99, I * 100 + J},
                    {.Products = {792, 800}})
                .Subscripts,
            (Subscripts{{I, 99 - I}, {I, J}}));
}

TEST_F(DelineariseTest, StencilLooksBeforeItsPlane) {
  EXPECT_EQ(shapeOf("[i,j,k] : 0 <= i,j,k < 50", {I * 2500 + J * 50 + K - 50})
                .Subscripts,
            (Subscripts{{I, J - 1, K}}));
}

TEST_F(DelineariseTest, RowThatOverflowsIsNoDimension) {
  EXPECT_EQ(shapeOf("[i,j] : 0 <= i,j < 100", {I * 100 + J}).Strides,
            (Polys{800, 8}));
  EXPECT_EQ(shapeOf("[i,j] : 0 <= i,j <= 100", {I * 100 + J}).Strides,
            Polys{8});
}

TEST_F(DelineariseTest, CellIsTheCommonDivisorOfAllAccesses) {
  isl::set Domain = set("[i] : 0 <= i < p0");
  ArrayShape Shape = delinearise({{I * 8, 8, Domain}, {I * 8 + 4, 4, Domain}});
  EXPECT_EQ(Shape.Unit, 4U);
  EXPECT_EQ(Shape.Subscripts, (Subscripts{{I * 2}, {I * 2 + 1}}));
}

} // namespace
} // namespace facet
