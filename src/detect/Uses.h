#ifndef FACET_DETECT_USES_H
#define FACET_DETECT_USES_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/User.h"

namespace facet {

/// The value, and all that is computed from it by users that pass the test.
template <typename Test>
llvm::SmallSetVector<llvm::Value *, 16> computedFrom(llvm::Value &Start,
                                                     Test Passes) {
  llvm::SmallSetVector<llvm::Value *, 16> Reached;
  Reached.insert(&Start);
  for (unsigned N = 0; N < Reached.size(); ++N)
    for (llvm::User *U : Reached[N]->users())
      if (Passes(U))
        Reached.insert(U);
  return Reached;
}

} // namespace facet

#endif
