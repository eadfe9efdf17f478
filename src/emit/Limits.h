// The least and greatest values of indices and addresses, at run time.

#ifndef FACET_EMIT_LIMITS_H
#define FACET_EMIT_LIMITS_H

#include "emit/Guard.h"

namespace facet {

struct Limits {
  llvm::Value *Least, *Most;
};

/// Bounds of an affine function over a set, nearly always the tightest. They
/// mean nothing where it is empty.
Limits limitsOf(Frame &F, const isl::set &Points, const Poly &Index);

/// Adds an index times a stride.
void addTerm(Frame &F, Guard &G, Limits &Sum, const Poly &Stride, Limits Index);

/// Bounds of half the product of two numbers, of which one is even.
Limits halfProduct(Frame &F, Guard &G, const Limits &X, const Limits &Y);

/// Whether two ranges have nothing in common.
llvm::Value *areApart(Frame &F, const Limits &X, const Limits &Y);

/// Gives the variables of one of the model's scans their values.
void emitScan(Frame &F, Guard &G, unsigned Number);

/// The values of a visit's subscripts, or else its one value, at a point.
std::vector<Poly> evaluate(Frame &F, const Visit &V,
                           const std::vector<Poly> &Point);

} // namespace facet

#endif
