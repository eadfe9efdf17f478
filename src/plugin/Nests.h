#ifndef FACET_PLUGIN_NESTS_H
#define FACET_PLUGIN_NESTS_H

#include "convoy/Turns.h"
#include "detect/Boxes.h"
#include "emit/Install.h"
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

/// What is to be done to a function.
struct Changes {
  llvm::SmallVector<Replacement, 0> Replacements;
  std::vector<Convoy> Convoys;
  /// The loops round collapsed ones that have a fast version, and that have
  /// not.
  llvm::SmallVector<Boxing, 0> Boxed, Idle;

  bool addCode() const { return !Replacements.empty() || !Convoys.empty(); }
};

/// Makes fast versions of the function's nests, and reports on each. The
/// function does not call them yet, so that its callers can still copy it.
Changes optimise(llvm::Function &Fn, llvm::FunctionAnalysisManager &Analyses,
                 const Options &Opts, ModuleProgress &Progress);

/// Only says of each nest that its function is compiled in that way.
void skip(llvm::Function &Fn, const char *How,
          llvm::FunctionAnalysisManager &Analyses, const Options &Opts,
          ModuleProgress &Progress);

} // namespace facet

#endif
