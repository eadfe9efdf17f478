#ifndef FACET_TOOLS_COMPILERS_MAKERULES_H
#define FACET_TOOLS_COMPILERS_MAKERULES_H

#include "Invocation.h"

#include "llvm/Support/Error.h"

namespace facet {

/// What -M and its kin ask for.
struct RuleRequest {
  bool Only = false;         ///< No object is made.
  bool PhonyTargets = false; ///< -MP.
  std::string File;          ///< -MF.
  Arguments Targets;         ///< -MT and -MQ, as make is to read them.
};

/// Takes out the flags that ask for make's rules, which flang lacks.
std::optional<RuleRequest> takeRuleRequest(Invocation &Call);

/// Writes each source's rule as gfortran does. flang must have compiled them.
llvm::Error writeMakeRules(const std::string &Flang, const Invocation &Call,
                           const RuleRequest &Request);

} // namespace facet

#endif
