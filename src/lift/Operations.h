#ifndef FACET_LIFT_OPERATIONS_H
#define FACET_LIFT_OPERATIONS_H

#include "model/Model.h"

#include "llvm/IR/Instruction.h"

namespace facet {

/// Every class but Call has a vector form that gives the same bits.
OpClass classOf(const llvm::Instruction &I);

} // namespace facet

#endif
