#ifndef FACET_EMIT_PREFETCH_H
#define FACET_EMIT_PREFETCH_H

#include "emit/Location.h"

namespace facet {

/// Asks for the lines that these cells will lie in some iterations on, where
/// the CPU would not by itself.
void prefetch(Points &At, llvm::ArrayRef<const Location *> Cells);

/// Asks for the line of a cell that the tile accumulates in, as the next group
/// of copies will have it.
void prefetchNextCopies(Points &At, const Location &Cell, unsigned Member);

void prefetchLine(llvm::IRBuilder<> &B, llvm::Value *Address);

/// Asks for what lies further along the rows that conditions on data guard.
void prefetchMasked(Points &At);

} // namespace facet

#endif
