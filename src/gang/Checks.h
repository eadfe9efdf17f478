#ifndef FACET_GANG_CHECKS_H
#define FACET_GANG_CHECKS_H

#include "emit/Guard.h"
#include "gang/Gang.h"

namespace facet {

/// The part of a private array that an iteration touches, and its storage.
struct PrivateStorage {
  /// The first address, as an i64, and the number of cells.
  llvm::Value *First, *Cells;
  /// The lanes' cells, and for an array that is not local a gang::Cell for
  /// each.
  llvm::Value *Wide = nullptr, *States = nullptr;
};

struct GangStorage {
  /// In the order of the gang's arrays.
  std::vector<PrivateStorage> Arrays;
  /// The iteration after each zone's last, as an array of i64; null if there is
  /// just one.
  llvm::Value *ZoneEnds = nullptr;
  /// The tail's log, or null.
  llvm::Value *Log = nullptr;
  /// The scratch memory to give back, or null.
  llvm::Value *Block = nullptr;
};

/// Emits the part of the guard that fails unless the iterations may run side by
/// side.
GangStorage checkGang(Frame &F, Guard &Checks, const Gang &G,
                      uint64_t ScratchLimit);

} // namespace facet

#endif
