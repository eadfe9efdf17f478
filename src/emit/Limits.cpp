#include "emit/Limits.h"

using namespace llvm;

namespace facet {

Limits limitsOf(Frame &F, const isl::set &Points, const Poly &Index) {
  const isl::set &Context = F.P.M.Context;
  isl::set Plain = simplified(Points.apply(toMap({Index}, Points.space())))
                       .gist_params(Context);
  return {F.valueOf(callIsl(isl_set_dim_min, Plain, 0).gist_params(Context)),
          F.valueOf(callIsl(isl_set_dim_max, Plain, 0).gist_params(Context))};
}

void addTerm(Frame &F, Guard &G, Limits &Sum, const Poly &Stride,
             Limits Index) {
  Value *Factor = G.valueOf(Stride);
  Value *One = G.multiply(Factor, Index.Least);
  Value *Other = G.multiply(Factor, Index.Most);
  bool IsOrdered = Stride.isConstant() && Stride.constant() >= 0;
  Sum = {G.add(Sum.Least, IsOrdered ? One : F.min(One, Other)),
         G.add(Sum.Most, IsOrdered ? Other : F.max(One, Other))};
}

} // namespace facet
