#ifndef FACET_SUPPORT_TIMED_H
#define FACET_SUPPORT_TIMED_H

#include "llvm/Support/TimeProfiler.h"

namespace facet {

/// Runs a stage under its own name in the compiler's `-ftime-trace`.
auto timed(llvm::StringRef Stage, auto Run) {
  llvm::TimeTraceScope Scope(Stage);
  return Run();
}

} // namespace facet

#endif
