// Turns what the integers' forms need into assumptions that the guard can test.
// A large stencil has hundreds of subscripts that differ only in an invariant,
// and need only fit their type. One test covers them all:
//
//   c - n, c - 1, c + 1, c + n fit
//     <=   c + n * y + x fits, for -1 <= x, y <= 1

#include "lift/Lifter.h"

#include <ranges>

using namespace llvm;

namespace facet {
namespace {

/// A limit nearer to 0 is a size or a sign, and must be tested exactly.
constexpr int64_t FarLimit = 1 << 30;
/// Fewer tests are not worth the slack.
constexpr size_t LeastMerged = 4;

/// A need that implies all of these, at more dimensions of the domain.
Need covering(Need Shared, const std::vector<Poly> &Rests, isl::set &Domain) {
  std::set<Poly::Monomial> All;
  for (const Poly &Rest : Rests)
    for (const auto &Term : Rest.terms())
      All.insert(Term.first);
  for (const Poly::Monomial &M : All) {
    auto [Least, Most] = std::ranges::minmax(
        Rests | std::views::transform(
                    [&](const Poly &Rest) { return Rest.coefficient(M); }));
    Poly Factor = Least;
    if (Least != Most) {
      Factor = counter(Domain.tuple_dim());
      Domain = between(withDepth(Domain, Domain.tuple_dim() + 1), Least, Factor,
                       Most);
    }
    Shared.Value += Factor * Poly(M, 1);
  }
  return Shared;
}

bool mayMerge(const Need &N) {
  return N.Min <= -FarLimit && N.Max >= FarLimit &&
         !N.Value.has(Symbol::Atom) &&
         (N.Value.has(Symbol::Counter) || N.Value.degree() > 1);
}

void assume(const std::set<Need> &Needs, const isl::set &Domain, Lifter &L) {
  // By the part that varies: the invariants that are added to it.
  std::map<Need, std::vector<Poly>> Alike;
  for (const Need &N : Needs)
    if (Poly Moving = N.Value.termsWith(Symbol::Counter);
        L.C.Purpose == ToOptimise && mayMerge(N))
      Alike[{Moving, N.Min, N.Max}].push_back(N.Value - Moving);
    else
      L.M.Ranges.push_back(L.assumptionOf(N, Domain));
  for (const auto &[Shared, Rests] : Alike)
    if (isl::set Wider = Domain; Rests.size() >= LeastMerged) {
      Need All = covering(Shared, Rests, Wider);
      L.M.Ranges.push_back(L.assumptionOf(All, Wider));
    } else {
      for (const Poly &Rest : Rests)
        L.M.Ranges.push_back(L.assumptionOf(
            {Shared.Value + Rest, Shared.Min, Shared.Max}, Domain));
    }
}

/// Moves out the counters whose stride is a difference, as in (n - k + 1) * i.
/// Bounded term by term, that would seem to go below 0.
std::map<Poly, Poly> takeDifferences(Poly &Sum) {
  std::map<Poly, Poly> Indices;
  for (Symbol S : Sum.symbols()) {
    Poly Stride = S.Kind == Symbol::Counter ? Sum.factorOf(S) : Poly();
    auto Negative =
        count_if(Stride.terms(), [](auto &T) { return T.second < 0; });
    if (Negative == 0 || Negative == std::ssize(Stride.terms()) ||
        Stride.has(Symbol::Counter) || Stride.has(Symbol::Atom))
      continue;
    int Sign = Indices.contains(-Stride) ? -1 : 1;
    Indices[Stride * Sign] += Poly(S) * Sign;
    Sum -= Stride * S;
  }
  return Indices;
}

} // namespace

RangeAssumption Lifter::assumptionOf(const Need &N, const isl::set &Domain) {
  if (std::optional<Symbolic::Parabola> P = Values.parabolaOf(N.Value)) {
    RangeAssumption Result = assumptionOf({P->Rest, N.Min, N.Max}, Domain);
    Result.Terms.push_back(
        {1, toAff(P->Row, Domain.space()),
         isl::pw_aff(
             toAff((P->Row - 1) * P->Factor + P->Slope * 2, Domain.space()))});
    return Result;
  }
  std::map<Poly, Poly> ByDifferences;
  Poly Rest = N.Value;
  if (C.Purpose == ToOptimise && N.Min > -FarLimit)
    ByDifferences = takeDifferences(Rest);
  std::map<Poly::Monomial, Poly> Indices;
  for (const auto &[M, Factor] : Rest.terms()) {
    Poly::Monomial Stride, Index;
    for (Symbol S : M)
      (S.Kind == Symbol::Param && M.size() > 1 ? Stride : Index).push_back(S);
    Indices[Stride] += Poly(Index, Factor);
  }
  // A stride times a constant belongs with that stride's index.
  for (auto &[Stride, Index] : Indices)
    if (int64_t Factor = Stride.size() == 1 ? Rest.coefficient(Stride) : 0) {
      Index += Factor;
      Indices[{}] -= Poly(Stride, Factor);
    }
  RangeAssumption Result{Domain, {}, N.Min, N.Max};
  for (const auto &[Stride, Index] : Indices)
    Result.Terms.push_back(
        {Poly(Stride, 1), Values.toIsl(Index, Domain.space())});
  for (const auto &[Stride, Index] : ByDifferences)
    Result.Terms.push_back({Stride, Values.toIsl(Index, Domain.space())});
  return Result;
}

void Lifter::addAssumptions() {
  std::set<Need> OfParameters;
  auto Guarded = make_second_range(WithinEdges);
  for (const Domains::Block &B :
       concat<Domains::Block>(Blocks.Blocks, Guarded)) {
    if (B.Iterations.is_empty())
      continue;
    std::set<Need> Varying;
    for (const Need &N : B.Needs)
      (N.Value.has(Symbol::Counter) || N.Value.has(Symbol::Atom) ? Varying
                                                                 : OfParameters)
          .insert(N);
    assume(Varying, B.Iterations, *this);
  }
  assume(OfParameters, callIsl(isl_set_from_params, M.Context), *this);
}

} // namespace facet
