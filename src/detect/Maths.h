// The functions of numbers in the C and Fortran libraries that LLVM does not
// know to be pure.

#ifndef FACET_DETECT_MATHS_H
#define FACET_DETECT_MATHS_H

#include "llvm/IR/Instructions.h"

namespace facet {

/// Whether it calls one that always returns, and touches at most errno.
bool isLibraryMaths(const llvm::CallInst &Call);

/// Whether it is Fortran's mod or modulo of reals. That stops the program if
/// its second operand is zero, and is otherwise pure.
bool isCheckedRemainder(const llvm::Instruction &I);

} // namespace facet

#endif
