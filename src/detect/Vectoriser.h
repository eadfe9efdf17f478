#ifndef FACET_DETECT_VECTORISER_H
#define FACET_DETECT_VECTORISER_H

#include "detect/OverlapTests.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"

namespace facet {

/// Which of a function's heavy loops, and of those within its nests, LLVM will
/// vectorise. It finds out when first asked, so the function must not change
/// meanwhile.
class VectorisedLoops {
public:
  VectorisedLoops(llvm::Function &Fn, llvm::FunctionAnalysisManager &Analyses)
      : Fn(Fn), Analyses(Analyses) {}

  /// Nothing if the loop stays scalar. Otherwise its gather instructions, for
  /// each iteration of the source.
  std::optional<double> gathersOf(const llvm::BasicBlock *Header) {
    if (!Found)
      Found = find();
    auto It = Found->find(Header);
    return It == Found->end() ? std::nullopt : std::optional(It->second);
  }

  OverlapTests testsOf(const llvm::BasicBlock *Header) {
    auto [It, IsNew] = Tests.try_emplace(Header);
    if (IsNew)
      It->second = overlapTestsOf(
          *Analyses.getResult<llvm::LoopAnalysis>(Fn).getLoopFor(Header),
          Analyses);
    return It->second;
  }

private:
  using Result = llvm::DenseMap<const llvm::BasicBlock *, double>;
  Result find() const;

  llvm::Function &Fn;
  llvm::FunctionAnalysisManager &Analyses;
  std::optional<Result> Found;
  llvm::DenseMap<const llvm::BasicBlock *, OverlapTests> Tests;
};

} // namespace facet

#endif
