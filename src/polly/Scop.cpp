#include "polly/Scop.h"

namespace facet {

ParameterNames::ParameterNames(const Scop &S) : S(S) {
  auto Note = [&](const isl::set &Set) { Used.merge(parametersOf(Set)); };
  Note(S.Assumed);
  Note(S.Invalid);
  for (const Scop::Invariant &I : S.Invariants) {
    Note(I.Load.Cells.wrap());
    Note(I.When);
  }
  for (const Scop::Statement &Each : S.Statements) {
    Note(Each.Domain);
    for (const Scop::Access &A : Each.Accesses)
      Note(A.Cells.wrap());
  }
  for (const Scop::Array &A : S.Arrays)
    for (const std::optional<Poly> &Size : A.Sizes)
      for (Symbol X : Size.value_or(0).symbols())
        Used.insert(X);

  isl::ctx Ctx = S.Assumed.ctx();
  isl::space Space = isl::space::unit(Ctx);
  for (Symbol X : Used)
    Space = Space.add_param(S.Parameters[X.Index].Name);
  Context = Space.universe_set();
  unsigned Position = 0;
  for (Symbol X : Used) {
    const Scop::Parameter &P = S.Parameters[X.Index];
    isl::val End = isl::val(Ctx, P.Bits - P.IsSigned).pow2();
    Context = callIsl(isl_set_lower_bound_val, Context, isl_dim_param, Position,
                      P.IsSigned ? End.neg() : isl::val::zero(Ctx));
    Context = callIsl(isl_set_upper_bound_val, Context, isl_dim_param,
                      Position++, End.sub(1));
  }
}

isl::set ParameterNames::operator()(const isl::set &Set) const {
  isl::space Order = isl::space::unit(Set.ctx());
  for (Symbol X : Used)
    Order = Order.add_param(X.name());
  isl::set Named = callIsl(
      isl_set_align_params,
      projectOut(Set, [&](Symbol X) { return !Used.contains(X); }), Order);
  unsigned Position = 0;
  for (Symbol X : Used)
    Named = callIsl(isl_set_set_dim_id, Named, isl_dim_param, Position++,
                    isl::id(Set.ctx(), S.Parameters[X.Index].Name));
  return Named;
}

std::string ParameterNames::operator()(const Poly &P) const {
  return P.str([&](Symbol X) { return S.Parameters[X.Index].Value; });
}

isl::map scheduleOf(const Scop::Statement &S) {
  return toMap(S.Schedule, S.Domain.space());
}

} // namespace facet
