#ifndef FACET_EMIT_TRACE_H
#define FACET_EMIT_TRACE_H

#include "llvm/IR/BasicBlock.h"

namespace facet {

/// Counts the entries of both blocks, and prints the counts at exit.
void addTrace(llvm::BasicBlock &Fast, llvm::BasicBlock &Original,
              unsigned Line);

} // namespace facet

#endif
