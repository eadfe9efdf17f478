#ifndef FACET_EMIT_RECIPROCALS_H
#define FACET_EMIT_RECIPROCALS_H

#include "emit/Points.h"

namespace facet {

/// Divides a vector that changes in the tile's loops, with the bits and the
/// flags of the pattern. The divisor's reciprocal is computed once.
llvm::Value *divideByReciprocal(Points &At, const llvm::Instruction &Pattern,
                                llvm::Value *Dividend, llvm::Value *Divisor);

} // namespace facet

#endif
