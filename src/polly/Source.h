#ifndef FACET_POLLY_SOURCE_H
#define FACET_POLLY_SOURCE_H

#include "lift/Lifter.h"
#include "polly/Names.h"
#include "polly/Scop.h"

namespace facet {

using InstructionSet = llvm::SmallPtrSet<const llvm::Instruction *, 8>;

/// A region's own instructions, seen through the model of its clone.
class Source {
public:
  /// The loads in Fixed are not hoisted.
  Source(const Region &R, llvm::FunctionAnalysisManager &Analyses,
         const Options &Opts, const InstructionSet &Fixed, isl::ctx Ctx);

  const Region &R;
  Clone C;

private:
  SideTable Table;
  /// The copy of each load stays in the body, though its users may move on.
  llvm::DenseMap<const llvm::Instruction *, llvm::WeakVH> Loads;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> Originals;
  InstructionSet Invariant;

  Clone &prepared(const Options &Opts, const InstructionSet &Fixed);
  bool canMove(const llvm::Instruction &Load);

public:
  Lifter L;
  /// The loads that were hoisted, but turn out not to be invariant.
  InstructionSet Misjudged;

  /// The clone's loads and stores that stand for the instruction.
  llvm::SmallVector<llvm::Instruction *, 2>
  accessesOf(const llvm::Instruction &I) const;
  /// { [i] -> Array[e] } for one of those, over the first Depth counters.
  isl::map cellsOf(const llvm::Instruction &Access, unsigned Depth);
  bool isInvariantLoad(const llvm::Value *V) const;
  /// Whether the value follows from the counters and the parameters, and so
  /// needs no statement and no storage.
  bool isDerived(const llvm::Value *V);
  /// The value of the source that one of the clone stands for, or null.
  llvm::Value *originalOf(llvm::Value *V) const;
};

/// Adds the arrays in memory, their overlaps, the contexts and the parameters.
void describeSurroundings(Scop &S, Source &From, Names &Named);

} // namespace facet

#endif
