// The ways in which users turn Facet off for a function or a loop, or force it.

#ifndef FACET_DETECT_STEERING_H
#define FACET_DETECT_STEERING_H

#include "support/Options.h"
#include "support/Refusal.h"

#include "llvm/Analysis/LoopInfo.h"

namespace facet {

/// Copies what was said of a function onto its loops, so that it still holds
/// wherever they are inlined. Returns whether there was anything.
bool markSteeredLoops(llvm::Function &Fn,
                      llvm::FunctionAnalysisManager &Analyses,
                      const Options &Opts);

bool isTurnedOff(const llvm::Function &Fn, const Options &Opts);

/// Says why, if the nest holds or lies in a loop that is turned off.
std::optional<Refusal> turnedOff(const llvm::Loop &Nest, const Options &Opts);

/// Whether the nest is to be transformed whatever the cost model expects.
bool isForced(const llvm::Loop &Nest);

/// LLVM vectorises no outer loop, and would warn that it has not.
void settleForcing(llvm::Loop &Nest);

} // namespace facet

#endif
