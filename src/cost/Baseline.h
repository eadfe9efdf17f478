#ifndef FACET_COST_BASELINE_H
#define FACET_COST_BASELINE_H

#include "cost/Cost.h"

#include <span>

namespace facet {

/// Each loop body of the source, in the source's own loops.
/// Blocks says what LLVM makes of some statements, by their block.
std::vector<Features>
featuresOfSource(const Model &M, const Dependences &D,
                 const std::map<unsigned, Compiled> &Blocks = {});

/// The cycles that such a body takes without Facet, with LLVM's vectoriser.
/// A figure above Enough may be too low.
double sourceCycles(const Features &Body, const Machine &Hw,
                    double Enough = INFINITY);

/// What one iteration spends on taking its counter apart by these divisors, of
/// which 0 stands for a parameter.
double splittingCycles(std::span<const int64_t> Divisors);

} // namespace facet

#endif
