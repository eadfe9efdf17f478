#include "lift/Lift.h"

#include "lift/Statements.h"
#include "support/Refusal.h"

using namespace llvm;

namespace facet {
namespace {

constexpr unsigned MostParameters = 32;

/// Splits the polynomial into affine indices, each times a product of
/// parameters, so that the guard can bound it term by term.
RangeAssumption assumptionOf(const Need &N, const isl::set &Domain,
                             Symbolic &Values) {
  std::map<Poly::Monomial, Poly> Indices;
  for (const auto &[M, Factor] : N.Value.terms()) {
    Poly::Monomial Stride, Index;
    for (Symbol S : M)
      (S.Kind == Symbol::Param && M.size() > 1 ? Stride : Index).push_back(S);
    Indices[Stride] += Poly(Index, Factor);
  }
  // A stride times a constant belongs with that stride's index.
  for (auto &[Stride, Index] : Indices)
    if (int64_t Factor = Stride.size() == 1 ? N.Value.coefficient(Stride) : 0) {
      Index += Factor;
      Indices[{}] -= Poly(Stride, Factor);
    }
  RangeAssumption Result{Domain, {}, N.Min, N.Max};
  for (const auto &[Stride, Index] : Indices)
    Result.Terms.push_back(
        {Poly(Stride, 1), Values.toIsl(Index, Domain.space())});
  return Result;
}

void addAssumptions(Model &M, const Domains &Blocks, Symbolic &Values) {
  std::set<Need> OfParameters;
  for (const Domains::Block &B : Blocks.Blocks)
    for (const Need &N : B.Needs) {
      bool IsFixed =
          !N.Value.has(Symbol::Counter) && !N.Value.has(Symbol::Atom);
      if (B.Iterations.is_empty() ||
          (IsFixed && !OfParameters.insert(N).second))
        continue;
      M.Ranges.push_back(assumptionOf(
          N, IsFixed ? callIsl(isl_set_from_params, M.Context) : B.Iterations,
          Values));
    }
}

} // namespace

unsigned SideTable::input(Value *V) {
  Inputs.insert(V);
  return find(Inputs, V) - Inputs.begin();
}

unsigned SideTable::operation(Instruction *I) {
  Operations.insert(I);
  return find(Operations, I) - Operations.begin();
}

Model lift(Clone &C, SideTable &Table, isl::ctx Ctx) {
  expandFills(C);
  Predicates When = flattenBranches(C);

  Symbolic Values(C);
  Domains Blocks = findDomains(C, Values, Ctx);
  Model M{.Context = Blocks.Context};
  Placements Placed = liftArrays(M, Blocks, C, Values, Table);
  coalesceScalars(M, liftStatements(M, Blocks, Placed, When, C, Values, Table),
                  C.function());
  addAssumptions(M, Blocks, Values);
  Table.Parameters = Values.parameters();
  if (parametersOf(M.Context).size() > MostParameters)
    throw Refusal{Why::TooLarge, "more than " + std::to_string(MostParameters) +
                                     " parameters"};
  M.compact();
  return M;
}

} // namespace facet
