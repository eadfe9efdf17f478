#ifndef FACET_EMIT_CALLS_H
#define FACET_EMIT_CALLS_H

#include "emit/Points.h"

namespace facet {

/// Makes the source's own call, for each active lane. The mask may run on into
/// the vectors after the point.
llvm::Value *callEachLane(Points &At, const Expr &Op, unsigned Member, Point P,
                          llvm::ArrayRef<llvm::Value *> Operands,
                          llvm::Value *Mask);

struct CallAt {
  Point P;
  std::vector<llvm::Value *> Operands;
  llvm::Value *Mask;
};

/// The results of one call of libm at some points.
std::vector<llvm::Value *> emitCalls(Points &At, const Expr &Op,
                                     unsigned Member,
                                     std::vector<CallAt> Calls);

} // namespace facet

#endif
