// A row of a vector of vectors has a length of its own, as the distance between
// two pointers. Taking all rows to be as long as the first makes it a
// parameter:
//
//   for j < a[i].end - a[i].begin   =>   length = a[0].end - a[0].begin
//                                        for j < length
//
// The guard then checks the length of every row that the source asks about.

#ifndef FACET_CANONICALISE_LENGTHS_H
#define FACET_CANONICALISE_LENGTHS_H

#include "detect/Clone.h"

namespace facet {

/// If the instruction loads the end of a row, and that only serves to measure
/// it: the load of the row's start.
llvm::LoadInst *startOfRow(llvm::Instruction &End);

/// Takes the row to be Length bytes long, which is invariant and not 0.
void assumeLength(Clone &C, llvm::LoadInst &Start, llvm::LoadInst &End,
                  llvm::Value *Length);

} // namespace facet

#endif
