#ifndef FACET_REPORT_GRAPH_H
#define FACET_REPORT_GRAPH_H

#include "report/Verdict.h"

namespace facet {

/// Writes SOURCE.FUNCTION.dot: the function's blocks, with a box around each
/// nest that has a verdict.
void writeGraph(const llvm::Function &Fn, const std::vector<Verdict> &Verdicts);

} // namespace facet

#endif
