#ifndef FACET_EMIT_MULTIPLIERS_H
#define FACET_EMIT_MULTIPLIERS_H

#include "emit/Points.h"

namespace facet {

/// The pattern's quotient or remainder of a vector of integers, of at most 32
/// bits, by a scalar. It never traps.
llvm::Value *divideByMultiplier(Points &At, const llvm::Instruction &Pattern,
                                llvm::Value *Dividend, llvm::Value *Divisor);

} // namespace facet

#endif
