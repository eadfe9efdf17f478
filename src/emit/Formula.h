#ifndef FACET_EMIT_FORMULA_H
#define FACET_EMIT_FORMULA_H

#include "emit/Frame.h"

namespace facet {

struct Formulated {
  /// What libm would return, in the lanes that are settled; elsewhere NaN.
  llvm::Value *Results, *IsSettled;
};

/// Computes an elementary function in those active lanes where it cannot fail,
/// or in none if the formulas do not apply.
Formulated callFormula(Frame &F, const Expr &Call,
                       llvm::ArrayRef<llvm::Value *> Operands,
                       llvm::Value *Applies, llvm::Value *Active,
                       bool IsInlined);

/// Carries out the inlining, once nothing refers to the caller's blocks.
void inlineFormulas(Frame &F);

} // namespace facet

#endif
