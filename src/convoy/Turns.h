#ifndef FACET_CONVOY_TURNS_H
#define FACET_CONVOY_TURNS_H

#include "convoy/Survey.h"
#include "emit/Install.h"

namespace facet {

struct Convoy {
  Route Way;
  Survey Start;
  /// For the members whose turns may be of rows: the loop over those.
  llvm::DenseMap<const llvm::Loop *, llvm::Loop *> Rows;
};

/// Makes the function call each convoy's survey. Returns the variable for the
/// state of the one that is running, which is otherwise null. This comes before
/// the fast versions are installed, whose results a survey may take.
llvm::AllocaInst *callSurveys(llvm::ArrayRef<Convoy> All, const Options &Opts);

/// Makes each member wait for its turn while a convoy runs, and pass by its own
/// fast versions.
void addTurns(llvm::ArrayRef<Convoy> All, llvm::AllocaInst &State,
              llvm::ArrayRef<Replacement> Installed);

} // namespace facet

#endif
