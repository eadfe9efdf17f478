#ifndef FACET_CONVOY_SWEEPS_H
#define FACET_CONVOY_SWEEPS_H

#include "detect/Clone.h"

#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace facet {

/// In row r of iteration t, a value lies from Low + t * Step + r * RowStep to
/// Width above that.
struct Sweep {
  llvm::Value *Low, *Width, *Step, *RowStep;
};

/// Is thrown at a value that has no such bounds.
struct Unbounded {};

/// Computes sweeps at the end of the preamble of one nest's clone.
class Sweeps {
public:
  /// Rows is the loop that r counts, or null.
  Sweeps(Clone &C, llvm::ScalarEvolution &Evolution, const llvm::Loop *Rows);

  Sweep of(const llvm::SCEV *S);
  /// The value itself, read as unsigned.
  Sweep unsignedOf(const llvm::SCEV *S);
  llvm::Value *greatest(const llvm::SCEV *S);
  bool isFixed(const llvm::SCEV *S) const;

  Sweep span(llvm::Value *Low, llvm::Value *Width) const {
    return {Low, Width, Zero, Zero};
  }
  Sweep plus(const Sweep &X, const Sweep &Y);
  /// Widens it to all rows.
  Sweep overRows(const Sweep &X);

  /// The greatest t and r.
  llvm::Value *LastTrip = nullptr, *LastRow = nullptr;
  /// What must hold for the bounds to do so.
  llvm::SmallVector<llvm::Value *> Tests;

private:
  llvm::Value *checked(llvm::Intrinsic::ID Operation, llvm::Value *X,
                       llvm::Value *Y);
  llvm::Value *sum(llvm::Value *X, llvm::Value *Y);
  llvm::Value *distance(llvm::Value *From, llvm::Value *To);
  llvm::Value *least(llvm::Value *X, llvm::Value *Y);
  llvm::Value *most(llvm::Value *X, llvm::Value *Y);
  Sweep multiples(llvm::Value *Step, llvm::Value *Count);
  Sweep overall(const Sweep &X);
  Sweep exact(const llvm::SCEV *S, bool IsSigned);
  Sweep either(Sweep X, Sweep Y);
  Sweep ofFixed(const llvm::SCEV *S);
  Sweep ofCounter(const llvm::SCEVAddRecExpr &S);
  Sweep ofClamp(const llvm::SCEVMinMaxExpr &S);
  Sweep ofOpaque(llvm::Value *V);
  Sweep compute(const llvm::SCEV *S);

  Clone &C;
  llvm::ScalarEvolution &Evolution;
  const llvm::Loop &Outer, *Rows;
  llvm::IRBuilder<llvm::InstSimplifyFolder> B;
  llvm::SCEVExpander Expander;
  llvm::Value *Zero;
  unsigned Terms = 0;
  llvm::DenseMap<const llvm::SCEV *, Sweep> Known;
  llvm::DenseMap<std::pair<llvm::Value *, llvm::Value *>, Sweep> Multiples;
};

} // namespace facet

#endif
