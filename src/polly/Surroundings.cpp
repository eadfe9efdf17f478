// The parts of a printed model that lie around its statements.

#include "polly/Source.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace facet {
namespace {

/// A product or a quotient of the source's values, which the model has made.
std::string formulaOf(Value *V, Source &From, Names &Named) {
  using namespace PatternMatch;
  Value *X = nullptr;
  if (Value *Original = From.originalOf(V))
    return Named.operand(*Original);
  if (match(V, m_c_Add(m_Zero(), m_Value(X))) ||
      match(V, m_c_Mul(m_One(), m_Value(X))) ||
      match(V, m_ZExtOrSExt(m_Value(X))))
    return formulaOf(X, From, Named);
  auto *Binary = dyn_cast<BinaryOperator>(V);
  if (!Binary)
    return "(a value on entry)";
  return "(" + formulaOf(Binary->getOperand(0), From, Named) + " " +
         (Binary->getOpcode() == Instruction::Mul ? "*"
                                                  : Binary->getOpcodeName()) +
         " " + formulaOf(Binary->getOperand(1), From, Named) + ")";
}

Scop::Parameter parameterOf(Value *V, unsigned Number, Source &From,
                            Names &Named) {
  auto *Widened = dyn_cast<ZExtInst>(V);
  Value *Narrow = Widened ? Widened->getOperand(0) : V;
  unsigned Bits = Narrow->getType()->getIntegerBitWidth();
  Value *Original = From.originalOf(Narrow);
  return {Named.parameter(Original, Number),
          Original ? Named.operand(*Original) : formulaOf(Narrow, From, Named),
          Bits, !Widened && Bits > 1};
}

/// The type of the array's narrowest access, if that is a whole cell.
std::string elementOf(const Array &A, ArrayRef<Instruction *> Accesses) {
  std::string Text;
  for (Instruction *Access : Accesses)
    if (Type *T = getLoadStoreType(Access);
        Access->getDataLayout().getTypeStoreSize(T) == A.Unit) {
      raw_string_ostream(Text) << *T;
      return Text;
    }
  return "i" + std::to_string(8 * A.Unit);
}

Scop::Array arrayOf(ArrayId Id, Source &From) {
  const Array &A = From.L.M.Arrays[Id];
  Scop::Array Result{A.Name, elementOf(A, From.L.Accesses[Id]), A.Unit};
  for (auto [D, Stride] : enumerate(A.Strides)) {
    std::optional<Poly> &Size = Result.Sizes.emplace_back();
    if (D > A.tableRank() && A.Strides[D - 1].isMultipleOf(Stride))
      Size = A.Strides[D - 1].quotient(Stride);
  }
  if (auto *Load = dyn_cast_or_null<LoadInst>(
          From.originalOf(From.L.Table.Inputs[A.Base]));
      Load && From.isInvariantLoad(Load))
    Result.Origin =
        From.L.M.Arrays[From.L.Placed.at(From.accessesOf(*Load)[0]).Array].Name;
  return Result;
}

/// The parameters at which an affine index passes its limits.
isl::set violationsOf(const RangeAssumption &R) {
  // The cap on all parameters is the guard's affair.
  if (R.Terms.size() != 1 || R.Terms[0].Stride != Poly(1) ||
      R.Max == LargestParameter)
    return isl::set::empty(R.Domain.params().space());
  isl::set Values = R.Domain.apply(R.Terms[0].Index.as_map());
  isl::ctx Ctx = Values.ctx();
  isl::set Within = Values.space().universe_set();
  if (R.Min != INT64_MIN)
    Within = callIsl(isl_set_lower_bound_val, Within, isl_dim_set, 0U,
                     isl::val(Ctx, R.Min));
  if (R.Max != INT64_MAX)
    Within = callIsl(isl_set_upper_bound_val, Within, isl_dim_set, 0U,
                     isl::val(Ctx, R.Max));
  return Values.subtract(Within).params();
}

/// The parameters at which the subscripts of one dimension span more than a
/// row.
isl::set overrunsOf(const Array &A, const Scop::Array &Printed) {
  isl::set Bad = isl::set::empty(A.Touched.params().space());
  isl::map Pairs = callIsl(isl_map_from_domain_and_range, A.Touched, A.Touched);
  for (auto [D, Size] : enumerate(Printed.Sizes))
    if (Size && Size->isAffine() && A.IsStoredTo)
      Bad = Bad.unite(
          whereNonNegative(Pairs.wrap(),
                           distanceOn(Pairs, counter(D), counter(D)) - *Size)
              .params());
  return Bad;
}

} // namespace

void describeSurroundings(Scop &S, Source &From, Names &Named) {
  Lifter &L = From.L;
  L.addAssumptions();
  S.Assumed = L.M.Context;
  isl::set Invalid = isl::set::empty(L.M.Context.space());
  std::vector<Scop::Array> InMemory;
  for (auto [Id, A] : enumerate(L.M.Arrays))
    Invalid =
        Invalid.unite(overrunsOf(A, InMemory.emplace_back(arrayOf(Id, From))));
  S.Arrays.insert(S.Arrays.begin(), InMemory.begin(), InMemory.end());
  for (const RangeAssumption &R : L.M.Ranges)
    Invalid = Invalid.unite(violationsOf(R));

  auto CellsOf = [&](const Array &A) {
    isl::set Cells = A.HasUnknownExtent ? A.Touched.space().universe_set()
                                        : hullOf(A.Touched);
    return callIsl(isl_set_set_tuple_name, Cells, A.Name.c_str());
  };
  for (auto [First, Second] : L.M.Apart)
    S.Apart.emplace_back(CellsOf(L.M.Arrays[First]),
                         CellsOf(L.M.Arrays[Second]));

  // What the parameters' types rule out needs no mention.
  isl::set Possible = anyParameters(Invalid.ctx());
  for (auto [N, V] : enumerate(L.Values.parameters())) {
    const Scop::Parameter &P =
        S.Parameters.emplace_back(parameterOf(V, N, From, Named));
    if (P.Bits <= 32)
      Possible = between(Possible, P.IsSigned ? minIntN(P.Bits) : 0,
                         Symbol{Symbol::Param, unsigned(N)},
                         P.IsSigned ? maxIntN(P.Bits) : maxUIntN(P.Bits));
  }
  // Merging cases takes time that grows fast with their number.
  constexpr unsigned MostMerged = 12;
  S.Invalid = isl::set::empty(Invalid.space());
  Invalid.foreach_basic_set([&](const isl::set &Case) {
    S.Invalid = S.Invalid.unite(Case.gist(Possible));
    if (S.Invalid.n_basic_set() <= MostMerged)
      S.Invalid = simplified(S.Invalid);
  });
}

} // namespace facet
