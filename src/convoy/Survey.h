#ifndef FACET_CONVOY_SURVEY_H
#define FACET_CONVOY_SURVEY_H

#include "convoy/Footprint.h"
#include "convoy/Route.h"

namespace facet {

/// A function that follows a route without running its members. It returns the
/// convoy's state, or null if they are to run as they are.
struct Survey {
  llvm::Function *Code;
  /// The values that it takes, which are all there at the route's start.
  std::vector<llvm::Value *> Arguments;

  /// Its first test, which is pure and cheap enough for the caller to repeat.
  llvm::Value *isLarge() const;
};

/// The bytes of the second and of the last cache. With 0, members take turns at
/// every iteration, however little they do.
struct Caches {
  unsigned Near, Far;
};

/// Number tells the route from the function's others. Nothing if the start's
/// size is too small or cannot be told cheaply, or if the way turns on
/// arithmetic with reals.
std::optional<Survey>
surveyOf(const Route &R, unsigned Number, Caches Sizes,
         llvm::function_ref<const Footprint &(llvm::Loop &)> FootprintOf,
         llvm::FunctionAnalysisManager &Analyses);

} // namespace facet

#endif
