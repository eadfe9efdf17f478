// Loads and stores of a few neighbours for each lane.

#ifndef FACET_EMIT_TRANSPOSED_H
#define FACET_EMIT_TRANSPOSED_H

#include "emit/Location.h"

namespace facet {

/// Transposes each square of Rows.size() elements that the vectors hold side by
/// side. Squares fill 128 bits, within which every target interleaves cheaply.
void transposeSquares(llvm::IRBuilder<> &B, std::vector<llvm::Value *> &Rows,
                      unsigned Length);

/// How many of the available locations, which lie one element apart, can be
/// moved at once by transposing in registers. 1 if this one has no need of
/// that.
unsigned blockLength(Points &At, const Location &L, unsigned Available);
/// Each lane reads or writes that many neighbours, starting at First's cell.
std::vector<llvm::Value *> loadBlock(Points &At, const Location &First,
                                     unsigned Count);
void storeBlock(Points &At, const Location &First,
                std::vector<llvm::Value *> Contents);

} // namespace facet

#endif
