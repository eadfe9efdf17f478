#ifndef FACET_EMIT_LEVELS_H
#define FACET_EMIT_LEVELS_H

#include "target/Machine.h"

#include "llvm/IR/Function.h"

namespace facet {

/// Lets the function use a level of x86-64, but for what its flags turn off.
void setLevel(llvm::Function &Fn, unsigned Level);

/// Compiles generated code for the machine's level, if it has one, so that it
/// still rounds as the source's own target does.
void raiseToLevel(llvm::Function &Fn, const Machine &Hw);

} // namespace facet

#endif
