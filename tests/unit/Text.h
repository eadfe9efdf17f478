// Sets, maps and models from text, and comparisons of their meaning.
//
// Sets and maps are in isl's notation without the braces. The parameters p0 to
// p3 and the variables v0 to v3 need no declaration.

#ifndef FACET_TESTS_UNIT_TEXT_H
#define FACET_TESTS_UNIT_TEXT_H

#include "support/Refusal.h"
#include "transform/Site.h"

#include <gtest/gtest.h>

namespace facet {

inline const Poly I = counter(0), J = counter(1), K = counter(2);
inline const Poly P0 = Symbol{Symbol::Param, 0}, P1 = Symbol{Symbol::Param, 1};
inline const Poly V0 = Symbol{Symbol::Var, 0}, V1 = Symbol{Symbol::Var, 1},
                  V2 = Symbol{Symbol::Var, 2};

using Polys = std::vector<Poly>;

inline std::ostream &operator<<(std::ostream &Out, const Poly &P) {
  return Out << P.str();
}

/// One statement, such as
///   {"[i,j] : 0 <= i,j < p0", {0, 0, 0}, "B[i,j] = s + 2 * A[i,j - 1]"}
/// A name with subscripts is an array of doubles in the user's memory, one
/// without is a scalar, and a number is an input. The operators are +, *, /
/// and |, which alone may be regrouped. A ? after the target makes the store
/// depend on data.
struct StatementText {
  std::string Domain;
  std::vector<unsigned> Order;
  std::string Assignment;
};
using ModelText = std::vector<StatementText>;

/// Nests that several stages are tested on.
namespace nests {

inline const ModelText Product = {{"[i,j,k] : 0 <= i,j,k < p0",
                                   {0, 0, 0, 0},
                                   "C[i,j] = C[i,j] + A[i,k] * B[k,j]"}};
inline const ModelText Transpose = {
    {"[i,j] : 0 <= i,j < p0", {0, 0, 0}, "B[i,j] = A[j,i]"}};
/// Its one distance is (1, -1), so its loops cannot be interchanged.
inline const ModelText Slanted = {
    {"[i,j] : 0 <= i,j < p0", {0, 0, 0}, "A[i,j] = A[i - 1,j + 1] + 1"}};
/// Its one distance is (1, 0).
inline const ModelText ColumnSums = {
    {"[i,j] : 0 <= i,j < p0", {0, 0, 0}, "A[i,j] = A[i - 1,j] + 1"}};
inline const ModelText Jacobi = {
    {"[t,i] : 0 <= t,i < p0", {0, 0, 0}, "B[i] = A[i - 1] + A[i] + A[i + 1]"},
    {"[t,i] : 0 <= t,i < p0", {0, 1, 0}, "A[i] = B[i]"}};
inline const ModelText Cholesky = {
    {"[i,j,k] : 0 <= k < j < i < p0",
     {0, 0, 0, 0},
     "A[i,j] = A[i,j] + A[i,k] * A[j,k]"},
    {"[i,j] : 0 <= j < i < p0", {0, 0, 1}, "A[i,j] = A[i,j] / A[j,j]"}};

} // namespace nests

/// A fixture with an isl context.
class IslTest : public testing::Test {
protected:
  isl::set set(const std::string &Text) const;
  isl::map map(const std::string &Text) const;
  /// Statements are numbered in order, and so are arrays as they first appear.
  Model model(const ModelText &Text) const;

  testing::AssertionResult isSame(const isl::set &, const std::string &) const;
  testing::AssertionResult isSame(const isl::map &, const std::string &) const;

private:
  IslContext Isl{1'000'000'000};
};

#define EXPECT_SAME(OBJECT, TEXT) EXPECT_TRUE(isSame(OBJECT, TEXT))

ArrayId arrayNamed(const Model &M, const std::string &Name);
/// The whole model, which must outlive the site.
Site siteOf(const Model &M);

/// "Name: detail" of the refusal that the action throws, or "none".
std::string refusalOf(const std::function<void()> &Action);

} // namespace facet

#endif
