#include "Text.h"

#include <algorithm>
#include <stdexcept>

namespace facet {
namespace {

constexpr ValueType Double{ValueType::Float, 64};
/// Arrays take their strides from parameters that no text can name.
constexpr unsigned FirstStride = 4;

std::string inBraces(const std::string &Text) {
  return "[p0, p1, p2, p3, v0, v1, v2, v3] -> { " + Text + " }";
}

Array newArray(const std::string &Name, unsigned Rank) {
  Array A{Name, Rank ? Array::Memory : Array::Temporary, Double.bytes()};
  Poly Stride = Double.bytes();
  for (unsigned D = 0; D < Rank; ++D) {
    A.Strides.insert(A.Strides.begin(), Stride);
    Stride = Stride * Symbol{Symbol::Param, FirstStride + D};
  }
  return A;
}

class Parser {
public:
  Parser(Model &M, const StatementText &Text, const isl::set &Domain)
      : M(M), Domain(Domain),
        Counters(Text.Domain.substr(0, Text.Domain.find(']') + 1)),
        Rest(Text.Assignment) {
    std::erase(Rest, ' ');
  }

  Statement statement(const std::vector<unsigned> &Order) {
    auto Target = std::make_shared<Expr>(*operand());
    if (take('?'))
      Target->When = std::make_shared<Expr>(
          Expr{Expr::Input, ValueType{ValueType::Integer, 1}});
    M.Arrays[Target->Id].IsStoredTo = true;
    ExprRef Value = take('=') ? fold() : nullptr;
    if (!Value || !Rest.empty() || Order.size() != Domain.tuple_dim() + 1)
      throw std::invalid_argument("malformed statement at '" + Rest + "'");
    return {Domain, Order, Target, Value,
            std::vector<unsigned>(Order.size() - 1)};
  }

private:
  bool take(char C) {
    if (!Rest.starts_with(C))
      return false;
    Rest.erase(0, 1);
    return true;
  }

  std::string takeUntil(const char *Ends) {
    std::string Taken = Rest.substr(0, Rest.find_first_of(Ends));
    Rest.erase(0, Taken.size());
    return Taken;
  }

  static ExprRef operation(char Sign, OpClass Class, const ExprRef &Left,
                           const ExprRef &Right) {
    return std::make_shared<Expr>(Expr{.Kind = Expr::Op,
                                       .Type = Double,
                                       .Id = static_cast<unsigned>(Sign),
                                       .Operands = {Left, Right},
                                       .Class = Class});
  }

  ExprRef fold() {
    ExprRef Left = sum();
    while (take('|')) {
      Expr Both = *operation('|', OpClass::Add, Left, sum());
      Both.Folds = {Both.Id, 0};
      Left = std::make_shared<Expr>(Both);
    }
    return Left;
  }

  ExprRef sum() {
    ExprRef Left = product();
    while (take('+'))
      Left = operation('+', OpClass::Add, Left, product());
    return Left;
  }

  ExprRef product() {
    for (ExprRef Left = operand();;)
      if (take('*'))
        Left = operation('*', OpClass::Multiply, Left, operand());
      else if (take('/'))
        Left = operation('/', OpClass::Divide, Left, operand());
      else
        return Left;
  }

  Polys subscripts() {
    if (!take('['))
      return {};
    isl::multi_aff Function(
        Domain.ctx(), inBraces(Counters + " -> [" + takeUntil("]") + "]"));
    take(']');
    Polys Result(Function.size());
    for (unsigned D = 0; D < Result.size(); ++D)
      Result[D] = toPoly(Function.at(D)).value();
    return Result;
  }

  ExprRef operand() {
    std::string Name = takeUntil("[?=+*/|");
    if (std::isdigit(Name.at(0)))
      return std::make_shared<Expr>(
          Expr{Expr::Input, Double, static_cast<unsigned>(std::stoul(Name))});
    Polys Subscripts = subscripts();
    if (std::ranges::count(M.Arrays, Name, &Array::Name) == 0)
      M.Arrays.push_back(newArray(Name, Subscripts.size()));
    ExprRef Cell = makeCell(arrayNamed(M, Name), Double, Subscripts, Domain);
    Nullable<isl::set> &Touched = M.Arrays[Cell->Id].Touched;
    isl::set More = Domain.apply(Cell->Cells);
    Touched = Touched.is_null() ? More : Touched.unite(More);
    return Cell;
  }

  Model &M;
  isl::set Domain;
  std::string Counters, Rest;
};

template <typename Object>
testing::AssertionResult areEqual(const Object &Actual, const Object &Wanted) {
  if (Actual.is_equal(Wanted))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it is " << toString(Actual);
}

} // namespace

isl::set IslTest::set(const std::string &Text) const {
  return callIsl(isl_set_drop_unused_params,
                 isl::set(Isl.get(), inBraces(Text)));
}

isl::map IslTest::map(const std::string &Text) const {
  return callIsl(isl_map_drop_unused_params,
                 isl::map(Isl.get(), inBraces(Text)));
}

Model IslTest::model(const ModelText &Text) const {
  Model M{.Context = anyParameters(Isl.get())};
  for (const StatementText &S : Text) {
    isl::set Domain = set(statementName(M.Statements.size()) + S.Domain);
    M.Statements.push_back(Parser(M, S, Domain).statement(S.Order));
  }
  return M;
}

testing::AssertionResult IslTest::isSame(const isl::set &Actual,
                                         const std::string &Wanted) const {
  return areEqual(Actual, set(Wanted));
}

testing::AssertionResult IslTest::isSame(const isl::map &Actual,
                                         const std::string &Wanted) const {
  return areEqual(Actual, map(Wanted));
}

ArrayId arrayNamed(const Model &M, const std::string &Name) {
  auto It = std::ranges::find(M.Arrays, Name, &Array::Name);
  if (It == M.Arrays.end())
    throw std::invalid_argument("there is no array " + Name);
  return It - M.Arrays.begin();
}

Site siteOf(const Model &M) { return rootOf(M, findDependences(M)); }

std::string refusalOf(const std::function<void()> &Action) {
  try {
    Action();
    return "none";
  } catch (const Refusal &R) {
    return R.name() + (R.Detail.empty() ? "" : ": " + R.Detail);
  }
}

} // namespace facet
