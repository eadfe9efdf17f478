#ifndef FACET_PLUGIN_NESTS_H
#define FACET_PLUGIN_NESTS_H

#include "plugin/UserPlans.h"

#include "llvm/IR/PassManager.h"

#include <set>

namespace facet {

/// What one function's turn leaves for the next.
struct ModuleProgress {
  unsigned Transformed = 0;
  /// The file, line, column and text of each remark.
  std::set<std::tuple<const void *, unsigned, unsigned, std::string>> Said;
  UserPlans Plans;
};

/// Optimises the function's nests, and reports on each. Returns whether the
/// function has changed.
bool optimise(llvm::Function &Fn, llvm::FunctionAnalysisManager &Analyses,
              const Options &Opts, ModuleProgress &Progress);

/// Only says of each nest that its function is compiled in that way.
void skip(llvm::Function &Fn, const char *How,
          llvm::FunctionAnalysisManager &Analyses, const Options &Opts,
          ModuleProgress &Progress);

} // namespace facet

#endif
