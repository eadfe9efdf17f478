#ifndef FACET_CANONICALISE_CANONICALISE_H
#define FACET_CANONICALISE_CANONICALISE_H

#include "detect/Clone.h"
#include "support/Options.h"

namespace facet {

/// Rewrites the clone until it holds only counted loops, loads, stores, pure
/// operations and affine branches, as far as that is possible.
void canonicalise(const Region &R, Clone &C, const Options &Opts);

/// Takes only the steps that keep the source's blocks. The clone's loads in
/// Fixed stay where they are.
void prepareToDescribe(Clone &C, const Options &Opts,
                       llvm::ArrayRef<llvm::Value *> Fixed);

/// The cases that branch off from the copy's, given how it has fared.
std::vector<unsigned> casesAfter(const Clone &C,
                                 const std::optional<Refusal> &Refused);

/// Only fills the preamble: each loop and access stays the source's.
void prepareToSurvey(Clone &C, const Options &Opts);

} // namespace facet

#endif
