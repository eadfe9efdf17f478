#ifndef FACET_DETECT_OVERLAPTESTS_H
#define FACET_DETECT_OVERLAPTESTS_H

#include "llvm/Analysis/LoopInfo.h"

namespace facet {

struct OverlapTests {
  /// The innermost loops over which it compares the ranges of two accesses to
  /// one array: none, one or two.
  unsigned OwnLoops = 0;
  /// Whether it takes a range over an outer loop that walks down memory.
  bool GoBackwards = false;
};

/// What LLVM would test before the vectors of this innermost loop.
OverlapTests overlapTestsOf(llvm::Loop &L,
                            llvm::FunctionAnalysisManager &Analyses);

} // namespace facet

#endif
