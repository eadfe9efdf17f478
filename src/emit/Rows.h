#ifndef FACET_EMIT_ROWS_H
#define FACET_EMIT_ROWS_H

#include "emit/Limits.h"

namespace facet {

/// The addresses of the first and last byte of an array without tables.
struct Bytes : Limits {
  bool IsWritten;
  std::string Name;
};

struct Row : Limits {
  /// The address of its pointer.
  llvm::Value *Entry;
};

/// Runs Body for each row of an array whose rows the data does not pick.
void forEachRow(Frame &F, Guard &G, ArrayId Id,
                llvm::function_ref<void(const Row &)> Body);

/// Makes the visits that must pass before the guard may read anything else:
/// each length is as assumed, and no written row overlaps the bytes that are
/// listed for its array.
void survey(Frame &F, Guard &G,
            const std::map<ArrayId, std::vector<Bytes>> &Steering);

/// Requires that no byte which is written lies in two of the arrays' rows, or
/// in a row and one of the Others.
void checkRows(Frame &F, Guard &G, const std::set<ArrayId> &Arrays,
               const std::vector<Bytes> &Others, uint64_t ScratchLimit);

/// Requires that each row of the array can be read, if the work repays asking.
void probeRows(Frame &F, Guard &G, ArrayId Id);

/// The first part of that: fails if there are too many rows, with so many other
/// ranges, to list. Returns the most that there are.
llvm::Value *requireFewRows(Frame &F, Guard &G, const std::set<ArrayId> &Arrays,
                            unsigned Others, uint64_t ScratchLimit);

} // namespace facet

#endif
