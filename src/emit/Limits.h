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

/// Gives the variables of one of the model's scans their values.
void emitScan(Frame &F, Guard &G, unsigned Number);

/// The addresses of the first and last byte of an array without tables.
struct Bytes : Limits {
  bool IsWritten;
};

/// Requires that no byte which is written lies in two of the arrays' rows, or
/// in a row and one of the Others.
void checkRows(Frame &F, Guard &G, const std::set<ArrayId> &Arrays,
               const std::vector<Bytes> &Others, uint64_t ScratchLimit);

} // namespace facet

#endif
