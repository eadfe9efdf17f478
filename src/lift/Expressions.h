#ifndef FACET_LIFT_EXPRESSIONS_H
#define FACET_LIFT_EXPRESSIONS_H

#include "lift/Lifter.h"

namespace facet {

using ScalarTable = llvm::DenseMap<const llvm::Value *, ArrayId>;

/// The clone's values as expressions in the counters of one block.
class Expressions {
public:
  /// The values in Scalars are read from there, and the others computed.
  Expressions(Lifter &L, Domains::Block &Block, const ScalarTable &Scalars)
      : L(L), Block(Block), Scalars(Scalars) {}

  /// Null for null.
  ExprRef of(llvm::Value *V);
  /// What the instruction computes or, for a store, where it goes.
  ExprRef define(llvm::Instruction &I);
  /// The access, with only the subscripts that pick a row from its tables.
  ExprRef rowOf(const Placement &Place);
  ExprRef scalar(ArrayId Id, const llvm::Value *Like) const;
  /// For each array that the span touches, or only stores to: all those cells.
  std::vector<ExprRef> nominalCells(const Span &S, bool OnlyStores) const;

private:
  void bindAtoms(Expr &E);
  void defineOperation(Expr &E, llvm::Instruction &I);

  Lifter &L;
  Domains::Block &Block;
  const ScalarTable &Scalars;
  llvm::DenseMap<const llvm::Value *, ExprRef> Built;
};

/// Sets what holds of an operation whatever its operands.
void describeOperation(Expr &E, llvm::Instruction &I, const Clone &C,
                       SideTable &Table);

ValueType typeOf(const llvm::Value *V, const Clone &C);

} // namespace facet

#endif
