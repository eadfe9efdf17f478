#include "emit/Limits.h"

using namespace llvm;

namespace facet {

Limits limitsOf(Frame &F, const isl::set &Points, const Poly &Index) {
  auto [Least, Most] =
      extremesOf(Points.apply(toMap({Index}, Points.space())), F.P.M.Context);
  return {F.valueOf(Least), F.valueOf(Most)};
}

Limits halfProduct(Frame &F, Guard &G, const Limits &X, const Limits &Y) {
  Limits Ends{F.B.getInt64(INT64_MAX), F.B.getInt64(INT64_MIN)};
  for (Value *Left : {X.Least, X.Most})
    for (Value *Right : {Y.Least, Y.Most}) {
      Value *Corner = F.B.CreateAShr(G.multiply(Left, Right), 1);
      Ends = {F.min(Ends.Least, Corner), F.max(Ends.Most, Corner)};
    }
  return Ends;
}

Value *areApart(Frame &F, const Limits &X, const Limits &Y) {
  return F.B.CreateOr(F.B.CreateICmpSLT(X.Most, Y.Least),
                      F.B.CreateICmpSLT(Y.Most, X.Least));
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
