// The values from outside that a region uses, and which of them its clone
// computes again.

#ifndef FACET_DETECT_INPUTS_H
#define FACET_DETECT_INPUTS_H

#include "detect/Clone.h"
#include "detect/Followers.h"
#include "detect/Lasting.h"

namespace facet {

class Inputs {
public:
  Inputs(const Region &R, const Claims &Others, bool MayReshape,
         llvm::FunctionAnalysisManager &Analyses)
      : R(R), Others(Others), MayReshape(MayReshape), Analyses(Analyses) {}

  void add(llvm::Value *V, unsigned Steps = 0);
  /// Call it once all are added. Starts are the first values of the outermost
  /// loop's PHIs.
  void relate(llvm::ArrayRef<llvm::Value *> Starts);

  /// Instructions to copy into the preamble, operands first.
  llvm::SetVector<llvm::Instruction *> Copied;
  llvm::SetVector<llvm::Value *> Passed;
  /// The PHIs among the copied ones. Those that are guessed are passed too.
  Followers Derived;
  /// The passed values that their places still hold. Those places are inputs.
  llvm::MapVector<llvm::LoadInst *, Lasting> Loaded;

private:
  bool isWorthCopying(const llvm::Instruction &I) const;
  void addPlaces(llvm::ArrayRef<llvm::Value *> Starts);

  const Region &R;
  const Claims &Others;
  const bool MayReshape;
  llvm::FunctionAnalysisManager &Analyses;
};

} // namespace facet

#endif
