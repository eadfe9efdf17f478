#ifndef FACET_LIFT_DESCRIBE_H
#define FACET_LIFT_DESCRIBE_H

#include "detect/Region.h"
#include "lift/Names.h"
#include "model/Scop.h"
#include "support/Options.h"

#include "llvm/IR/PassManager.h"

namespace facet {

/// The model of a region, in terms of its own blocks and instructions.
Scop describe(const Region &R, llvm::FunctionAnalysisManager &Analyses,
              const Options &Opts, Names &Named, isl::ctx Ctx);

} // namespace facet

#endif
