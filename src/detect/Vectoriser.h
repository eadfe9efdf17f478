#ifndef FACET_DETECT_VECTORISER_H
#define FACET_DETECT_VECTORISER_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace facet {

/// Which loops within a function's nests LLVM will vectorise. It finds out when
/// first asked, so the function must not change meanwhile.
class VectorisedLoops {
public:
  VectorisedLoops(llvm::Function &Fn, llvm::FunctionAnalysisManager &Analyses)
      : Fn(Fn), Analyses(Analyses) {}

  bool contains(const llvm::BasicBlock *Header) {
    if (!Found)
      Found = find();
    return Found->contains(Header);
  }

private:
  using Result = llvm::SmallPtrSet<const llvm::BasicBlock *, 8>;
  Result find() const;

  llvm::Function &Fn;
  llvm::FunctionAnalysisManager &Analyses;
  std::optional<Result> Found;
};

} // namespace facet

#endif
