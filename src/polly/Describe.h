#ifndef FACET_POLLY_DESCRIBE_H
#define FACET_POLLY_DESCRIBE_H

#include "detect/Region.h"
#include "polly/Names.h"
#include "polly/Scop.h"
#include "support/Options.h"

#include "llvm/IR/PassManager.h"

namespace facet {

struct Description {
  Scop Model;
  /// The first block of each statement.
  std::vector<llvm::BasicBlock *> Blocks;
};

/// The model of a region, in terms of its own blocks and instructions.
Description describe(const Region &R, llvm::FunctionAnalysisManager &Analyses,
                     const Options &Opts, Names &Named, isl::ctx Ctx);

} // namespace facet

#endif
